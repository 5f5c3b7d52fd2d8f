import fc from "fast-check";
import { expect, it } from "vitest";
import { projectIdOf } from "@/lib/server/db/projects";
import { startFolding } from "@/lib/server/jobs/folding";
import { applyRetention } from "@/lib/server/jobs/retention";
import { fold } from "@/lib/server/rollups/fold";
import { Groups } from "@/lib/server/rollups/groups";
import { FEW_DISPATCHES } from "@/lib/server/rollups/read";
import { WHOLE } from "@/lib/server/rollups/views";
import { summarise } from "@/lib/server/summaries/refresh";
import { onEachDatabase } from "../../support/api";
import { murmurLine, receipt } from "../../support/samples";
import { expectAgreement, expectSameFigures, expectSummariesAgree } from "./agreement";

const [HOUR_MS, DAY_MS] = [3_600_000, 86_400_000];
/** Two days that hold the end of summer time in New York and Havana. */
const START = Date.UTC(2026, 9, 31);
const SPAN_MS = 2 * DAY_MS;

const maybe = (...values) => fc.constantFrom(undefined, ...values);
const instant = fc.oneof(
  fc.integer({ min: START, max: START + SPAN_MS }),
  fc.tuple(fc.nat(191), fc.constantFrom(-1, 0)).map(([quarter, ms]) => START + quarter * 900_000 + ms),
);
const attempt = fc.record({
  provider: maybe("acme", "zeta"),
  model: maybe("small", "large", "tab\tand\nline"),
  settlement: fc.constantFrom("ok", "failed", "unknown", "cancelled"),
  status: maybe(429, 500),
  latency_ms: fc.oneof(maybe(0, 0.25), fc.integer({ min: 1, max: 90_000 })),
  first_token_ms: maybe(0, 700),
  started_at: maybe(undefined, START, START + 1900, START + 1901),
  delay_ms: maybe(0, 0.1, 0.2, 1500.0005),
  retry_after_ms: maybe(undefined, 0, 0.2, 2000),
  usage: maybe({ input_tokens: 1234, output_tokens: 7 }, { input_tokens: 0, cache_read_input_tokens: 99 }),
  cost_usd: maybe(undefined, undefined, "0", "999999.999999999999"),
  reserved_usd: maybe("0.1"),
});
const aReceipt = fc.record({
  started_at: instant,
  session_id: fc.constantFrom("a", "b"),
  purpose: maybe("plan", "execute"),
  runtime: maybe("agent"),
  prefix_digest: maybe("p", '{"q",\\ NULL}'),
  tags: fc.constantFrom({}, { env: "prod" }, { env: "" }, { env: "dev", constructor: "x" }),
  attempts: fc.array(attempt, { maxLength: 3 }),
});
// A late header changes the leg of every dispatch in the session, and a late retry line moves a start.
const aLine = fc.tuple(fc.nat(4), instant).map(([kind, timestamp]) => {
  const turn = { timestamp, turn: timestamp % 3 };
  if (kind === 0) return murmurLine("session_start", "", 0, { timestamp, model: "large" });
  if (kind < 3) return murmurLine("inference_retry", "", 0, { ...turn, attempt: kind, status: 500, delay_ms: 900_000 });
  return murmurLine("inference", "", 0, { ...turn, attempts: 2, input_tokens: 50, output_tokens: 5 });
});

const step = fc.oneof(
  { weight: 6, arbitrary: fc.record({ send: fc.array(fc.nat(), { minLength: 1, maxLength: 25 }) }) },
  { weight: 3, arbitrary: fc.constant({ fold: true }) },
  { weight: 3, arbitrary: fc.constant({ fold: true, summarise: true }) },
  fc.record({ price: fc.record({ model: fc.constantFrom("small", "large"), input: fc.constantFrom("0.000001", 3) }) }),
  fc.constantFrom({ unprice: true }, { rebuild: true }),
  fc.record({ deleteSession: fc.constantFrom("a", "ses_1") }),
  fc.record({ expireBefore: fc.integer({ min: START, max: START + DAY_MS }) }),
);

