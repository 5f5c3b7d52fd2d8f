import { bisectRight, cumsum, range } from "d3-array";
import { sql } from "drizzle-orm";
import { modelSwitches, type Switch } from "@/lib/analysis/findings/model-switch";
import { type Failure, type LegHealth, outages } from "@/lib/analysis/findings/outage";
import { type Probes, spellsIn } from "@/lib/analysis/findings/spells";
import type { Finding } from "@/lib/contract/schemas/finding";
import type { Leg } from "@/lib/core/ledger/words";
import type { Database } from "@/lib/server/db/database";
import type { Scope } from "@/lib/server/filter/filter";
import { named } from "@/lib/server/rollups/facts";
import { FAILURE_FIELDS, PROBES, SWITCHES } from "@/lib/server/summaries/findings";
import { readSummaries } from "@/lib/server/summaries/read";
import type { TrafficReader } from "./traffic-reader";

export async function findOutages(reader: TrafficReader): Promise<Finding[]> {
  const legs = await healthOfLegs(reader.db, reader.wider);
  const selected = new Set(await reader.selectedAmong(legs.flatMap(({ failures }) => failures.map(({ id }) => id))));
  return legs.flatMap((onLeg) => outages(onLeg, (id) => selected.has(id)));
}

type Quarter = Probes & { quarter: number };

/** Finds the spells from each quarter hour's pattern, and only then reads the failures of the quarters that they touch. */
function healthOfLegs(db: Database, scope: Scope): Promise<LegHealth[]> {
  return readSummaries(db, scope, async (tx, rowsOf) => {
    const patterns = await rowsOf(PROBES, ["provider", "leg_model", "quarter", "pattern", "first_ms", "last_ms"]);
    const found = await tx.execute<{ leg: Leg; listed: [number, string, number, number][] }>(sql`
      select jsonb_build_object('provider', provider, 'model', leg_model) as leg,
        json_agg(json_build_array(quarter, pattern, first_ms, last_ms)) as listed
      from ${patterns} as probes group by provider, leg_model having bool_or(pattern like '%1%') order by 1`);
    const legs = found.map(({ leg, listed }) => {
      const quarters = listed.map(
        ([quarter, pattern, firstMs, lastMs]): Quarter => ({ quarter, pattern, firstMs, lastMs }),
      );
      return {
        leg,
        quarters: quarters.sort((a, b) => a.quarter - b.quarter),
        ...spellsIn(quarters),
        failures: [] as Failure[],
      };
    });

    const wanted = legs.flatMap(({ leg, quarters, spells }, index) => {
      const ends = cumsum(quarters, ({ pattern }) => pattern.length);
      const touched = spells.flatMap(({ first, last }) => range(bisectRight(ends, first), bisectRight(ends, last) + 1));
      return [...new Set(touched)].map((at) => {
        const [places_before, next_ms] = [ends[at - 1] ?? 0, quarters[at + 1]?.firstMs];
        return { index, ...leg, quarter: (quarters[at] as Quarter).quarter, places_before, next_ms };
      });
    });
    if (wanted.length === 0) return [];
    const touched = [...new Set(wanted.map(({ quarter }) => quarter))];
    const rows = await tx.execute<{
      index: number;
      places_before: number;
      next_ms: number | null;
      failures: string;
    }>(sql`
      select index, places_before, next_ms, failures
      from ${await rowsOf(PROBES, ["provider", "leg_model", "quarter", "failures"], touched)} as probes
      join jsonb_to_recordset(${JSON.stringify(wanted)}::text::jsonb)
        as wanted (index int, provider text, model text, quarter int, places_before int, next_ms float8)
        on wanted.quarter = probes.quarter and (wanted.provider, model) is not distinct from (probes.provider, leg_model)
      where failures is not null order by places_before`);
    for (const { index, places_before, next_ms, failures } of rows) {
      for (const values of JSON.parse(failures) as unknown[][]) {
        const failure = named<Failure>(FAILURE_FIELDS, values);
        failure.place += places_before;
        failure.nextMs ??= next_ms;
        legs[index]?.failures.push(failure);
      }
    }
    return legs;
  });
}

export async function findSwitches({ db, scope }: TrafficReader): Promise<Finding[]> {
  const switches = await readSummaries(db, scope, async (tx, rowsOf) =>
    tx.execute<Switch & Record<string, unknown>>(sql`
      select id, started_ms::float8 as "startedAt", runtime, 'ok' as outcome, session_id as "sessionId",
        json_build_object('provider', left_provider, 'model', left_model) as "from",
        json_build_object('provider', provider, 'model', leg_model) as "to", cold_usd as "coldCacheUsd"
      from ${await rowsOf(SWITCHES)} as switches order by started_ms, id`),
  );
  return modelSwitches(switches);
}
