import { sql } from "drizzle-orm";
import { plural } from "@/lib/base/numbers";
import { DAY_MS } from "@/lib/base/units";
import type { IngestReply, LineNote } from "@/lib/contract/schemas/ingest";
import { masked } from "@/lib/core/ledger/masked";
import { storable } from "@/lib/core/ledger/secrets";
import type { ReadBody, ReadLine } from "@/lib/formats/read-body";
import type { Defaults, Reading } from "@/lib/formats/source";
import type { Project } from "@/lib/server/db/projects";
import { ingestErrors } from "@/lib/server/db/schema";
import type { Batch } from "./batch";
import type { Verdict } from "./store-records";

const CONFLICT = "conflict: this id is already stored with different content; give a new record a new id";
const SAME_CONTENT =
  "has no id and is identical to a record sent before, so it was counted once; give separate records ids";

const ELSEWHERE =
  "already stored under another session, where it stays; an id must be unique in the project, not only in its session";

/** What became of each record, with every error and warning. */
export function accountFor(body: ReadBody, verdicts: ReadonlyMap<ReadLine, Verdict>): IngestReply {
  const used = body.lines.filter(
    ({ reading }) => reading.kind !== "skip" && !("linkOnly" in reading && reading.linkOnly),
  );
  const withVerdict = (verdict: Verdict) => used.filter((line) => verdicts.get(line) === verdict);
  const [duplicates, conflicts] = [withVerdict("duplicate"), withVerdict("conflict")];

  const errors = [...body.errors, ...conflicts.map(({ line }) => ({ line, path: "id", message: CONFLICT }))];
  const countedOnce = duplicates.filter(({ anonymous }) => anonymous);
  const elsewhere = withVerdict("elsewhere");
  const warnings = [
    ...body.warnings,
    ...countedOnce.map(({ line }) => ({ line, path: "id", message: SAME_CONTENT })),
    ...elsewhere.map(({ line }) => ({ line, path: "id", message: ELSEWHERE })),
  ];
  return {
    accepted: withVerdict("accepted").length,
    duplicates: duplicates.length + elsewhere.length + withVerdict("copy").length,
    skipped: body.lines.length - used.length,
    rejected: errors.length,
    errors: byLine(errors),
    warnings: byLine(warnings),
  };
}

function byLine(notes: LineNote[]): LineNote[] {
  return notes.sort((a, b) => a.line - b.line);
}

/** No model had an API before this, so an earlier time is a zero, a date's digits or a reading of a relative clock. */
const EARLIEST_MS = Date.UTC(2015, 0, 1);

/** Warns of the records whose times are implausible, or so old that the project's retention will delete them. */
export function oddTimes(project: Project, receivedAt: number, lines: readonly ReadLine[]): LineNote[] {
  const implausible = lines.flatMap(({ line, reading }) => {
    const at = agesFrom(reading) ?? receivedAt;
    if (at >= EARLIEST_MS && at <= receivedAt + DAY_MS) return [];
    const cause = at < EARLIEST_MS ? "if the time is unknown, leave it out" : "check the sender's clock";
    const message = `stored under the date ${new Date(at).toISOString().slice(0, 10)}, which is unlikely to be right; ${cause}`;
    return [{ line, path: reading.kind === "dispatch" ? "started_at" : "", message }];
  });
  return [...implausible, ...pastRetention(project, receivedAt, lines)];
}

/** One warning, at the first of these lines that the project's retention will delete, or none. */
function pastRetention(project: Project, nowMs: number, lines: readonly ReadLine[]): LineNote[] {
  const { retentionDays, retentionHeldUntil: heldUntil } = project;
  if (!retentionDays) return [];
  const first = lines.find(({ reading }) => (agesFrom(reading) ?? nowMs) < nowMs - retentionDays * DAY_MS);
  if (!first) return [];

  const isHeld = heldUntil !== null && heldUntil > nowMs;
  const when = isHeld ? `on ${new Date(heldUntil).toISOString().slice(0, 10)}` : "within a minute";
  const message =
    `older than the project's retention of ${plural(retentionDays, "day")}, so it and any others as old will be ` +
    `deleted ${when}; to keep them, lengthen the retention in Settings and send them again`;
  return [{ line: first.line, path: "", message }];
}

/** Null for a record that is not stored, or that stays for as long as others need it, as a session's header does. */
function agesFrom(reading: Reading): number | null {
  if (reading.kind === "dispatch") return reading.dispatch.startedAt;
  if (reading.kind === "event") return reading.event.at;
  if (reading.kind === "part" && ["member", "note"].includes(reading.part.role)) return reading.part.at;
  return null;
}

const KEPT_PER_REQUEST = 20;
/** Of each level, so that a stream of warnings cannot push the errors out. */
const KEPT_PER_PROJECT = 100;

/** Keeps a request's errors and warnings where a runtime's author can find them, since runtimes rarely show a reply. */
export async function logNotes(batch: Batch, requests: readonly (IngestReply & { defaults: Defaults })[]) {
  const { tx, projectId, receivedAt } = batch;
  for (const level of ["warning", "error"] as const) {
    const rows = requests.flatMap(({ defaults: { sessionId, runtime }, [`${level}s` as const]: notes }) =>
      // Reversed, so that the list, newest first, shows a request's lines in order.
      distinct(notes)
        .map((note) => ({ projectId, at: receivedAt, ...masked({ sessionId, runtime }), ...note, level }))
        .reverse(),
    );
    if (rows.length === 0) continue;
    await tx.insert(ingestErrors).values(rows.slice(-KEPT_PER_PROJECT));
    await tx.execute(sql`
      delete from ingest_errors where project_id = ${projectId} and id in (
        select id from ingest_errors
        where project_id = ${projectId} and level = ${level} and id <= (
          select id from ingest_errors where project_id = ${projectId} and level = ${level}
          order by id desc offset ${KEPT_PER_PROJECT} limit 1)
        for update skip locked)`);
  }
}

function distinct(notes: readonly LineNote[]): (LineNote & { lines: number })[] {
  const byFault = new Map<string, LineNote & { lines: number }>();
  for (const { line, path, message } of notes) {
    const key = `${path}\n${message}`;
    const seen = byFault.get(key);
    if (seen) seen.lines += 1;
    else byFault.set(key, { line, path: storable(path.slice(0, 200)), message: storable(message), lines: 1 });
  }
  return [...byFault.values()].slice(0, KEPT_PER_REQUEST);
}
