import { open } from "node:fs/promises";
import { type Command, Option } from "commander";
import { LegworkError } from "@/lib/errors";
import { formatCount } from "@/lib/format/numbers";
import type { Rows } from "@/lib/wire/totals";
import type { RestoredProject } from "@/lib/wire/upkeep";
import { command, fail } from "./command";
import { save } from "./save";
import { download, requestJson, type Server, serverOptions } from "./server";
import { table } from "./text";

export function backupCommand(): Command {
  return command("backup", { "Server:": serverOptions() })
    .description("save every project, or the one that --project names, with its records, prices, keys and settings")
    .argument("[file]", "where to write it; - is standard output", "-")
    .addHelpText("after", "\nExample:\n  legwork backup legwork.backup.gz")
    .action((file: string, server: Server) => backup(file, server).catch(fail));
}

export function restoreCommand(): Command {
  return command("restore", {
    "Server:": serverOptions().filter((option) => option.long !== "--project"),
    "Options:": [new Option("--replace", "delete any project of the same name as one in the backup")],
  })
    .description("restore all of a backup, or none of it")
    .argument("<file>", "what `legwork backup` wrote; - is standard input")
    .action((file: string, options: Server & { replace?: boolean }) => restore(file, options).catch(fail));
}

async function backup(file: string, server: Server): Promise<void> {
  if (file === "-" && process.stdout.isTTY) {
    throw new LegworkError("invalid", "Name a file for the backup, as in `legwork backup legwork.backup.gz`.");
  }
  await save(await download(server, "/api/v1/backup", "application/gzip"), file);
  if (file !== "-") console.error(`Saved ${file}.`);
}

async function restore(file: string, { replace = false, ...server }: Server & { replace?: boolean }): Promise<void> {
  const body = file === "-" ? process.stdin : await opened(file);
  const parts = { query: { replace: String(replace) }, body, expect: "rows" as const };
  const { rows } = await requestJson<Rows<RestoredProject>>(server, "POST", "/api/v1/restore", parts);
  const lines = rows.map((row) => [row.name, ...[row.dispatches, row.events, row.prices, row.keys].map(formatCount)]);
  const head = ["restored", "dispatches", "events", "prices", "keys"];
  console.log(rows.length === 0 ? "The backup holds no project." : table([head, ...lines]));
}

async function opened(path: string): Promise<AsyncIterable<Uint8Array>> {
  const file = await open(path).catch((error: NodeJS.ErrnoException) => {
    throw new LegworkError("unavailable", `Cannot read ${path} (${error.code}).`);
  });
  if ((await file.stat()).isDirectory()) throw new LegworkError("invalid", `${path} is a folder, and not a backup.`);
  return file.createReadStream();
}