const QUESTIONS = [
  [{}, []],
  [{}, ["provider", "model"]],
  [{ provider: "acme" }, []],
  [{ model: ["small", ""], purpose: "plan" }, ["provider"]],
  [{ purpose: ["", "execute"] }, ["purpose"]],
  [{ outcome: "failed", attempts: ["02", "3"] }, ["stop", "runtime"]],
  [{ status: ["429", "500"] }, ["billing"]],
  [{}, ["reason", "settlement"]],
  [{}, ["wait", "retried"]],
  [{ wait: ["too_soon", "moved_on"] }, ["status"]],
  [{}, ["domain"]],
  [{ rescued: "true" }, ["attempts"]],
  [{}, ["tag.env"]],
  [{ "tag.constructor": "" }, []],
];
const question = fc.tuple(fc.constantFrom(...QUESTIONS), fc.option(instant), fc.option(instant));

it("leaves a reply of over 100,000 rows to the rows, which refuse it", () => {
  const groups = new Groups(WHOLE, new Map(), []);
  const add = (period) => groups.addStored(period, '["attempts",[],[[]]]\t[0,1,8,1]\n["dispatches",[],[[]]]\t[0,1]');
  add(0);
  expect(groups.totals()).toMatchObject([{ key: [0], totals: { dispatches: 1, attempts: 1 } }]);
  for (let period = 1; period <= 100_000; period += 1) add(period);
  expect(groups.totals() === null).toBe(true);
});

