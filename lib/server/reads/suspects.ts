import { type SQL, sql } from "drizzle-orm";
import { findingsOf, type TrafficRule } from "@/lib/analysis/findings/findings";
import { FEWEST_WAITS, SHARE_ALIKE } from "@/lib/analysis/findings/no-jitter";
import { FEWEST_CHANGES } from "@/lib/analysis/findings/prefix-churn";
import { FEWEST_REFUSALS } from "@/lib/analysis/findings/rate-limited";
import type { Traffic } from "@/lib/analysis/findings/traffic";
import type { Leg } from "@/lib/core/ledger/words";
import { instantAt, textArray, wholeNumbers } from "@/lib/server/db/bulk";
import { readByLookUps } from "@/lib/server/db/database";
import { matching, OF_DISPATCH, STARTED_MS, selectedDispatches, TROUBLED } from "@/lib/server/filter/conditions";
import { QUARTER_MS } from "@/lib/server/rollups/views";
import { FIRST_WAITS, REFUSALS, SUSPECTS, type SuspectRule } from "@/lib/server/summaries/findings";
import { queryOf } from "@/lib/server/summaries/read";
import { PREFIXES } from "@/lib/server/summaries/values";
import type { TrafficReader } from "./traffic-reader";

// Most dispatches cannot bear on any finding. For each rule, summaries say which can, and only those are read.

/** The most dispatches that are read for one finding's subject. */
export const MOST_DISPATCHES = 20_000;
/** The most for all the subjects of a rule. */
const MOST_FOR_A_RULE = 2 * MOST_DISPATCHES;

export function trafficFor(rule: TrafficRule, reader: TrafficReader): Promise<Traffic> {
  if (rule === "rate_limited") return aroundRefusals(reader);
  if (rule === "no_jitter") return withWaitsAlike(reader);
  if (rule === "prefix_churn") return withManyPrefixes(reader);
  return suspects(rule, reader);
}

type Chosen = { ids: string[]; left_out_ms: number | null };

/** From rows of `id`, `at_ms` and `subject`, as many as may be read: the newest of each subject, and of all in turn. */
function chosenFrom(rows: SQL): SQL {
  return sql`
    select coalesce(json_agg(id) filter (where is_read), '[]') as ids, (max(at_ms) filter (where not is_read))::float8 as left_out_ms
    from (
      select *, place <= ${MOST_DISPATCHES} and row_number() over (order by place) <= ${MOST_FOR_A_RULE} as is_read
      from (select *, row_number() over (partition by subject order by at_ms desc, id) as place from ${rows} as found) as placed
    ) as chosen`;
}

function idsIn(reader: TrafficReader, [chosen]: readonly Chosen[]): string[] {
  if (chosen?.left_out_ms != null) reader.leftOut(chosen.left_out_ms);
  return chosen?.ids ?? [];
}

/** The selected dispatches that meet a condition. */
async function idsWhere(reader: TrafficReader, only: SQL | undefined): Promise<string[]> {
  const rows = sql`(
    select id, ${STARTED_MS} as at_ms, runtime as subject from dispatches where ${selectedDispatches({ ...reader.scope, only })})`;
  return idsIn(reader, await readByLookUps(reader.db, (tx) => tx.execute<Chosen>(chosenFrom(rows))));
}

async function suspects(rule: SuspectRule, reader: TrafficReader): Promise<Traffic> {
  const { db, scope, wider } = reader;
  const traffic = await reader.load(idsIn(reader, await queryOf<Chosen>(db, scope, SUSPECTS[rule], chosenFrom)));
  if (rule !== "hidden_retries") return traffic;

  // That rule also asks whether a runtime ever records a retry, which one dispatch is enough to show.
  const runtimes = new Set(traffic.dispatches.filter((one) => !one.retriesHidden).map(({ runtime }) => runtime));
  const retried = await db.execute<{ id: string }>(sql`
    select id from unnest(${textArray([...runtimes])}) as name, lateral (
      select id from dispatches where ${selectedDispatches(wider)} and attempt_count > 1 and runtime is not distinct from name limit 1
    ) as retried`);
  return { ...traffic, unfiltered: (await reader.load(retried.map(({ id }) => id))).unfiltered };
}

