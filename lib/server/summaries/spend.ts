import Big from "big.js";
import { type SQL, sql } from "drizzle-orm";
import { RELEASE_TAGS } from "@/lib/analysis/findings/spend-jump";
import { DAY_MS } from "@/lib/base/units";
import type { Usage } from "@/lib/core/ledger/usage";
import type { Leg } from "@/lib/core/ledger/words";
import { type PriceBook, priceBook } from "@/lib/core/pricing/price-book";
import { instantAt } from "@/lib/server/db/bulk";
import { cursorPages, type Database } from "@/lib/server/db/database";
import {
  ATTEMPT_COLUMNS,
  OF_DISPATCH,
  STARTED_MS,
  selectedAttempts,
  selectedDispatches,
  USED_CACHE,
} from "@/lib/server/filter/conditions";
import type { Scope } from "@/lib/server/filter/filter";
import { pricingOf } from "@/lib/server/prices/store";
import { QUARTER_MS } from "@/lib/server/rollups/views";
import type { Summary } from "./summary";

/** The sum of those counts that are known, or null if none is. */
function sumOfKnown(...columns: string[]): SQL {
  const terms = columns.map((column) => `coalesce(${column}, 0)`);
  return sql.raw(`case when coalesce(${columns.join(", ")}) is not null then ${terms.join(" + ")} end`);
}

const PROMPT = ["input_tokens", "cache_read_tokens", "cache_write_tokens"];
const TOKENS = sumOfKnown(...PROMPT, "output_tokens");

/** Attempts of unknown cost. */
export const GAPS: Summary = {
  name: "gaps",
  keys: { provider: "text", leg_model: "text", gap: "text" },
  sums: { attempts: "int", tokens: "numeric", estimated_usd: "numeric" },
  rows: (scope) => sql`
    select dispatches.started_at, provider, leg_model, ${ATTEMPT_COLUMNS.gap} as gap, 1 as attempts,
      ${TOKENS} as tokens, estimated_usd
    from dispatches join attempts on ${OF_DISPATCH}
    where ${selectedAttempts(scope)} and billing in ('unpriced', 'unreported')`,
};

/** The selected attempts, each with the rates that priced it, in dollars for a token. */
function ratedAttempts(scope: Scope): SQL {
  const rates = ["input", "cache_read", "cache_write", "cache_write_1h"].map(
    (bucket) => `(rate ->> '${bucket}')::numeric * 0.000001 as ${bucket}_rate`,
  );
  return sql`dispatches join attempts on ${OF_DISPATCH}
    left join (
      select id as rated_as, ${sql.raw(rates.join(", "))} from rates where project_id = ${scope.projectId} offset 0
    ) as rates on rated_as = rate_id
    where ${selectedAttempts(scope)}`;
}

/** A bucket that was not used needs no rate. One that was, and has none, makes this null. */
function savedOn(bucket: string, tokens: string): string {
  return `case when ${tokens} <> 0 then (${tokens}) * (input_rate - ${bucket}_rate) else 0 end`;
}

/** What an attempt's cached tokens would have cost as fresh input, less what they did cost. */
const SAVED_USD = sql.raw(`${savedOn("cache_read", "cache_read_tokens")}
  + ${savedOn("cache_write", "cache_write_tokens - coalesce(cache_write_1h_tokens, 0)")}
  + ${savedOn("cache_write_1h", "cache_write_1h_tokens")}`);

export const CACHE: Summary = {
  name: "cache",
  keys: { prefix_digest: "text" },
  sums: { attempts: "int", reads: "float8", writes: "float8", saved_usd: "numeric", unrated: "int" },
  rows: (scope) => sql`
    select *, 1 as attempts, (saved_usd is null)::int as unrated from (
      select dispatches.started_at, prefix_digest, cache_read_tokens as reads, cache_write_tokens as writes,
        trim_scale(${SAVED_USD}) as saved_usd
      from ${ratedAttempts(scope)} and ${USED_CACHE} offset 0
    ) as cached`,
};

/**
 * The answers' tokens, and what their prompts would have cost with no cache. A cost that the runtime reported has no
 * rates, and is spread evenly over its tokens.
 */
export const ANSWERS: Summary = {
  name: "answers",
  keys: {},
  sums: { prompt: "numeric", output: "numeric", prompt_usd: "numeric", saved_usd: "numeric", counted_usd: "numeric" },
  rows: (scope) => sql`
    select dispatches.started_at, ${sumOfKnown(...PROMPT)} as prompt, output_tokens as output, known_usd as counted_usd,
      case when known_usd is not null then ${SAVED_USD} end as saved_usd,
      (${sumOfKnown(...PROMPT)}) * coalesce(input_rate, known_usd / (${TOKENS})) as prompt_usd
    from ${ratedAttempts(scope)} and settlement = 'ok' and ${TOKENS} > 0`,
};

