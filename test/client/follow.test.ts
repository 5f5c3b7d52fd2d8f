import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, inject, it, onTestFinished, vi } from "vitest";
import { follow } from "@/lib/cli/proxy/named-policy";
import { clientOf, listen } from "./servers";

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

/** Stands in for Legwork. `answer` is the status and body for the policy. */
async function startServer(answer) {
  const server = { answer, reads: 0, receipts: [] };
  const { url, stop } = await listen(({ method }, response, body) => {
    if (method === "POST") server.receipts.push(...body.split("\n").map((line) => JSON.parse(line)));
    else server.reads += 1;
    const [status, reply] = method === "POST" ? [200, { accepted: 1, rejected: 0, errors: [] }] : server.answer;
    response.writeHead(status).end(JSON.stringify(reply));
  });
  onTestFinished(stop);
  return Object.assign(server, { url });
}

const version = (number, max_retries) => [
  200,
  { version: number, policy: { max_retries, backoff: { initial_ms: 0 } } },
];

it("picks up each version, keeps the last good one, and says in each receipt which it was", async () => {
  vi.useFakeTimers({
    toFake: ["setTimeout", "clearTimeout", "performance"],
    shouldAdvanceTime: true,
    advanceTimeDelta: 2,
  });
  const server = await startServer([503, {}]);
  const legwork = clientOf(server.url, { policy: { preset: "openai-6", max_retries: 0 } });
  const refuse = () => Promise.reject(Object.assign(new Error("overloaded"), { status: 503 }));
  const attempts = () =>
    legwork.run("checkout", { provider: "acme", model: "m" }, refuse).catch((error) => error.attempts);

  const made = [await attempts()];
  for (const answer of [version(1, 1), version(2, 3), [502, {}], version(3, "many"), [404, { detail: "Deleted." }]]) {
    const [reads, errors] = [server.reads, legwork.errors.length];
    server.answer = answer;
    await vi.advanceTimersByTimeAsync(10_000);
    await vi.waitUntil(() => server.reads > reads && (answer[1].version < 3 || legwork.errors.length > errors));
    await new Promise((resolve) => setTimeout(resolve, 100));
    made.push(await attempts());
  }
  expect(made).toEqual([1, 2, 4, 4, 4, 4]);
  await legwork.flush();
  expect(server.receipts.map(({ tags }) => tags.policy)).toEqual([
    undefined,
    "checkout@1",
    ...Array(4).fill("checkout@2"),
  ]);
  expect(legwork.errors.at(-1)).toBe(
    "Cannot read the policy checkout (404: Deleted.), and will try again. Version 2 stays in force.",
  );
});

it("starts the command on the copy that it kept when the server is away, but refuses a name that is unknown", async () => {
  vi.stubEnv("XDG_CACHE_HOME", mkdtempSync(join(inject("scratch"), "cache-")));
  const server = await startServer(version(4, 7));
  const problems = [];
  const start = (name) => follow(name, { url: server.url }, ({ message }) => problems.push(message));
  await start("checkout");

  server.answer = [502, {}];
  expect((await start("checkout")).current).toMatchObject({
    policy: { max_retries: 7 },
    tags: { policy: "checkout@4" },
  });
  expect((await start("another")).current).toBeUndefined();
  expect(problems).toEqual([expect.stringContaining("Version 4 stays"), expect.stringContaining("run without it")]);
  server.answer = [404, { detail: "No such policy." }];
  await expect(start("chekcout")).rejects.toThrow("chekcout is no file, no preset and no named policy");
});
