import { randomUUID } from "node:crypto";
import { digestOf } from "@/lib/base/digest";
import { LegworkError } from "@/lib/base/errors";
import type { IngestReply } from "@/lib/contract/schemas/ingest";
import type { Piece } from "@/lib/formats/json/splitter";
import { emptyBody, type ReadBody, type ReadLine, readInto } from "@/lib/formats/read-body";
import { VAKYARTHA } from "@/lib/formats/receipt/vakyartha";
import type { Defaults, Reading } from "@/lib/formats/source";
import type { Database } from "@/lib/server/db/database";
import { isDatabaseAway } from "@/lib/server/db/errors";
import { writeProject } from "@/lib/server/db/locks";
import { madeProject, type Project, projectNamed } from "@/lib/server/db/projects";
import { noteGrowth } from "@/lib/server/db/statistics";
import { pricerFor } from "@/lib/server/prices/store";
import { gathering } from "@/lib/server/process/gather";
import { mapInTurns } from "@/lib/server/process/turns";
import { type OnGrowth, recordMeter } from "./batch";
import { dropCopies } from "./copies";
import { dropRepeats } from "./repeats";
import { accountFor, logNotes, oddTimes } from "./reply";
import { storeParts } from "./store-parts";
import { storeEvents, storeReceipts, type Verdict } from "./store-records";

/** The most errors, and the most warnings, that a reply lists. */
const MAX_NOTES = 100;

const GIVE_AN_ID = "missing, and so is started_at, so this would count again if it were sent again; give it an id";

export interface Sent {
  pieces: Iterable<Piece>;
  defaults: Defaults;
  onGrowth?: OnGrowth;
  idempotencyKey?: string | null;
  /** It is so small that a transaction would cost more than its records do, and so it may share one. */
  isSmall?: boolean;
}

export interface Stored {
  reply: IngestReply;
  /** The project's instance. */
  instance: string;
}

type Read = ReadBody & Pick<Sent, "defaults">;

/** Reads a body's records and commits the usable ones, all in one transaction. */
export async function ingest(db: Database, project: string, sent: Sent): Promise<Stored> {
  if (sent.isSmall) return ingestInCompany(db, project, sent);
  const [result] = (await ingestAll(db, project, [sent])) as [PromiseSettledResult<Stored>];
  if (result.status === "rejected") throw result.reason;
  return result.value;
}

const ingestInCompany = gathering(ingestAll);

/** Stores several requests in one transaction, as if each had come after the one before it. */
async function ingestAll(db: Database, name: string, requests: Sent[]): Promise<PromiseSettledResult<Stored>[]> {
  const receivedAt = Date.now();
  const known = await projectNamed(db, name);
  const readings = requests.map((sent) => read(sent, receivedAt, known?.tagAttributes ?? []));
  const bodies = (await Promise.allSettled(readings)).flatMap((one) => (one.status === "fulfilled" ? [one.value] : []));
  if (bodies.length === 0) return Promise.allSettled(readings) as Promise<PromiseRejectedResult[]>;

  const project = known ?? (await madeProject(db, name));
  const together = await store(db, project, bodies, receivedAt).catch((error) => {
    const isNobodysFault = isDatabaseAway(error) || (error instanceof LegworkError && error.code === "unavailable");
    if (bodies.length === 1 || isNobodysFault) throw error;
  });
  return Promise.allSettled(
    readings.map(async (reading) => {
      const body = await reading;
      // Where one request has made the transaction fail, each gets one of its own, and only that one fails again.
      const replies = together ?? (await store(db, project, [body], receivedAt));
      return { reply: replies.get(body) as IngestReply, instance: project.instance };
    }),
  );
}

async function read(sent: Sent, receivedAt: number, tagAttributes: readonly string[]): Promise<Read> {
  const { pieces, defaults, onGrowth, idempotencyKey } = sent;
  const body = { ...emptyBody(), defaults };
  await mapInTurns(readInto(body, pieces, defaults, receivedAt, tagAttributes), recordMeter(onGrowth));
  identifyLoneReceipt(body, idempotencyKey);
  return body;
}

async function store(db: Database, project: Project, bodies: readonly Read[], receivedAt: number) {
  const { id: projectId, tagAttributes } = project;
  const lines = bodies.flatMap((body) => body.lines);
  const replies = new Map<Read, IngestReply>();
  const stored = await writeProject(db, projectId, "shared", async (tx) => {
    const batch = { tx, projectId, receivedAt, pricer: await pricerFor(tx, projectId), identified: [] };
    const parts = await storeParts(batch, ofKind(lines, "part"));
    const receipts = await storeReceipts(batch, ofKind(lines, "dispatch"));
    const events = await storeEvents(batch, ofKind(lines, "event"));
    await batch.pricer.saveRates();

    const verdicts = new Map<ReadLine, Verdict>([...parts, ...receipts, ...events]);
    const accepted = lines.filter((line) => verdicts.get(line) === "accepted");
    const copies = await dropCopies(batch, accepted.flatMap(copyKeyOf));
    for (const line of copies.size > 0 ? accepted : []) if (copies.has(idOf(line.reading))) verdicts.set(line, "copy");
    await dropRepeats(batch);

    const accounts = bodies.map((body) => {
      const warnings = [...body.warnings, ...oddTimes(project, receivedAt, body.lines)];
      const account = accountFor({ ...body, warnings }, verdicts);
      const notes = { errors: account.errors.slice(0, MAX_NOTES), warnings: account.warnings.slice(0, MAX_NOTES) };
      replies.set(body, { ...account, ...notes, ...(tagAttributes.length > 0 && { tag_attributes: tagAttributes }) });
      return { ...account, defaults: body.defaults };
    });
    await logNotes(batch, accounts);
    return accepted.length;
  });
  await noteGrowth(db, projectId, stored);
  return replies;
}

/**
 * Like failures that are posted one at a time, with no id and no time, cannot be told from one that is sent again. Each
 * is taken as new, unless its request repeats an `Idempotency-Key`.
 */
function identifyLoneReceipt(body: ReadBody, idempotencyKey: string | null | undefined): void {
  const [only] = body.lines;
  if (!only?.anonymous || only.imported || body.isArray || body.lines.length + body.errors.length > 1) return;
  if (only.reading.kind !== "dispatch" || only.reading.dispatch.timeBasis !== "arrival") return;
  const { dispatch } = only.reading;
  dispatch.id = `lw_${digestOf([dispatch.id, idempotencyKey || randomUUID()])}`;
  Object.assign(only, { anonymous: false, former: undefined });
  if (!idempotencyKey) body.warnings.push({ line: only.line, path: "id", message: GIVE_AN_ID });
}

/** The key under which a record is found as an original, or finds its own. */
function copyKeyOf({ reading, anonymous }: ReadLine): string[] {
  if (reading.kind === "dispatch") return anonymous && reading.dispatch.runtime === VAKYARTHA ? [reading.digest] : [];
  if (reading.kind !== "part") return [];
  const { copyKey, sessionId } = reading.part;
  return copyKey || (anonymous && sessionId === null) ? [copyKey ?? reading.digest] : [];
}

function idOf(reading: Reading): string {
  if (reading.kind === "dispatch") return reading.dispatch.id;
  return reading.kind === "part" ? reading.part.id : "";
}

function ofKind<Kind extends Reading["kind"]>(lines: readonly ReadLine[], kind: Kind) {
  return lines.filter((line): line is ReadLine<Extract<Reading, { kind: Kind }>> => line.reading.kind === kind);
}
