import { expect, it, vi } from "vitest";
import { simulate } from "@/lib/analysis/simulator/simulate";
import { runTraffic } from "@/lib/analysis/synthetic/run";
import { simulatePolicy } from "@/lib/server/simulator/simulations";
import { at, B, healthy, ok, PLAIN, refused } from "../../analysis/simulator/receipts";
import { figuresIn, windowOver } from "../../analysis/simulator/windows";
import { SCENARIOS, worldOf } from "../../analysis/synthetic/scenarios";
import { HASTY, POLICIES } from "../../bench/pairs";
import { context, onPostgres } from "../../support/api";
import { MURMUR_TRACE, VAKYARTHA_LEDGER, VAKYARTHA_RECEIPTS } from "../../support/samples";

vi.setConfig({ testTimeout: 60_000, hookTimeout: 120_000 });

const { receipts } = runTraffic(worldOf(SCENARIOS.mixture, { seed: 5, dispatches: 1200 }), HASTY);
const usage = { input_tokens: 1_000_000, output_tokens: 0 };
const rescued = at(30, [refused(503, { delay_ms: 1000 }), ok({ reason: "retry", usage })], { purpose: "plan" });

async function loseTheProcess({ project }) {
  process.kill(context.simulator.processOf(project).pid, "SIGKILL");
  await vi.waitUntil(() => context.simulator.processOf(project) === undefined, { timeout: 10_000 });
}

