import { type Column, type SQL, sql } from "drizzle-orm";
import type { AttemptEntry, Entry } from "@/lib/analysis/simulator/record/types";
import type { Usage } from "@/lib/core/ledger/usage";
import type { Database } from "@/lib/server/db/database";
import { attempts, dispatches } from "@/lib/server/db/schema";
import { OF_DISPATCH } from "@/lib/server/filter/conditions";
import type { Extent } from "./extent";

/** Small enough that a write waiting for the embedded database's one connection is not kept long. */
const PAGE_SIZE = 1000;

/** Rows as a list of values for each field. With no rows, each is null. */
export type Columns<Row> = { [Field in keyof Row]: Row[Field][] | null };

export type PagedDispatch = Omit<Entry, "attempts"> & { selected: boolean };
export type PagedAttempt = Omit<AttemptEntry, "usage"> & Usage & { dispatchId: string };

/** Postgres writes columns of JSON in a third of the time that it takes for an object to a row. */
export interface Page {
  dispatches: Columns<PagedDispatch>;
  attempts: Columns<PagedAttempt>;
}

type Fields<Shape> = Record<keyof Shape, Column | SQL>;

function epochMs(column: Column): SQL {
  return sql`round(date_part('epoch', ${column}) * 1000)`;
}

function columnsOf(fields: Record<string, Column | SQL>): SQL {
  const columns = Object.entries(fields).map(([name, value]) => sql`${sql.raw(`'${name}'`)}, json_agg(${value})`);
  return sql`json_build_object(${sql.join(columns, sql`, `)})`;
}

const ATTEMPT: Fields<PagedAttempt> = {
  dispatchId: attempts.dispatchId,
  reason: attempts.reason,
  provider: attempts.provider,
  model: attempts.model,
  settlement: attempts.settlement,
  domain: attempts.domain,
  fault: attempts.fault,
  status: attempts.status,
  transient: attempts.transient,
  error: attempts.error,
  startedAt: epochMs(attempts.startedAt),
  timeBasis: attempts.timeBasis,
  latencyMs: attempts.latencyMs,
  delayMs: attempts.delayMs,
  pacedMs: attempts.pacedMs,
  rateLimit: attempts.rateLimit,
  retryAfterMs: attempts.retryAfterMs,
  input: attempts.inputTokens,
  cacheRead: attempts.cacheReadTokens,
  cacheWrite: attempts.cacheWriteTokens,
  cacheWrite1h: attempts.cacheWrite1hTokens,
  output: attempts.outputTokens,
  reasoning: attempts.reasoningTokens,
  cost: sql`case when ${attempts.billing} = 'released' then 0 else trunc(${attempts.knownUsd} * 1000000000000) end`,
  costIsWhole: sql`${attempts.billing} in ('priced', 'released')`,
  estimatedCost: sql`trunc(${attempts.estimatedUsd} * 1000000000000)`,
  estimate: attempts.estimate,
};

const DISPATCH: Fields<Omit<PagedDispatch, "selected">> = {
  id: dispatches.id,
  sessionId: dispatches.sessionId,
  runtime: dispatches.runtime,
  purpose: dispatches.purpose,
  startedAt: epochMs(dispatches.startedAt),
  timeBasis: dispatches.timeBasis,
  outcome: dispatches.outcome,
  stop: dispatches.stop,
  stopBasis: dispatches.stopBasis,
  policy: dispatches.policy,
  retriesHidden: dispatches.retriesHidden,
  deadlineAt: epochMs(dispatches.deadlineAt),
};

/** An extent's rows, each `Page` as JSON. They stay text, so that the server need not parse them. */
export async function* pagesOf(db: Database, { rows, selected }: Extent): AsyncGenerator<string> {
  let after = sql`true`;
  while (rows) {
    const [page] = await db.execute<{ text: string; last_at: string; last_id: string }>(sql`
      with page as materialized (
        select * from ${dispatches} where ${rows} and ${after}
        order by ${dispatches.startedAt}, ${dispatches.id} limit ${PAGE_SIZE}
      )
      select started_at::text as last_at, id as last_id, (select json_build_object(
        'dispatches', (select ${columnsOf({ ...DISPATCH, selected })} from page as ${dispatches}),
        'attempts', (
          select ${columnsOf(ATTEMPT)}
          from page as ${dispatches}, lateral (select * from ${attempts} where ${OF_DISPATCH} order by ordinal) as ${attempts})
      )::text) as text
      from (select * from page order by started_at desc, id desc limit 1) as last`);
    if (!page) return;
    yield page.text;
    after = sql`(${dispatches.startedAt}, ${dispatches.id}) > (${page.last_at}::text::timestamptz, ${page.last_id})`;
  }
}
