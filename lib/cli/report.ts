import { type Command, Option, type OptionValues } from "commander";
import { flooredMs, formatCount, formatUsd, plural } from "@/lib/base/numbers";
import type { BreakdownRow, Totals } from "@/lib/contract/schemas/totals";
import {
  mayWaitMore,
  mayWasteMore,
  type Rows,
  spendWithEstimates,
  uncostedAttempts,
  wholeSpend,
} from "@/lib/contract/totals";
import type { Usd } from "@/lib/core/ledger/money";
import { command, fail, jsonOption, printReply } from "./command";
import { FILTER_HEADING, filterOf, filterOptions, NO_DISPATCHES } from "./filter";
import { requestJson, type Server, serverOptions } from "./server";
import { duration, table, UNKNOWN } from "./text";

const BY = "a row for each leg, provider, purpose, runtime, session, stop, domain, status, reason or tag.KEY";

const AFTER = `
With no time flag it covers everything recorded. An amount that leaves out
attempts of unknown cost reads "at least", and one that is not known, "unknown".

Examples:
  legwork report --last 24h
  legwork report --last 7d --by leg
  legwork report --by tag.env --outcome failed --json`;

export function reportCommand(): Command {
  return command("report", {
    [FILTER_HEADING]: filterOptions(),
    "Server:": serverOptions(),
    "Options:": [new Option("--by <key>", BY), jsonOption()],
  })
    .description("print dispatches, attempts, tokens and spend, in all or by a key")
    .addHelpText("after", AFTER)
    .action((options: OptionValues) => report(options).catch(fail));
}

async function report(options: OptionValues): Promise<void> {
  const server = options as Server;
  const filter = filterOf(options, Date.now());
  const summary = () => requestJson<Totals>(server, "GET", "/api/v1/summary", { query: filter, expect: "dispatches" });

  if (options.by === undefined) {
    const totals = await summary();
    return printReply(options, totals, () => (totals.dispatches === 0 ? NO_DISPATCHES : totalsTable(totals)));
  }
  const query = { ...filter, by: options.by };
  const reply = await requestJson<Rows<BreakdownRow>>(server, "GET", "/api/v1/breakdown", { query, expect: "rows" });
  if (options.json) return console.log(JSON.stringify(reply, null, 2));
  console.log(reply.rows.length === 0 ? NO_DISPATCHES : breakdownTable(options.by, reply.rows, await summary()));
}

function totalsTable(totals: Totals): string {
  const { tokens, spend, answer_ms: latency } = totals;
  const figures = table([
    ["Dispatches", formatCount(totals.dispatches)],
    ...parts(totals.outcomes),
    ["Rescued by retries", formatCount(totals.rescued)],
    ["Attempts", formatCount(totals.attempts)],
    ...parts(totals.settlements),
    ...Object.entries(totals.stops).map(([stop, stopped]) => [`Stop: ${stop}`, formatCount(stopped)]),
    ["Input tokens", tokenCount(tokens.input)],
    ["Cache read tokens", tokenCount(tokens.cache_read)],
    ["Cache write tokens", tokenCount(tokens.cache_write)],
    ["Output tokens", tokenCount(tokens.output)],
    ["Known spend", knownSpend(totals)],
    ["  wasted", amount(spend.wasted_usd, mayWasteMore(totals))],
    ...(uncostedAttempts(totals) > 0 ? [["Estimated beyond that", amount(spend.estimated_usd, false)]] : []),
    ...(spendWithEstimates(spend) === null ? [] : [["Known and estimated", withEstimates(totals)]]),
    ...Object.entries(latency).map(([percentile, ms]) => [`Answer latency, ${percentile}`, duration(ms)]),
    ["Waiting", waiting(totals)],
  ]);
  return withNotes(figures, [costNote(totals)]);
}

function breakdownTable(by: string, rows: readonly BreakdownRow[], all: Totals): string {
  const muchEstimated = [all, ...rows].some(({ spend }) => spendWithEstimates(spend) !== null);
  const head = [by, "Dispatches", "Failed", "Rescued", "Attempts", "p95", "Known spend"];
  if (muchEstimated) head.push("With estimates");
  function rowOf(name: string, totals: Totals): string[] {
    const counts = [totals.dispatches, totals.outcomes.failed, totals.rescued, totals.attempts].map(formatCount);
    const row = [name, ...counts, duration(totals.answer_ms.p95), knownSpend(totals)];
    return muchEstimated ? [...row, withEstimates(totals)] : row;
  }
  const figures = table([head, ...rows.map((row) => rowOf(nameOf(row), row)), rowOf("All", all)]);
  const overlap = rows.reduce((sum, row) => sum + row.dispatches, 0) > all.dispatches;
  return withNotes(figures, [
    overlap ? "A dispatch counts in each row that one of its attempts is in." : "",
    costNote(all),
  ]);
}

function nameOf({ key }: BreakdownRow): string {
  const values = Object.values(key);
  if (values.every((value) => value === null)) return "(none)";
  return values.map((value) => String(value ?? "(none)").replaceAll("\n", " ")).join("/");
}

function parts(counts: Record<string, number>): string[][] {
  return Object.entries(counts)
    .filter(([, part]) => part > 0)
    .map(([name, part]) => [`  ${name}`, formatCount(part)]);
}

function tokenCount(tokens: number | null): string {
  return tokens === null ? UNKNOWN : formatCount(tokens);
}

function knownSpend(totals: Totals): string {
  return amount(totals.spend.known_usd, uncostedAttempts(totals) > 0);
}

function withEstimates(totals: Totals): string {
  const whole = wholeSpend(totals.spend);
  return whole === null ? UNKNOWN : `${uncostedAttempts(totals) > 0 ? "about " : ""}${formatUsd(whole)}`;
}

function amount(usd: Usd | null, partial: boolean): string {
  if (usd === null) return UNKNOWN;
  return partial ? `at least ${formatUsd(usd, "down")}` : formatUsd(usd);
}

function waiting(totals: Totals): string {
  const ms = totals.waiting_ms;
  return ms !== null && mayWaitMore(totals) ? `at least ${duration(flooredMs(ms))}` : duration(ms);
}

function costNote(totals: Totals): string {
  const { unpriced, unreported } = totals.spend;
  const causes = [
    unpriced > 0 && `${formatCount(unpriced)} not wholly priced`,
    unreported > 0 && `${formatCount(unreported)} with no usage`,
  ];
  if (uncostedAttempts(totals) === 0) return "";
  return `${plural(uncostedAttempts(totals), "attempt")} of unknown cost: ${causes.filter(Boolean).join(", ")}.`;
}

function withNotes(figures: string, notes: readonly string[]): string {
  return [figures, notes.filter(Boolean).join("\n")].filter(Boolean).join("\n\n");
}
