import type { Command } from "commander";
import { formatCount } from "@/lib/base/numbers";
import type { RebuildReply } from "@/lib/contract/schemas/project";
import { command, fail } from "./command";
import { showProgress } from "./progress";
import { requestJson, type Server, serverOptions } from "./server";

export function rebuildCommand(): Command {
  return command("rebuild", { "Server:": serverOptions() })
    .description("assemble a project's dispatches again from its stored lines and spans, as after an upgrade")
    .action((server: Server) => rebuild(server).catch(fail));
}

async function rebuild(server: Server): Promise<void> {
  let [groups, changed, cursor]: [number, number, string | null] = [0, 0, null];
  do {
    const parts = { query: cursor === null ? undefined : { cursor }, expect: "groups" as const };
    const batch: RebuildReply = await requestJson<RebuildReply>(server, "POST", "/api/v1/rebuild", parts);
    [groups, changed, cursor] = [groups + batch.groups, changed + batch.changed, batch.next_cursor];
    showProgress(`Assembled ${formatCount(groups)} so far…`);
  } while (cursor !== null);
  showProgress();
  console.log(`Turns and traces assembled again: ${formatCount(groups)}. Dispatches changed: ${formatCount(changed)}.`);
}
