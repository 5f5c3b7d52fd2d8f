import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import postgres from "postgres";

/** Each after any that it refers to. */
const TABLES = ["dispatches", "attempts", "events"];

export async function empty(site) {
  await site.rollupsCurrent();
  await site.query(`truncate ${TABLES}, records, rollups, rollup_changes, summaries, stale_quarters`);
  await site.query("checkpoint");
}

/**
 * The seconds that the database alone takes to store the rows that it now holds, in one transaction on one connection,
 * with every index and the foreign key in place. It leaves no rollups.
 */
export function rawLoadSeconds(site) {
  return site.client ? copySeconds(site) : insertSeconds(site);
}

async function copySeconds(site) {
  const dumps = new Map();
  for (const table of TABLES) dumps.set(table, await dumpOf(site, table));
  await empty(site);
  return seconds(() =>
    site.client.begin(async (tx) => {
      for (const [table, dump] of dumps) {
        await pipeline(Readable.from([dump]), await tx.unsafe(`copy ${table} from stdin`).writable());
      }
    }),
  );
}

/** On a connection of its own, since the driver may leave one paused after `COPY TO`. */
async function dumpOf(site, table) {
  const client = postgres(site.databaseUrl, { max: 1 });
  const rows = await client.unsafe(`copy ${table} to stdout`).readable();
  const dump = Buffer.concat(await rows.toArray());
  await client.end({ timeout: 0 });
  return dump;
}

/** `COPY` hangs the embedded database, so there the rows come from other tables and need no parsing at all. */
async function insertSeconds(site) {
  const forEachTable = (statement) => site.query(TABLES.map(statement).join(";"));
  await forEachTable((table) => `create table raw_${table} as table ${table}`);
  await empty(site);
  const taken = await seconds(() => forEachTable((table) => `insert into ${table} table raw_${table}`));
  await forEachTable((table) => `drop table raw_${table}`);
  return taken;
}

export async function seconds(work) {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}
