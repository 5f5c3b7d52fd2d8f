import { sql } from "drizzle-orm";
import { BASELINE_DAYS, jumpFinding, jumpsIn, type Spending } from "@/lib/analysis/findings/spend-jump";
import { type AnswerSums, explainChange, type Measured } from "@/lib/analysis/spend-change";
import { LegworkError } from "@/lib/base/errors";
import { DAY_MS, formatInstant } from "@/lib/base/units";
import { type FilterInput, TAG_PREFIX } from "@/lib/contract/filter";
import type { Finding } from "@/lib/contract/schemas/finding";
import type { SpendChange } from "@/lib/contract/schemas/spend";
import { uncostedAttempts } from "@/lib/contract/totals";
import type { Database } from "@/lib/server/db/database";
import { STARTED_MS, selectedDispatches } from "@/lib/server/filter/conditions";
import { type Filter, parseFilter, type Scope, writtenFilter } from "@/lib/server/filter/filter";
import { readSummaries } from "@/lib/server/summaries/read";
import { ANSWERS, SPENDING } from "@/lib/server/summaries/spend";
import { summary } from "./figures";

type Sides = Partial<Record<"tag" | "before" | "after" | "before_from" | "before_to", string | undefined>>;

/** The scope's spend against that of another range, by default the one before it, or of another value of a tag. */
export function spendChange(db: Database, scope: Scope, { tag, before, after, ...range }: Sides): Promise<SpendChange> {
  if ([before, after].some((value) => (value === undefined) !== (tag === undefined))) {
    throw new LegworkError("invalid", "tag, before and after: give all three, or none.");
  }
  const tagged = (value = "") => (tag === undefined ? {} : { [TAG_PREFIX + tag]: value });
  const hasRange = Boolean(range.before_from || range.before_to);
  if (hasRange || tag !== undefined) {
    const earlier = hasRange && { from: range.before_from ?? "", to: range.before_to ?? "" };
    return between(db, replaced(scope, { ...earlier, ...tagged(before) }), replaced(scope, tagged(after)));
  }
  const to = scope.filter.to ?? Math.max(Date.now(), scope.filter.from ?? 0);
  const from = scope.filter.from ?? to - 7 * DAY_MS;
  const during = (from: number, to: number) => ({ ...scope, filter: { ...scope.filter, from, to } });
  return between(db, during(Math.max(0, from - (to - from)), from), during(from, to));
}

function replaced(scope: Scope, values: FilterInput): Scope {
  return { ...scope, filter: parseFilter({ ...writtenFilter(scope.filter), ...values }) };
}

async function between(db: Database, before: Scope, after: Scope): Promise<SpendChange> {
  return explainChange(...(await Promise.all([measure(db, before), measure(db, after)])));
}

async function measure(db: Database, scope: Scope): Promise<Measured> {
  const totals = await summary(db, scope);
  const columns = Object.keys(ANSWERS.sums).map((name) => `coalesce(sum(${name}), 0)::text as ${name}`);
  const [sums] = await readSummaries(db, scope, async (tx, rowsOf) =>
    tx.execute<AnswerSums>(sql`select ${sql.raw(columns.join(", "))} from ${await rowsOf(ANSWERS)} as answers`),
  );
  return {
    filter: writtenFilter(scope.filter),
    dispatches: totals.dispatches,
    answers: totals.settlements.ok,
    known_usd: totals.spend.known_usd,
    wasted_usd: totals.spend.wasted_usd,
    unknown_attempts: uncostedAttempts(totals),
    sums: sums as AnswerSums,
  };
}

/** The scope with the week before it, against which its spend is judged. */
export function withBaseline(scope: Scope): Scope {
  const { from } = scope.filter;
  return { ...scope, filter: { ...scope.filter, from: from && (Math.floor(from / DAY_MS) - BASELINE_DAYS) * DAY_MS } };
}

/** The jumps in spend that reach into the scope's range. */
export async function spendJumps(db: Database, scope: Scope): Promise<Finding[]> {
  const wider = withBaseline(scope);
  const spending = await readSummaries(db, wider, async (tx, rowsOf) =>
    tx.execute<Spending>(sql`
      select runtime, purpose, release_tag, release, day, sum(dispatches)::int as dispatches, sum(usd) as usd,
        sum(squares) as squares, -max(minus_first_ms) as first_ms
      from ${await rowsOf(SPENDING)} as spending group by 1, 2, 3, 4, 5`),
  );

  const findings: Finding[] = [];
  for (const jump of jumpsIn(spending)) {
    const runtime = jump.runtime ?? "";
    const after = replaced(scope, { ...jump.after.filter, runtime });
    after.filter = within(after.filter, scope.filter);
    const evidence = await evidenceOf(db, after);
    if (!evidence) continue;
    const change = await between(db, replaced(wider, { ...jump.before.filter, runtime }), after);
    findings.push(...[jumpFinding(jump, change, evidence) ?? []].flat());
  }
  return findings;
}

function within(filter: Filter, range: Filter): Filter {
  const from = filter.from && Math.max(filter.from, range.from ?? filter.from);
  return { ...filter, from, to: filter.to && Math.min(filter.to, range.to ?? filter.to) };
}

/** When the scope's dispatches began and ended, and the costliest of them. Null if it has none. */
async function evidenceOf(db: Database, scope: Scope) {
  const selected = sql`from dispatches where ${selectedDispatches(scope)}`;
  const [found] = await db.execute<{ first: number; last: number; ids: string[] }>(sql`
    select min(${STARTED_MS}) as first, max(${STARTED_MS}) as last,
      to_jsonb(array(select id ${selected} order by total_usd desc nulls last, id limit 3)) as ids
    ${selected} having count(*) > 0`);
  return found
    ? { first_at: formatInstant(found.first), last_at: formatInstant(found.last), dispatch_ids: found.ids }
    : null;
}
