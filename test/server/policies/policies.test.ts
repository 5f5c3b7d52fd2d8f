import { expect, it } from "vitest";
import { demoRollout } from "@/lib/analysis/synthetic/demo-rollout";
import { ANSWERED, calls, FAILED } from "../../support/alerts";
import { onEachDatabase, onPostgres } from "../../support/api";

onEachDatabase((api) => {
  const put = (policy, name = "checkout") => api.call("PUT", `policies/${name}`, { policy });

  it("keeps each version, and adds none for the same policy", async () => {
    const versions = [];
    for (const policy of [{ preset: "openai-6" }, { preset: "openai-6" }, { preset: "openai-6", max_retries: null }]) {
      versions.push((await put(policy)).body.version);
    }
    expect(versions).toEqual([1, 1, 2]);
    expect(await api.get("policies/checkout")).toMatchObject({
      name: "checkout",
      version: 2,
      policy: { max_retries: null },
    });
    expect((await api.get("policies/checkout/versions")).rows.map(({ version }) => version)).toEqual([2, 1]);
  });

  it("numbers versions that are saved at once, and keeps the latest hundred", async () => {
    await Promise.all([1, 2, 3].map((max_retries) => put({ max_retries })));
    await api.sql`update policies set version = 101 where version = 3 and name = 'checkout'`;
    await put({ max_retries: 4 });
    expect((await api.get("policies/checkout/versions")).rows.map(({ version }) => version)).toEqual([102, 101]);
  });

  it("refuses a wrong policy, and a name that could be a preset's or a file's", async () => {
    expect((await put({ max_retries: -1 })).body.detail).toMatch(/^policy.max_retries: expected/);
    for (const name of ["openai-6", "policy.json"])
      expect((await put({}, name)).body.detail).toMatch(/^name: expected/);
    expect((await api.call("GET", "policies/checkout")).status).toBe(404);
  });
});

onPostgres((api) => {
  it("does not lend the former policy the fallback that the new one brought", async () => {
    const [down, backup] = [FAILED.attempts[0], { provider: "backup", model: "b-1" }];
    const policy = { preset: "openai-6", max_retries: 0 };
    const send = (version, attempts, policy) =>
      api.ingest(calls(100, Date.now() + version * 10_000, { attempts, policy, tags: { policy: `p@${version}` } }));
    await api.ok("PUT", "policies/p", { policy });
    await send(1, [down], policy);
    await api.ok("PUT", "policies/p", { policy: { ...policy, ladder: [backup] } });
    await send(2, [down, { ...ANSWERED.attempts[0], ...backup }], { ...policy, ladder: [backup] });
    expect(await api.get("policies/p/outcome")).toMatchObject({
      verdict: "helped",
      former: { simulated: { failed: 100 } },
    });
  });

  it("credits a pace with the failures that its traffic no longer shows, and blames going back", async () => {
    const [plain, paced] = demoRollout(Date.now() + 10 * 86_400_000);
    const outcome = (version) => api.get(`policies/evals/outcome?version=${version}`);
    await api.ok("PUT", "policies/evals", { policy: plain.policy });
    await api.ingest(plain.receipts);
    const prediction = await api.post("simulate", { policy: paced.policy });
    await api.ok("PUT", "policies/evals", { policy: paced.policy, prediction });
    expect(await outcome(1)).toMatchObject({ dispatches: 240, former: null, verdict: "cannot_tell" });
    expect(await outcome(2)).toMatchObject({ dispatches: 0, observed: null, verdict: "too_little_traffic" });

    await api.ingest(paced.receipts.slice(0, 30));
    expect(await outcome(2)).toMatchObject({ verdict: "too_little_traffic", against_prediction: null });
    await api.ingest(paced.receipts);
    const { former, ...rest } = await outcome(2);
    expect(rest).toMatchObject({ observed: { failed: 0 }, verdict: "helped", against_prediction: "as_predicted" });
    expect(rest.warnings).toContain("The rate limit of openai/gpt-5-nano is taken to be as in the prediction.");
    // The two days have the same batches, so the first shows about what the former policy would have done on the second.
    expect(Math.abs(former.simulated.failed / prediction.recorded.failed - 1)).toBeLessThan(0.25);

    await api.ok("PUT", "policies/evals", { policy: plain.policy });
    const [later] = demoRollout(Date.now() + 20 * 86_400_000);
    await api.ingest(later.receipts.map((one) => ({ ...one, id: `${one.id}-again`, tags: { policy: "evals@3" } })));
    expect(await outcome(3)).toMatchObject({ verdict: "hurt", against_prediction: null, former: { version: 2 } });
  });
});
