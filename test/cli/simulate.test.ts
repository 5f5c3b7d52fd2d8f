import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { runTraffic } from "@/lib/analysis/synthetic/run";
import { simulateCommand } from "@/lib/cli/simulate";
import { SCENARIOS, worldOf } from "../analysis/synthetic/scenarios";
import { arrivals, bucket, limitedReceipts } from "../support/limited";
import { spawnLegwork } from "../support/product";
import { freePort, remove, scratchDir } from "../support/scratch";
import { startOnPostgres } from "../support/shared-postgres";

const failed = { settlement: "failed", status: 503, latency_ms: 100, delay_ms: 1000 };
const ok = { settlement: "ok", latency_ms: 900, usage: { input_tokens: 1_000_000, output_tokens: 0 }, cost_usd: 2 };
const receipt = (second, env, attempts) => ({
  id: `d-${second}`,
  started_at: `2026-06-01T09:00:${second}Z`,
  provider: "acme",
  model: "one",
  tags: { env },
  policy: { preset: "roder" },
  attempts,
});
const SMALL = [
  receipt(10, "prod", [ok]),
  receipt(20, "prod", [failed, ok]),
  receipt(30, "test", [failed, { ...failed, delay_ms: 2000 }, ok]),
  receipt(40, "dev", [ok]),
];

const world = worldOf(SCENARIOS["fixed-outages"], { seed: 1, dispatches: 1500 });
const hasty = runTraffic(world, { max_retries: 1 });

let product;
let folder;

/** Starting the command is slow, so only a test that gives it stdin or an environment gets a process. */
async function simulate(args, { env, stdin } = {}) {
  if (!env && !stdin) return simulateHere(args);
  const run = spawnLegwork(["simulate", ...args], { LEGWORK_URL: product.url, ...env });
  run.child.stdin.end(stdin);
  return { code: await run.exited, ...run.printed };
}

async function simulateHere(args) {
  const printed = { stdout: "", stderr: "" };
  const printTo = (stream) => (line) => {
    printed[stream] += `${line}\n`;
  };
  const exited = new Error("process.exit was called");
  vi.stubEnv("LEGWORK_URL", product.url).stubEnv("LEGWORK_KEY", undefined);
  vi.spyOn(console, "log").mockImplementation(printTo("stdout"));
  vi.spyOn(console, "error").mockImplementation(printTo("stderr"));
  vi.spyOn(process, "exit").mockImplementation((code) => {
    process.exitCode = code;
    throw exited;
  });
  const command = simulateCommand().configureOutput({ writeErr: (text) => console.error(text.trimEnd()) });
  try {
    await command.parseAsync(args, { from: "user" }).catch((error) => expect(error).toBe(exited));
    return { code: process.exitCode ?? 0, ...printed };
  } finally {
    process.exitCode = undefined;
    vi.restoreAllMocks();
    vi.unstubAllEnvs();
  }
}

async function replyTo(args, options) {
  const { code, stdout, stderr } = await simulate([...args, "--json"], options);
  // A slow machine prints progress too.
  expect({ code, stderr: stderr.replaceAll(/.*…\n/g, "") }).toEqual({ code: 0, stderr: "" });
  return JSON.parse(stdout);
}

beforeAll(async () => {
  product = await startOnPostgres();
  folder = scratchDir();
  for (const [project, receipts] of Object.entries({
    default: SMALL,
    outages: hasty.receipts,
    limited: limitedReceipts(bucket(120, 10), arrivals(), {}),
  })) {
    await fetch(`${product.url}/api/v1/ingest?project=${project}`, { method: "POST", body: JSON.stringify(receipts) });
  }
});

afterAll(async () => {
  remove(folder);
  await product?.stop();
});