onPostgres((api) => {
  const run = (policy, rest = {}) => api.post("simulate", { policy, ...rest });

  it.each([
    ["Murmur's trace", MURMUR_TRACE],
    ["Vakyartha's ledger", VAKYARTHA_LEDGER],
    ["Vakyartha's receipts", VAKYARTHA_RECEIPTS],
  ])("reproduces the summary of %s under its recorded policy", async (_, text) => {
    await api.ingest(text);
    const reply = await run((await run({})).recorded_policy.policy);
    const { dispatches, attempts, outcomes, stops, waiting_ms, spend } = await api.summary();
    expect(figuresIn(reply)).toEqual(reply.recorded);
    expect(reply).toMatchObject({
      dispatches,
      recorded: { attempts, outcomes, stops, waiting_ms, spend_usd: spend.known_usd },
    });
  });

  it("answers from the database just as from the receipts, and differently for another seed", async () => {
    await api.ingest(receipts);
    const policy = POLICIES["6 patient retries"];
    const reply = await run(policy);
    expect(reply).toEqual(simulate(windowOver(receipts), policy));
    expect(await run(policy, { seed: 1, filter: {} })).toEqual(reply);
    expect((await run(policy, { seed: 2 })).simulated).not.toEqual(reply.simulated);
  });

  it("replays what the filter selects, learns from the rest, and sees no other project", async () => {
    await api.ingest([rescued, ...healthy(0, 100, B, refused(503))]);
    const reply = await run({ ...PLAIN, max_retries: 0, ladder: [B] }, { filter: { purpose: "plan" } });
    expect(reply).toMatchObject({ dispatches: 1, evidence: { replayed: 1, modelled: 1, unsupported: 0 } });
    expect(reply.simulated.failed).toBeGreaterThan(0.9);
    expect((await run(PLAIN, { filter: { status: "503", model: "large" } })).recorded.attempts).toBe(2);
    expect((await api.inNewProject().post("simulate", { policy: {} })).dispatches).toBe(0);
  });

  it("notices new records and new prices", async () => {
    await api.ingest(rescued);
    expect(await run(PLAIN)).toMatchObject({ dispatches: 1, simulated: { spend_usd: null } });
    const { id } = await api.post("prices", { model: "large", input: 3, output: 15 });
    expect((await run(PLAIN)).simulated.spend_usd).toBe("3");
    await api.ingest(at(31, [ok({ usage })]));
    expect(await run(PLAIN)).toMatchObject({ dispatches: 2, simulated: { spend_usd: "6" } });
    await api.ok("DELETE", `prices/${id}`);
    expect((await run(PLAIN)).simulated.spend_usd).toBeNull();
  });

  it("keeps to one reading under a snapshot's name, and says when the record has moved on", async () => {
    const named = { snapshot: api.project };
    await api.ingest(rescued);
    const first = await run(PLAIN, named);
    expect(first).toMatchObject({ dispatches: 1, snapshot: { is_current: true } });

    await api.ingest(at(31, [ok()]));
    const snapshot = { read_at: first.snapshot.read_at, is_current: false };
    expect(await run(PLAIN, named)).toEqual({ ...first, snapshot });
    expect(await api.post("simulate/search", named)).toMatchObject({ dispatches: 1, snapshot });
    const fresh = { dispatches: 2, snapshot: { is_current: true } };
    expect(await run(PLAIN, { snapshot: `${api.project} again` })).toMatchObject(fresh);
    expect(await run(PLAIN, { ...named, filter: { model: "large" } })).toMatchObject(fresh);
    expect((await api.inNewProject().post("simulate", { policy: {}, ...named })).dispatches).toBe(0);
  });

  it("samples past its limit, scales up, and says so", async () => {
    await api.ingest(receipts);
    const caller = {
      simulator: context.simulator,
      db: api.db,
      project: api.project,
      limit: { dispatches: 600, attempts: 10_000 },
    };
    const reply = await simulatePolicy(caller, { policy: HASTY });
    const { attempts } = await api.summary();
    expect(reply).toMatchObject({ dispatches: 1200, sampling: { limit: 600 } });
    expect(Math.abs(reply.sampling.sampled - 600)).toBeLessThan(60);
    expect(Math.abs(reply.recorded.attempts / attempts - 1)).toBeLessThan(0.1);
    expect(reply.simulated.failed_interval[1]).toBeGreaterThan(reply.simulated.failed);
    expect(reply.warnings).toContainEqual(expect.stringContaining("random sample"));
  });

  it("shows one dispatch under another policy, whether or not the filter holds it", async () => {
    await api.ingest([rescued, ...healthy(0, 100)]);
    const request = { id: "d30", policy: { ...PLAIN, backoff: { initial_ms: 5000, jitter: [1, 1] } } };
    const reply = await api.post("simulate/dispatch", request);
    expect(reply).toMatchObject({ recorded: { duration_ms: 1600 }, simulated: { outcome: "ok", duration_ms: 5600 } });
    expect(reply.attempts).toMatchObject([{ evidence: "replayed" }, { evidence: "modelled", offset_ms: 5100 }]);
    expect(await api.post("simulate/dispatch", { ...request, filter: { purpose: "other" } })).toEqual(reply);
    expect((await api.call("POST", "simulate/dispatch", { ...request, id: "gone" })).status).toBe(404);
  });

  it("searches, and tells only that project how far it has got", async () => {
    await api.ingest(receipts);
    const searching = api.post("simulate/search", { runtime: "xeno", limits: { spend_increase: 0.2 } });
    const progressOf = (asker) => asker.ok("GET", "simulate/progress");
    await vi.waitUntil(async () => (await progressOf(api)).stage !== "idle", { interval: 1, timeout: 60_000 });
    expect(await progressOf(api.inNewProject())).toEqual({ stage: "idle", done: null, total: null });
    const { best, recorded } = await searching;
    expect(best.failed).toBeLessThan(recorded.failed);
    expect((await progressOf(api)).stage).toBe("idle");
  });

  it("starts its process again after losing it", async () => {
    await api.ingest(rescued);
    const before = await run(PLAIN);
    await loseTheProcess(api);
    expect(await run(PLAIN)).toEqual(before);
  });

  it("serves another project during a simulation, and stops that one when its caller has gone", async () => {
    const other = api.inNewProject();
    await Promise.all([api.ingest(rescued), other.ingest(rescued)]);
    const before = await run(PLAIN);
    // A suspended process stands for a simulation that would never end.
    const { pid } = context.simulator.processOf(api.project);
    process.kill(pid, "SIGSTOP");
    const caller = new AbortController();
    const abandoned = simulatePolicy(
      { simulator: context.simulator, db: api.db, project: api.project, signal: caller.signal },
      { policy: PLAIN },
    );

    expect(await other.post("simulate", { policy: PLAIN })).toEqual(before);
    caller.abort();
    await expect(abandoned).rejects.toThrow("The simulation was stopped, since its request was given up.");
    expect(await run(PLAIN)).toEqual(before);
    expect(() => process.kill(pid, 0)).toThrow("ESRCH");
  });

  it("reads the record anew for a snapshot that it no longer holds", async () => {
    await api.ingest(rescued);
    await run(PLAIN, { snapshot: api.project });
    await api.ingest(at(31, [ok()]));
    await loseTheProcess(api);
    expect(await run(PLAIN, { snapshot: api.project })).toMatchObject({
      dispatches: 2,
      snapshot: { is_current: true },
    });
  });

  it.each([
    ["simulate", { policy: { max_retries: -1 } }, "policy.max_retries"],
    ["simulate", { policy: { backof: {} } }, "policy.backof"],
    ["simulate", {}, "policy"],
    ["simulate", { policy: {}, seed: 0.5 }, "seed"],
    ["simulate", { policy: {}, filter: { colour: "red" } }, "colour"],
    ["simulate", { policy: {}, filters: {} }, "filters"],
    ["simulate", { policy: {}, snapshot: "" }, "snapshot"],
    ["simulate/search", { runtime: "thrall" }, "runtime"],
    ["simulate/search", { limits: { p95_ms: -1 } }, "limits.p95_ms"],
    ["simulate/dispatch", { policy: {} }, "id"],
  ])("%s refuses %j, naming %s", async (path, body, key) => {
    const reply = await api.call("POST", path, body);
    expect(reply.status).toBe(400);
    expect(reply.body.detail).toContain(key);
  });
});
