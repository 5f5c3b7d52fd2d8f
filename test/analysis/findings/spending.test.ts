import { describe, expect, it } from "vitest";
import { found, ok, receipts, refused } from "./traffic";

describe("an unpriced model", () => {
  it("has a count of tokens, and a cost that is unknown", () => {
    expect(found(receipts(3, { model: "mystery-1", attempts: [ok()] }))).toMatchObject([
      {
        rule: "unpriced_model",
        sentence: "acme/mystery-1 has no price, so known spend leaves out 3.3K tokens from 3 attempts.",
        cost: { spend: { usd: null } },
        evidence: { filter: { model: "mystery-1", billing: "unpriced" } },
      },
    ]);
  });

  it("names the one rate that a price lacks", () => {
    const usage = {
      input_tokens: 9,
      output_tokens: 9,
      cache_creation_input_tokens: 500,
      cache_creation_1h_input_tokens: 500,
    };
    expect(found(receipts(1, { attempts: [ok({ usage })] }))[0].sentence).toBe(
      "acme/acme-4 has no rate for one-hour cache writes, so known spend leaves out 500 tokens from 1 attempt.",
    );
  });

  it("is not a reported cost, a refusal, or a missing count that no price would mend", () => {
    expect(found(receipts(1, { model: "mystery-1", attempts: [refused(500), ok({ cost_usd: 1 })] }))).toEqual([]);
    expect(found(receipts(1, { attempts: [ok({ usage: { input_tokens: 10 } })] }))).toEqual([]);
  });
});

describe("a prefix that keeps changing", () => {
  const withDigests = (digestAt, fields) =>
    receipts(11, (index) => ({ session_id: "s", prefix_digest: digestAt(index), attempts: [ok()], ...fields }));

  it("costs an estimate of what the cache would have saved", () => {
    expect(found(withDigests((index) => `p${index}`, { prefix_tokens: 800 }))).toMatchObject([
      { rule: "prefix_churn", dispatches: 10, cost: { spend: { usd: "0.0216", basis: "estimate" } } },
    ]);
  });

  it("has an unknown cost where the prefix's size is not recorded", () => {
    expect(found(withDigests((index) => `p${index}`))[0].cost.spend.usd).toBeNull();
  });

  it("is not a change now and then, prefixes that take turns, or one prefix to a session", () => {
    expect(found(withDigests((index) => `p${Math.floor(index / 4)}`))).toEqual([]);
    expect(found(withDigests((index) => `p${index % 3}`))).toEqual([]);
    const apart = receipts(11, (index) => ({ session_id: `s${index}`, prefix_digest: `p${index}`, attempts: [ok()] }));
    expect(found(apart)).toEqual([]);
  });
});