onEachDatabase((api, kind) => {
  const projectId = () => projectIdOf(api.db, api.project);
  const foldAll = async () => fold(api.db, await projectId());
  const stored = async (table) => api.sql`select * from ${api.sql(table)} where project_id = ${await projectId()}`;

  async function expire(beforeMs) {
    await api.ok("PATCH", `projects/${api.project}`, { retention_days: 1 });
    await applyRetention(api.db, new AbortController().signal, beforeMs + DAY_MS);
    await api.ok("PATCH", `projects/${api.project}`, { retention_days: null });
  }

  async function perform(step, records) {
    if (step.send) await api.ingest(step.send.map((pick) => records[pick % records.length]));
    if (step.fold) await foldAll();
    if (step.summarise) await summarise(api.db, await projectId(), 0);
    if (step.price) await api.post("prices", { ...step.price, output: 15 });
    if (step.unprice) for (const { id } of (await api.get("prices")).rows) await api.call("DELETE", `prices/${id}`);
    if (step.rebuild) await api.post("rebuild");
    if (step.deleteSession) await api.call("DELETE", `sessions/${step.deleteSession}`);
    if (step.expireBefore) await expire(step.expireBefore);
  }

  it("equals the rows after any mix of late lines, re-sends, repricing, deletion and concurrent writers", async () => {
    const round = fc.tuple(
      fc.array(step, { minLength: 1, maxLength: 4 }),
      fc.array(question, { minLength: 3, maxLength: 3 }),
    );
    const pool = fc.array(fc.oneof(aReceipt, aLine), { minLength: 50, maxLength: 50 });
    let answered = 0;
    const property = fc.asyncProperty(pool, fc.array(round, { minLength: 6, maxLength: 6 }), async (made, rounds) => {
      api.project = api.inNewProject().project;
      const records = made.map((record, n) => ({ ...record, ["event_id" in record ? "event_id" : "id"]: `${n}` }));
      await api.ingest(records.slice(0, 10));
      for (const [steps, questions] of rounds) {
        await Promise.all(steps.map((each) => perform(each, records)));
        for (const [[filter, by], one, other] of questions) {
          const [from, to] = one > other && other !== null ? [other, one] : [one, other];
          answered += Number(await expectAgreement(api, { ...filter, from: `${from ?? ""}`, to: `${to ?? ""}` }, by));
        }
        await expectSummariesAgree(api, { from: questions[0][1] ?? "" }, answered);
      }
      await perform({ fold: true, summarise: true });
      for (const [filter, by] of QUESTIONS) await expectAgreement(api, filter, by);
      await expectSummariesAgree(api, { from: START + HOUR_MS + 1, to: START + SPAN_MS - 1 });

      for (const session of ["a", "b", "ses_1"]) await perform({ deleteSession: session });
      await perform({ fold: true, summarise: true });
      for (const table of ["rollups", "rollup_changes", "summaries", "stale_quarters"])
        expect(await stored(table)).toEqual([]);
    });
    const numRuns = Number(process.env.ROLLUP_RUNS ?? (kind === "embedded" ? 2 : 5));
    await fc.assert(property, { seed: 1, numRuns, endOnFailure: true });
    expect(answered).toBeGreaterThan(numRuns * 12);
  }, 3_600_000);

  it("serves the routes in any time zone, by itself, once a range holds many dispatches", async () => {
    const many = fc.sample(aReceipt, { seed: 2, numRuns: FEW_DISPATCHES + 500 });
    await api.ingest(many.map((record, n) => ({ ...record, id: `${n}` })));
    const stop = startFolding({ primary: api.db });
    await expect
      .poll(async () => [...(await stored("rollup_changes")), ...(await stored("stale_quarters"))], { timeout: 40_000 })
      .toHaveLength(0)
      .finally(stop);

    const range = `from=${START + HOUR_MS + 60_000}&to=${START + SPAN_MS - 7}`;
    const zones = ["America/Havana", "America/New_York", "Asia/Kathmandu"];
    const series = [
      ...zones.flatMap((tz) => [`day&tz=${tz}`, `hour&tz=${tz}&fill=true`]),
      "15m&purpose=plan",
      "day&by=leg",
      "week&tz=America/Havana",
      "month&tz=America/Havana&fill=true",
    ];
    const paths = ["breakdown?by=leg", ...series.map((options) => `series?bucket=${options}`)].map(
      (path) => `${path}&${range}`,
    );
    const answers = (query) => Promise.all([...paths, "domains?", "tags?"].map((path) => api.get(`${path}&${query}`)));
    const [rolled, fromRows] = [await answers(""), await answers("from_rows=true")];
    for (const [index, path] of paths.entries()) expectSameFigures(rolled[index].rows, fromRows[index].rows, path);
    expect(rolled.slice(-2)).toEqual(fromRows.slice(-2));

    // Only the rollups can still know of these.
    await api.sql`delete from attempts where project_id = ${await projectId()}`;
    expect([(await api.summary()).attempts > 2000, (await api.summary("from_rows=true")).attempts]).toEqual([true, 0]);
    expect([(await api.get("fallbacks")).rows.length > 0, (await api.get("fallbacks?from_rows=true")).rows]).toEqual([
      true,
      [],
    ]);
    await api.post("rebuild");
    expect((await api.summary()).attempts).toBe(0);
  });

  it("leaves to the rows a tag with too many values, and a sum too large to keep exact", async () => {
    const huge = Array(1000).fill({ settlement: "failed", usage: { input_tokens: 1e12 } });
    await api.ingest(
      Array.from({ length: 150 }, (_, n) => receipt(`${n}`, { session_id: "s", tags: { request: `${n}` } })),
    );
    await foldAll();
    expect([await expectAgreement(api, {}, ["tag.request"]), await expectAgreement(api, {}, [])]).toEqual([
      false,
      true,
    ]);
    await api.ok("DELETE", "sessions/s");
    await foldAll();
    expect(await stored("rollups")).toHaveLength(0);

    await api.ingest(Array.from({ length: 10 }, (_, n) => receipt(`${n}`, { attempts: huge })));
    expect(await expectAgreement(api, {}, [])).toBe(false);
    await foldAll();
    expect(await expectAgreement(api, {}, [])).toBe(false);
  });

  it("stores cells in a form that only a migration may change", async () => {
    const attempts = [
      { settlement: "unknown", cost_usd: "2.000003000004", delay_ms: 1.5, latency_ms: 1000 },
      { settlement: "failed", status: 400 },
    ];
    await api.ingest(receipt("a", { attempts }));
    await foldAll();
    const { start, cells } = (await stored("rollups")).find(({ view, span }) => view === "leg" && span === 1);
    expect([new Date(start * 900_000).toISOString(), ...cells.split("\n").sort()]).toEqual([
      "2026-08-20T09:00:00.000Z",
      '["attempts",[],[["acme","acme-4"]]]\t[3,1,8,1,30,1,31,2,32,3,33,4,34,1,35,2,36,3,37,4,28,1,29,1500,1334,1,1,1,10,1]',
      '["dispatches",[],[["acme","acme-4"]]]\t[4210,1]',
    ]);
  });
});
