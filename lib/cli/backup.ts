import { type FileHandle, open } from "node:fs/promises";
import { createInterface } from "node:readline/promises";
import { type Command, Option } from "commander";
import { LegworkError } from "@/lib/base/errors";
import { formatCount } from "@/lib/base/numbers";
import { discardsInWords, holdInWords, holdingsInWords, pauseInWords } from "@/lib/contract/restore-wording";
import type { RestoredProject } from "@/lib/contract/schemas/project";
import type { Rows } from "@/lib/contract/totals";
import { scratchCopyOf } from "@/lib/server/backup/backup";
import { command, fail } from "./command";
import { postSlow } from "./progress";
import { save } from "./save";
import { download, type Server, serverOptions } from "./server";
import { table } from "./text";

export function backupCommand(): Command {
  return command("backup", { "Server:": serverOptions() })
    .description("save every project, or the one that --project names, with its records, prices, keys and settings")
    .argument("[file]", "where to write it; - is standard output", "-")
    .addHelpText("after", "\nExample:\n  legwork backup legwork.backup.gz")
    .action((file: string, server: Server) => backup(file, server).catch(fail));
}

async function backup(file: string, server: Server): Promise<void> {
  if (file === "-" && process.stdout.isTTY) {
    throw new LegworkError("invalid", "Name a file for the backup, as in `legwork backup legwork.backup.gz`.");
  }
  await save(await download(server, "/api/v1/backup", "application/gzip"), file);
  if (file !== "-") console.error(`Saved ${file}.`);
}

interface Options extends Server {
  replace?: boolean;
  dryRun?: boolean;
  yes?: boolean;
}

const EXAMPLES = `
Examples:
  legwork restore legwork.backup.gz --dry-run
  legwork restore legwork.backup.gz --project shop
  legwork restore legwork.backup.gz --project shop --replace`;

export function restoreCommand(): Command {
  return command("restore", {
    "Server:": serverOptions().filter((option) => option.long !== "--project"),
    "Options:": [
      new Option("--project <name>", "restore this project alone"),
      new Option("--replace", "put the backup's project in the place of one that is not empty"),
      new Option("--dry-run", "say what would be restored and discarded, and change nothing"),
      new Option("--yes", "do not ask before discarding anything"),
    ],
  })
    .description("restore a backup's projects, or one of them")
    .argument("<file>", "what `legwork backup` wrote; - is standard input")
    .addHelpText("after", EXAMPLES)
    .action((path: string, options: Options) => restore(path, options).catch(fail));
}

async function restore(path: string, { replace = false, dryRun = false, yes, ...server }: Options): Promise<void> {
  const file = await opened(path);
  async function send(query: Record<string, string>): Promise<RestoredProject[]> {
    const body = file.createReadStream({ start: 0, autoClose: false });
    return (await postSlow<Rows<RestoredProject>>(server, "/api/v1/restore", query, body)).rows;
  }

  try {
    const plan = replace || dryRun ? await send({ dry_run: "true" }) : [];
    if (dryRun) console.log(report(plan, "would restore"));
    for (const { name, discards } of plan) if (discards) console.log(discardsInWords(name, discards));
    if (dryRun) return;
    if (!yes && plan.some(({ discards }) => discards && holdingsInWords(discards))) await confirm();
    console.log(report(await send({ replace: String(replace) }), "restored"));
  } finally {
    await file.close();
  }
}

/** Only a person at a terminal is asked. A script has said what it wants with --replace. */
async function confirm(): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) return;
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question("Discard them? [y/N] ").catch(() => "");
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new LegworkError("conflict", "Nothing was restored.");
}

function report(projects: readonly RestoredProject[], heading: string): string {
  if (projects.length === 0) return "The backup holds no project.";
  const counts = projects.map((row) => [
    row.name,
    ...[row.dispatches, row.events, row.prices, row.keys, row.alerts, row.policy_versions].map(formatCount),
  ]);
  const keys = projects.flatMap(({ name, key_list }) =>
    key_list.map((key) => [key.id, name, key.name, key.scope, key.last_four, key.revoked ? "stays revoked" : "works"]),
  );
  const holds = projects.flatMap(({ name, retention_days: days }) => (days === null ? [] : holdInWords(name, days)));
  const sections = [
    table([[heading, "dispatches", "events", "prices", "keys", "alerts", "policy versions"], ...counts]),
    keys.length > 0 && table([["key", "project", "name", "scope", "ends in", "state"], ...keys]),
    projects.flatMap(({ name, alerts }) => (alerts > 0 ? pauseInWords(name) : [])).join("\n"),
    holds.length > 0 && [...holds, "Change a retention, or resume it sooner, in Settings."].join("\n"),
  ];
  return sections.filter(Boolean).join("\n\n");
}

/** The backup may be sent twice, so one that comes through a pipe is first copied to a file. */
async function opened(path: string): Promise<FileHandle> {
  if (path === "-") return scratchCopyOf(process.stdin);
  const file = await open(path).catch((error: NodeJS.ErrnoException) => {
    throw new LegworkError("unavailable", `Cannot read ${path} (${error.code}).`);
  });
  const stats = await file.stat();
  if (stats.isDirectory()) throw new LegworkError("invalid", `${path} is a folder, and not a backup.`);
  return stats.isFile() ? file : scratchCopyOf(file.createReadStream());
}
