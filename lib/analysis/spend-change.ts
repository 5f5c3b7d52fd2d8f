import Big from "big.js";
import { SPEND_PARTS, type SpendPart } from "@/lib/contract/names";
import type { SpendChange, SpendSide } from "@/lib/contract/schemas/spend";
import { rounded, usd } from "@/lib/core/ledger/money";

// Known spend is written as a product, and its factors are changed from one side's to the other's in turn:
//
//   answers × (prompt tokens × their price × (1 − cache's saving) + output tokens × their price + other) × (1 + waste)

/** Sums over the answers that gave token counts. */
export type AnswerSums = Record<"prompt" | "output" | "prompt_usd" | "saved_usd" | "counted_usd", string>;

export type Measured = Omit<SpendSide, "tokens_per_answer" | "cache_saving" | "usd_per_million_tokens"> & {
  sums: AnswerSums;
};

/** With this many places, a quotient that is multiplied out again is right to far under the last place of money. */
const Exact = Big();
Exact.DP = 40;

type Factor = "answers" | "prompt" | "output" | "saving" | "promptPrice" | "outputPrice" | "other" | "waste";

const FACTORS_OF: Record<SpendPart, Factor[]> = {
  volume: ["answers"],
  tokens: ["prompt", "output"],
  cache: ["saving"],
  model_mix: ["promptPrice", "outputPrice"],
  other: ["other"],
  retries: ["waste"],
};

export function explainChange(before: Measured, after: Measured): SpendChange {
  const sides = { before: sideOf(before), after: sideOf(after) };
  if (before.known_usd === null || after.known_usd === null) return { ...sides, change_usd: null, parts: null };

  // A factor that one side cannot show, such as the price of tokens that it did not use, is taken to be unchanged.
  const [was, is] = [factorsOf(before), factorsOf(after)];
  const factors = { ...is, ...was };
  const parts = {} as Record<SpendPart, string>;
  let reached = rounded(spendUnder(factors));
  let left = new Big(after.known_usd).minus(before.known_usd);
  const change_usd = usd(left);
  for (const part of SPEND_PARTS) {
    for (const name of FACTORS_OF[part]) factors[name] = is[name] ?? factors[name];
    // Waste has no ratio to a side with no answers, so retries take what is left, which is otherwise the same.
    const step = part === "retries" ? left : rounded(spendUnder(factors)).minus(reached);
    [parts[part], reached, left] = [usd(step), reached.plus(step), left.minus(step)];
  }
  return { ...sides, change_usd, parts };
}

type Factors = Partial<Record<Factor, Big | undefined>>;

function spendUnder(factors: Factors): Big {
  // Where neither side shows a factor, there is nothing for it to multiply.
  const of = (name: Factor) => factors[name] ?? new Exact(0);
  const prompt = of("prompt")
    .times(of("promptPrice"))
    .times(new Exact(1).minus(of("saving")));
  const each = prompt.plus(of("output").times(of("outputPrice"))).plus(of("other"));
  return of("answers").times(each).times(of("waste").plus(1));
}

function factorsOf({ answers, known_usd, wasted_usd, sums }: Measured): Factors {
  const useful = new Exact(known_usd ?? 0).minus(wasted_usd ?? 0);
  const promptUsd = new Exact(sums.prompt_usd).minus(sums.saved_usd);
  const outputUsd = new Exact(Number(sums.output) > 0 ? sums.counted_usd : promptUsd).minus(promptUsd);
  const all = {
    answers: new Exact(answers),
    prompt: ratio(sums.prompt, answers),
    output: ratio(sums.output, answers),
    saving: ratio(sums.saved_usd, sums.prompt_usd),
    promptPrice: ratio(sums.prompt_usd, sums.prompt),
    outputPrice: ratio(outputUsd, sums.output),
    other: ratio(useful.minus(promptUsd).minus(outputUsd), answers),
    waste: ratio(wasted_usd ?? 0, useful),
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
}

function ratio(part: Big.BigSource, whole: Big.BigSource): Big | undefined {
  return new Exact(whole).eq(0) ? undefined : new Exact(part).div(whole);
}

function sideOf({ sums, ...side }: Measured): SpendSide {
  const tokens = new Big(sums.prompt).plus(sums.output);
  const uncachedUsd = new Big(sums.counted_usd).plus(sums.saved_usd);
  return {
    ...side,
    tokens_per_answer: tokens.eq(0) ? null : tokens.toNumber() / side.answers,
    cache_saving: ratio(sums.saved_usd, sums.prompt_usd)?.toNumber() ?? null,
    usd_per_million_tokens:
      side.known_usd === null ? null : (ratio(uncachedUsd.times(1e6), tokens)?.toNumber() ?? null),
  };
}