describe("legwork simulate", () => {
  it("lays its flags over the recorded policy, and prints recorded against simulated", async () => {
    const { code, stdout } = await simulate(["--max-retries", "1"]);
    expect(code).toBe(0);
    expect(stdout).toContain("4 dispatches under the recorded policy, with max_retries = 1");
    expect(stdout).toMatch(/^Failed +0 +1 +1$/m);
    expect(stdout).toMatch(/^Attempts +7 +6 +-14\.3% +6$/m);
    expect(stdout).toMatch(/^Waiting +4\.0 s +2\.0 s +-50% /m);
    expect(stdout).toMatch(/^Known spend +\$8\.00 +\$6\.00 +-25% /m);
    expect(stdout).toMatch(/^Stop: max_retries +0 +1$/m);
  });

  it("reproduces the record when given no policy", async () => {
    const { recorded, simulated } = await replyTo(["--project", "outages"]);
    expect(recorded).toMatchObject({ failed: hasty.truth.failed, attempts: hasty.truth.attempts });
    expect(simulated).toMatchObject({ failed: hasty.truth.failed, attempts: hasty.truth.attempts });
  });

  it("takes a policy as JSON, from a file in UTF-8 or UTF-16, or from stdin", async () => {
    const json = '{"preset": "xeno", "max_retries": 1}';
    const files = ["utf8", "utf16le"].map((encoding) => {
      writeFileSync(join(folder, encoding), `\uFEFF${json}`, encoding);
      return join(folder, encoding);
    });
    for (const source of [json, ...files, "-"]) {
      const { policy } = await replyTo(["--policy", source], source === "-" ? { stdin: json } : {});
      expect(policy).toMatchObject({ preset: "xeno", max_retries: 1 });
    }
  });

  it("sets any key of a policy by a flag", async () => {
    const flags = "--preset vakyartha --initial-ms 50 --max-ms none --retry-after longer --set backoff.jitter=[0,1]";
    const more = "--set breaker=none --fallback openrouter/openai/gpt-5 --fallback acme/two";
    expect((await replyTo(`${flags} ${more}`.split(" "))).policy).toMatchObject({
      max_retries: 3,
      backoff: { initial_ms: 50, factor: 2, max_ms: null, jitter: [0, 1] },
      retry_after: { mode: "longer" },
      breaker: null,
      ladder: [
        { provider: "openrouter", model: "openai/gpt-5" },
        { provider: "acme", model: "two" },
      ],
    });
    expect((await replyTo(["--no-fallback"])).policy.ladder).toEqual([]);
  });

  it.each([
    ["--tag env=prod --tag env=dev", 3],
    ["--status 503", 2],
    ["--from 2026-06-01T09:00:20Z --to 2026-06-01T09:00:30Z", 1],
    ["--last 99999d", 4],
    ["--last 1m", 0],
  ])("narrows the dispatches by %s", async (flags, dispatches) => {
    expect(await replyTo(["--preset", "roder", ...flags.split(" ")])).toMatchObject({ dispatches });
  });

  it("starts from the inferred policy where none is declared, and prints the rate limits", async () => {
    const { stdout } = await simulate(["--project", "limited"]);
    expect(stdout).toContain('600 dispatches under the policy inferred from their retries, {"preset":"openai-6"}');
    expect(stdout).toMatch(
      /^Rate limit of openai\/gpt-5: 1[12]\d requests a minute.* \(inferred from the refusals\)\.$/m,
    );
  });

  it("takes a pace and a stated limit, and says what a runtime cannot express", async () => {
    const flags = "--project limited --rate-limit openai/gpt-5=200rpm,burst=5 --pace-rpm 190 --for openai-python";
    const { stdout } = await simulate(flags.split(" "));
    expect(stdout).toContain(
      "Rate limit of openai/gpt-5: 200 requests a minute, in bursts of up to 5 (stated by you).",
    );
    expect(stdout).toMatch(/^Failed +\d+ +0 /m);
    expect(stdout).toContain("OpenAI(max_retries=2)\n\nIt cannot express retry_after.max_ms, retry_after.zero, pace,");
  });

  it("says so when nothing matches", async () => {
    expect(await simulate(["--project", "absent"])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("No dispatch"),
    });
  });
});