/** A limit is looked for in all of a leg's traffic in its worst quarter hours. The legs share a budget of dispatches. */
const SAMPLE = { quarters: 16, least: 250, inAll: 3000 };

async function aroundRefusals(reader: TrafficReader): Promise<Traffic> {
  const { db, wider } = reader;
  const legs = await queryOf<{ leg: Leg; worst: number[] }>(
    db,
    wider,
    REFUSALS,
    (rows) => sql`
      select jsonb_build_object('provider', provider, 'model', leg_model) as leg,
        to_json((array_agg(quarter order by refusals desc, quarter desc))[1:${SAMPLE.quarters}]) as worst
      from (select provider, leg_model, quarter, sum(refusals) as refusals from ${rows} as found group by 1, 2, 3) as quarters
      group by provider, leg_model having sum(refusals) >= ${FEWEST_REFUSALS}`,
  );

  const [refused, around]: [string[], string[]] = [[], []];
  for (const { leg, worst } of legs) {
    const onLeg = (condition: SQL) => sql`exists (
      select from attempts where ${OF_DISPATCH} and ${condition}
        and ${matching(sql`provider`, [leg.provider ?? ""])} and ${matching(sql`leg_model`, [leg.model ?? ""])} offset 0)`;
    const rows = await readByLookUps(db, (tx) =>
      tx.execute<{ id: string }>(sql`
        select id from unnest(${wholeNumbers(worst)}) as quarter, lateral (
          select id from dispatches where ${selectedDispatches(wider)} and ${onLeg(sql`true`)}
            and started_at >= ${instantAt(sql`quarter::bigint * ${QUARTER_MS}`)}
            and started_at < ${instantAt(sql`(quarter::bigint + 1) * ${QUARTER_MS}`)}
          order by started_at offset 0
        ) as sent limit ${Math.max(SAMPLE.least, Math.floor(SAMPLE.inAll / legs.length))}`),
    );
    const ids = rows.map(({ id }) => id);
    const { unfiltered } = await reader.load(ids);
    const found = findingsOf("rate_limited", { dispatches: unfiltered, unfiltered });
    if (!found.some((one) => one.leg?.provider === leg.provider && one.leg.model === leg.model)) continue;
    around.push(...ids);
    refused.push(...(await idsWhere(reader, sql`${TROUBLED} and ${onLeg(sql`status = 429`)}`)));
  }
  return { dispatches: (await reader.load(refused)).dispatches, unfiltered: (await reader.load(around)).unfiltered };
}

/** Waits that are within 2% of their median fall in two neighbouring bins at most. */
async function withWaitsAlike(reader: TrafficReader): Promise<Traffic> {
  const runtimes = await queryOf<{ runtime: string | null }>(
    reader.db,
    reader.scope,
    FIRST_WAITS,
    (rows) => sql`
      select distinct runtime from (
        select runtime, sum(waits) over (partition by runtime, backoff) as whole,
          sum(waits) over (partition by runtime, backoff order by bin range 1 preceding) as alike
        from ${rows} as waits
      ) as bins where whole >= ${FEWEST_WAITS} and alike >= ${SHARE_ALIKE}::float8 * whole`,
  );
  const names = runtimes.map(({ runtime }) => runtime ?? "");
  return reader.load(
    names.length === 0 ? [] : await idsWhere(reader, sql`attempt_count > 1 and ${matching(sql`runtime`, names)}`),
  );
}

async function withManyPrefixes(reader: TrafficReader): Promise<Traffic> {
  const sessions = await queryOf<{ id: string }>(
    reader.db,
    reader.scope,
    PREFIXES,
    (rows) => sql`
      select session_id as id from (select distinct session_id, prefix_digest from ${rows} as sent) as prefixes
      where session_id is not null group by 1 having count(*) > ${FEWEST_CHANGES}`,
  );
  const only = sql`prefix_digest is not null and session_id = any(${textArray(sessions.map(({ id }) => id))})`;
  return reader.load(sessions.length === 0 ? [] : await idsWhere(reader, only));
}
