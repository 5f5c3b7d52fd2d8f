import { type Database, write } from "@/lib/db/database";
import { lockPrices } from "@/lib/db/locks";
import { ensureProject } from "@/lib/db/projects";
import { pricerFor } from "@/lib/prices/pricer";
import { type ReadLine, readBody } from "@/lib/sources/read-body";
import type { Defaults, Reading } from "@/lib/sources/source";
import type { Piece } from "@/lib/sources/split";
import type { IngestReply } from "@/lib/wire/ingest";
import type { Verdict } from "./claim";
import { replyTo } from "./reply";
import { storeReceipts } from "./store-dispatches";
import { storeEvents } from "./store-events";
import { storeParts } from "./store-parts";

/** Reads a body's records and commits the usable ones, all in one transaction. */
export async function ingest(
  db: Database,
  project: string,
  pieces: Iterable<Piece>,
  defaults: Defaults,
): Promise<IngestReply> {
  const receivedAt = Date.now();
  const body = readBody(pieces, defaults, receivedAt);
  if (body.lines.every(({ reading }) => reading.kind === "skip")) return replyTo(body, new Map());

  const projectId = await ensureProject(db, project);
  const verdicts = await write(db, async (tx) => {
    await lockPrices(tx, projectId, "use");
    const batch = { tx, projectId, receivedAt, pricer: await pricerFor(tx, projectId) };
    const parts = await storeParts(batch, ofKind(body.lines, "part"));
    const receipts = await storeReceipts(batch, ofKind(body.lines, "dispatch"));
    const events = await storeEvents(batch, ofKind(body.lines, "event"));
    await batch.pricer.saveRates();
    return new Map<ReadLine, Verdict>([...parts, ...receipts, ...events]);
  });
  return replyTo(body, verdicts);
}

function ofKind<Kind extends Reading["kind"]>(lines: readonly ReadLine[], kind: Kind) {
  return lines.filter((line): line is ReadLine<Extract<Reading, { kind: Kind }>> => line.reading.kind === kind);
}
