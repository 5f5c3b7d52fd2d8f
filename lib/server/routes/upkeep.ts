import { z } from "zod";
import { flag } from "@/lib/contract/schemas/fields";
import { deletedSessionSchema, rebuildSchema, restoredProjectSchema } from "@/lib/contract/schemas/project";
import { rowsOf } from "@/lib/contract/schemas/values";
import { storable } from "@/lib/core/ledger/secrets";
import { backup, scratchCopyOf } from "@/lib/server/backup/backup";
import { restore } from "@/lib/server/backup/restore";
import { existingProjectId } from "@/lib/server/db/projects";
import { chunksOf } from "@/lib/server/http/body";
import { notFound } from "@/lib/server/http/problem";
import { PROGRESS, stepwise } from "@/lib/server/http/progress";
import { route } from "@/lib/server/http/route";
import { download } from "@/lib/server/http/stream";
import { deleteSession } from "@/lib/server/jobs/delete-session";
import { rebuildBatch } from "@/lib/server/jobs/rebuild";
import { idOption } from "./options";

const BACKUP = { "application/gzip": "A backup, in the format that docs/operating.md describes." };

export const removeSession = route({
  method: "DELETE",
  path: "/api/v1/sessions/{id}",
  access: "admin",
  summary: "Delete a session's dispatches, events and stored lines",
  options: idOption,
  reply: deletedSessionSchema,
  errors: { 404: "The project has no such session." },
  async handle({ db, project, id }) {
    const deleted = await deleteSession(db, await existingProjectId(db, project), id);
    if (!deleted) throw notFound(project, "session", id);
    return deleted;
  },
});

export const getBackup = route({
  method: "GET",
  path: "/api/v1/backup",
  access: "owner",
  summary: "Every project as it is at one moment, or the one that `project` names",
  replyMedia: BACKUP,
  errors: { 404: "There is no such project." },
  async handle({ db, namedProject }) {
    const only = namedProject === null ? null : await existingProjectId(db, namedProject);
    return download(backup(db, only), "application/gzip", "legwork.backup.gz");
  },
});

export const restoreBackup = route({
  method: "POST",
  path: "/api/v1/restore",
  access: "owner",
  summary: "Restore a backup's projects, or the one that `project` names",
  description: "It restores all of them or none. Every other project is left as it is.",
  options: {
    replace: flag.default(false).describe("Put the backup's project in the place of one that is not empty."),
    dry_run: flag.default(false).describe("Reply with what would be restored and discarded, and change nothing."),
    ...PROGRESS,
  },
  bodyMedia: BACKUP,
  reply: rowsOf(restoredProjectSchema),
  errors: { 404: "The backup has no such project.", 409: "A project of the same name is not empty." },
  async handle({ db, request, namedProject: only, options }) {
    // All of it arrives first, so that a slow upload does not hold a transaction open.
    const file = await scratchCopyOf(chunksOf(request));
    const asked = { only, replace: options.replace, dryRun: options.dry_run };
    return stepwise({ request, options }, async (step) => ({ rows: await restore(db, file, { ...asked, step }) }));
  },
});

export const rebuild = route({
  method: "POST",
  path: "/api/v1/rebuild",
  access: "admin",
  summary: "Assemble a batch of the project's dispatches again, from its stored lines and spans",
  options: { cursor: z.string().transform(storable).optional().describe("The previous batch's `next_cursor`.") },
  reply: rebuildSchema,
  errors: { 404: "There is no such project." },
  handle: async ({ db, project, options }) => rebuildBatch(db, await existingProjectId(db, project), options.cursor),
});