const RELEASE_TAG = sql.raw(
  `case ${RELEASE_TAGS.map((tag) => `when tags ->> '${tag}' <> '' then '${tag}'`).join(" ")} end`,
);

export const SPENDING: Summary = {
  name: "spending",
  keys: { runtime: "text", purpose: "text", release_tag: "text", release: "text", day: "int" },
  sums: { dispatches: "int", usd: "float8", squares: "float8" },
  highest: { minus_first_ms: "float8" },
  rows: (scope) => sql`
    select started_at, runtime, purpose, ${RELEASE_TAG} as release_tag, tags ->> (${RELEASE_TAG}) as release,
      floor(${STARTED_MS} / ${DAY_MS})::int as day, 1 as dispatches, total_usd::float8 as usd,
      total_usd::float8 ^ 2 as squares, -${STARTED_MS} as minus_first_ms
    from dispatches where ${selectedDispatches(scope)} and total_usd > 0`,
};

/** A success on a fallback leg. The provider and model are those of the dispatch's first attempt. */
type Answer = Pick<Leg, "provider" | "model"> &
  Record<Exclude<keyof Usage, "reasoning">, number | null> & {
    quarter: number;
    atMs: number;
    priced: boolean;
    knownUsd: string | null;
  };

/** What the successes on a fallback leg cost, and how much more that is than the same tokens on the first leg. */
export const FALLBACK_COSTS: Summary = {
  name: "fallback costs",
  keys: {},
  sums: { attempts: "int", compared: "int", known_usd: "numeric", extra_usd: "numeric" },
  async rows(scope, tx) {
    const quarters = JSON.stringify(await fallbacksByQuarter(tx, scope));
    return sql`
      select ${instantAt(sql`quarter * ${QUARTER_MS}`)} as started_at, * from jsonb_to_recordset(${quarters}::text::jsonb)
      as costs (quarter bigint, attempts int, compared int, known_usd numeric, extra_usd numeric)`;
  },
};

type Sums = Record<"quarter" | "attempts" | "compared", number> & { known_usd?: Big; extra_usd?: Big };

async function fallbacksByQuarter(tx: Database, scope: Scope): Promise<Sums[]> {
  const book = priceBook(await pricingOf(tx, scope.projectId));
  const byQuarter = new Map<number, Sums>();
  // Prices are resolved here and not in SQL, so the rows come a page at a time.
  for await (const page of cursorPages<Answer>(tx, answersIn(scope))) {
    for (const { quarter, ...answer } of page) {
      const sums: Sums = byQuarter.get(quarter) ?? { quarter, attempts: 0, compared: 0 };
      byQuarter.set(quarter, sums);
      sums.attempts += 1;
      if (answer.knownUsd === null) continue;
      sums.known_usd = new Big(answer.knownUsd).plus(sums.known_usd ?? 0);
      const otherUsd = answer.priced ? usdOnFirstLeg(book, answer) : null;
      if (otherUsd === null) continue;
      sums.extra_usd = new Big(answer.knownUsd).minus(otherUsd).plus(sums.extra_usd ?? 0);
      sums.compared += 1;
    }
  }
  return [...byQuarter.values()];
}

function usdOnFirstLeg(
  book: PriceBook,
  { provider, model, atMs, priced, knownUsd, ...tokens }: Omit<Answer, "quarter">,
): string | null {
  const usage = Object.values(tokens).some((count) => count !== null) ? { ...tokens, reasoning: null } : null;
  const unmeasured = { estimate: null, reportedUsd: null, reservedUsd: null };
  const cost = book.costOf({ provider, model, startedAt: atMs, settlement: "ok", usage, ...unmeasured });
  return cost.billing === "priced" ? cost.knownUsd : null;
}

function answersIn(scope: Scope): SQL {
  return sql`
    select first_provider as provider, first_model as model, round(date_part('epoch', attempts.started_at) * 1000) as "atMs",
      floor(${STARTED_MS} / ${QUARTER_MS})::int as quarter,
      attempts.billing = 'priced' as priced, attempts.known_usd as "knownUsd",
      attempts.input_tokens::float8 as input, attempts.output_tokens::float8 as output,
      attempts.cache_read_tokens::float8 as "cacheRead", attempts.cache_write_tokens::float8 as "cacheWrite",
      attempts.cache_write_1h_tokens::float8 as "cacheWrite1h"
    from dispatches join attempts on ${OF_DISPATCH}, lateral (
      select provider as first_provider, model as first_model, leg_model as first_leg_model from attempts
      where ${OF_DISPATCH} and ordinal = 0
    ) as first
    where ${selectedAttempts(scope)}
      and changed_leg and attempts.settlement = 'ok' and attempts.ordinal > 0
      and (attempts.provider, attempts.leg_model) is distinct from (first_provider, first_leg_model)`;
}