describe("legwork simulate --search", () => {
  const search = ["--project", "outages", "--search"];

  it("finds a policy that really does halve the failures within the limits", async () => {
    const { best, limits } = await replyTo([
      ...search,
      "--max-p95-ms",
      "30000",
      "--max-p99-ms",
      "none",
      "--max-spend-increase",
      "20%",
    ]);
    expect(limits).toEqual({ p95_ms: 30_000, p99_ms: null, spend_increase: 0.2 });
    const { truth } = runTraffic(world, best.policy);
    expect(truth.failed).toBeLessThan(hasty.truth.failed / 2);
    expect(truth.duration_ms.p95).toBeLessThan(33_000);
  });

  it("marks the best, and prints it as the runtime's own configuration", async () => {
    const { code, stdout } = await simulate([...search, "--for", "murmur"]);
    expect(code).toBe(0);
    expect(stdout.match(/ best$/gm)).toHaveLength(1);
    expect(stdout).toContain("initial_delay_ms:");
    expect(stdout).toContain("; p99 at most ");
  });

  it("exits with 3 when no policy is within the limits", async () => {
    const { code, stdout } = await simulate([...search, "--for", "murmur", "--max-p95-ms", "1"]);
    expect([code, stdout]).toEqual([3, expect.stringContaining("No policy that was tried is within the limits.")]);
  });
});

describe("a mistake", () => {
  it.each([
    ["--max-retries many", 'max_retries: expected a whole number of at least 0, got "many"'],
    ["--set backoff.speed=2", "backoff.speed: unknown key"],
    ["--set __proto__.x=1", "__proto__: unknown key"],
    ["--policy {max_retries:1}", "The policy is not JSON"],
    ["--policy no-such-file.json", "Cannot read the policy file"],
    ["--preset nobody", "Allowed choices are murmur"],
    ["--fallback gpt-5", "Expected PROVIDER/MODEL"],
    ["--rate-limit openai/gpt-5=600", "Expected openai/gpt-5=600rpm"],
    ["--pace-rpm 0", "pace.requests_per_minute: expected"],
    ["--from yesterday", "from"],
    ["--last 1h --to 2026-01-01T00:00:00Z", "cannot be used with"],
    ["--search --max-retries 3", "cannot be used with"],
    ["--search --max-spend-increase 0.02", "such as 2%"],
    ["--max-p95-ms 100", "--max-p95-ms needs --search"],
    ["--url localhost:4318", "--url must be like"],
    ["--retries 3", "unknown option"],
  ])("such as %s exits with 2 and is named", async (flags, words) => {
    expect(await simulate(flags.split(" "))).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(words) });
  });
});

describe("a server", () => {
  async function answering(status, body, onTestFinished) {
    const requests = [];
    const server = createServer((request, response) => {
      requests.push(request);
      response.writeHead(status).end(body);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close());
    return { url: `http://127.0.0.1:${server.address().port}`, requests };
  }

  it("that is not running exits with 1", async () => {
    const url = `http://127.0.0.1:${await freePort()}`;
    const stderr = expect.stringContaining(`No server answered at ${url} (ECONNREFUSED)`);
    expect(await simulate(["--url", url])).toEqual({ code: 1, stdout: "", stderr });
  });

  it("that is not Legwork exits with 1", async ({ onTestFinished }) => {
    const { url } = await answering(200, "<html>", onTestFinished);
    expect(await simulate(["--url", url])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("not as Legwork"),
    });
  });

  it("is sent the key under its own path, and its refusal is printed as plain text", async ({ onTestFinished }) => {
    const { url, requests } = await answering(401, JSON.stringify({ detail: "Wrong key\u001b[2J." }), onTestFinished);
    const result = await simulate(["--url", `${url}/legwork/`, "--project", "a&b"], { env: { LEGWORK_KEY: "k-1" } });
    expect(result).toMatchObject({ code: 1, stderr: "error: Wrong key\uFFFD[2J.\n" });
    expect(requests).toMatchObject([
      { url: "/legwork/api/v1/simulate?project=a%26b", headers: { authorization: "Bearer k-1" } },
    ]);
  });
});
