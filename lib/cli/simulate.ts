import { type Command, InvalidArgumentError, Option, type OptionValues } from "commander";
import { LegworkError } from "@/lib/base/errors";
import { writtenOut } from "@/lib/contract/configuration";
import type { FilterInput } from "@/lib/contract/filter";
import { NO_RETRIES, SEARCH_RUNTIMES } from "@/lib/contract/names";
import type { SearchReply } from "@/lib/contract/schemas/search";
import type { GivenLimit, SimulateReply } from "@/lib/contract/schemas/simulate";
import { type Leg, type PolicyInput, PRESET_NAMES, parsePolicyInput } from "@/lib/core/retry";
import { appending, command, EXIT, fail, jsonOption, pair, printReply, wholeNumber } from "./command";
import { FILTER_HEADING, filterOf, filterOptions } from "./filter";
import { readPolicy } from "./policy";
import { awaitSimulation } from "./progress";
import { requestJson, type Server, serverOptions } from "./server";
import { searchReport, simulationReport } from "./simulate-report";
import { percent } from "./text";

const EXAMPLES = `
Examples:
  legwork simulate --project demo --max-retries 5 --initial-ms 2000
  legwork simulate --last 24h --provider openai --policy policy.json --json
  legwork simulate --project demo --search --max-p95-ms 25000 --max-spend-increase 2%
  legwork simulate --rate-limit openai/gpt-5=600rpm,burst=20 --pace-rpm 570`;

export function simulateCommand(): Command {
  return command("simulate", {
    "Policy (by default the recorded one; `none` lifts a limit):": policyOptions(),
    "Search:": searchOptions(),
    [FILTER_HEADING]: filterOptions(),
    "Server:": serverOptions(),
    "Options:": [
      new Option("--for <runtime>", "print the policy for this runtime; a search varies only its settings").choices(
        SEARCH_RUNTIMES,
      ),
      new Option("--rate-limit <leg=limit>", `state a leg's limit: ${LIMIT_FORMS}`).argParser(appending(rateLimit)),
      new Option("--seed <n>", "for the random draws").argParser(wholeNumber),
      jsonOption(),
    ],
  })
    .description("predict what another retry policy would have done, or search for a better one")
    .addHelpText("after", EXAMPLES)
    .action((options: OptionValues) => (options.search ? search(options) : simulate(options)).catch(fail));
}

function searchOptions(): Option[] {
  const policyFlags = policyOptions().map((option) => option.attributeName());
  return [
    new Option("--search", "try many policies, and print the best").conflicts(policyFlags),
    new Option("--max-p95-ms <ms>", "the longest p95 duration to accept").argParser(wholeNumber),
    new Option("--max-p99-ms <ms>", "the same for p99 (default: three times the record's), or none").argParser(
      (text) => (text === "none" ? text : wholeNumber(text)),
    ),
    new Option("--max-spend-increase <percent>", "how far spend may rise, such as 2%").argParser(share),
  ];
}

async function simulate(options: OptionValues): Promise<void> {
  const stray = searchOptions().find((option) => options[option.attributeName()] !== undefined);
  if (stray) throw new LegworkError("invalid", `${stray.long} needs --search.`);

  const filter = filterOf(options, Date.now());
  const settings = settingsOf(options);
  // A mistake in a flag is reported before the server is asked for anything.
  withSettings({}, settings);

  const start = await startOf(options, filter);
  const policy = withSettings(start.policy, settings);
  const request = { filter, policy, rate_limits: options.rateLimit, seed: options.seed };
  const reply = await post<SimulateReply>(options, "/api/v1/simulate", request);
  const changes = settings.map(([key, value]) => `${key} = ${JSON.stringify(value)}`).join(", ");
  const words = changes ? `${start.words}, with ${changes}` : start.words;
  printReply(options, reply, () => simulationReport(reply, words, options.for));
}

/** The policy that the flags are laid over. Only a simulation's reply says which one was recorded. */
async function startOf(options: OptionValues, filter: FilterInput): Promise<{ policy: PolicyInput; words: string }> {
  const given = await startingPolicyOf(options);
  if (given) return { policy: given, words: options.policy ? "the given policy" : `the ${given.preset} preset` };

  const probe = { filter, policy: { max_retries: 0, ladder: [] }, seed: options.seed };
  const recorded = (await post<SimulateReply>(options, "/api/v1/simulate", probe)).recorded_policy;
  if (!recorded) return { policy: NO_RETRIES, words: "no retries (the record shows no policy and no failure)" };
  if (recorded.inferred) {
    const written = JSON.stringify(writtenOut(recorded.policy));
    return { policy: recorded.policy, words: `the policy inferred from their retries, ${written}` };
  }
  const words =
    recorded.share < 1 ? `the policy recorded for ${percent(recorded.share)} of them` : "the recorded policy";
  return { policy: recorded.policy, words };
}

async function search(options: OptionValues): Promise<void> {
  const reply = await post<SearchReply>(options, "/api/v1/simulate/search", {
    filter: filterOf(options, Date.now()),
    limits: {
      p95_ms: options.maxP95Ms,
      p99_ms: options.maxP99Ms === "none" ? null : options.maxP99Ms,
      spend_increase: options.maxSpendIncrease,
    },
    rate_limits: options.rateLimit,
    runtime: options.for,
    seed: options.seed,
  });
  printReply(options, reply, () => searchReport(reply));
  if (!reply.best) process.exitCode = EXIT.fellShort;
}

/** An interrupt closes the connection, which cancels the work on the server too. */
function post<Reply extends { dispatches: number }>(options: OptionValues, path: string, json: object) {
  return awaitSimulation(
    options as Server,
    requestJson<Reply>(options as Server, "POST", path, { json, expect: "dispatches" }),
  );
}

/** The sign is required: a bare 0.02 could mean 2% or 0.02%. */
function share(text: string): number {
  if (!/^(-?\d+(\.\d+)?%|0)$/.test(text)) throw new InvalidArgumentError("Expected a percentage, such as 2%.");
  return Number.parseFloat(text) / 100;
}

/** A dotted key of a policy, and its value. */
type Setting = [key: string, value: unknown];

const SETTING_FLAGS = [
  ["--max-retries <n>", "max_retries", "retries after the first attempt, on each leg"],
  ["--initial-ms <ms>", "backoff.initial_ms", "the first wait"],
  ["--factor <x>", "backoff.factor", "how much each wait grows"],
  ["--max-ms <ms>", "backoff.max_ms", "the longest backoff"],
  ["--retry-after <mode>", "retry_after.mode", "obey, longer or ignore"],
  ["--retry-after-max-ms <ms>", "retry_after.max_ms", "the longest requested wait to accept"],
  ["--attempt-timeout-ms <ms>", "attempt_timeout_ms", "cut an attempt off after this long"],
  ["--deadline-ms <ms>", "deadline_ms", "end a dispatch this long after it began"],
  ["--attempt-ceiling <n>", "attempt_ceiling", "the most attempts, over all legs"],
  ["--session-ceiling-usd <usd>", "session_ceiling_usd", "the most that a session may spend"],
  ["--pace-rpm <n>", "pace.requests_per_minute", "hold each leg to this many requests a minute"],
  ["--pace-tpm <n>", "pace.tokens_per_minute", "hold each leg to this many tokens a minute"],
  ["--pace-concurrent <n>", "pace.concurrent", "hold each leg to this many requests at once"],
] as const;

function policyOptions(): Option[] {
  return [
    new Option("--policy <file|json>", "start from this policy: a JSON file, JSON itself, or - for stdin"),
    new Option("--preset <name>", "start from this preset").choices(PRESET_NAMES),
    ...SETTING_FLAGS.map(([flags, , about]) => new Option(flags, about)),
    new Option("--fallback <provider/model>", "fall back to this leg; repeat for a ladder").argParser(appending(leg)),
    new Option("--no-fallback", "never fall back"),
    new Option("--set <key=value>", "any other key, such as backoff.jitter=[0,1]").argParser(appending(pair)),
  ];
}

/** The policy that `--policy` and `--preset` start from, or null if neither is given. */
async function startingPolicyOf({ policy, preset }: OptionValues): Promise<PolicyInput | null> {
  if (policy === undefined) return preset === undefined ? null : { preset };
  const given = await readPolicy(policy);
  return preset === undefined ? given : { ...given, preset };
}

/** The keys that the other flags set. */
function settingsOf(options: OptionValues): Setting[] {
  const named = SETTING_FLAGS.map(([flags, key]) => [key, options[new Option(flags).attributeName()]]);
  const written: [string, string][] = [...named.filter(([, text]) => text !== undefined), ...(options.set ?? [])];
  const settings = written.map(([key, text]): Setting => [key, settingIn(text)]);
  return options.fallback === undefined ? settings : [["ladder", options.fallback || []], ...settings];
}

/** Throws a `PolicyError` that names the key, if the result is no policy. */
function withSettings(policy: PolicyInput, settings: readonly Setting[]): PolicyInput {
  const changed = settings.reduce<unknown>((soFar, [key, value]) => withValue(soFar, key.split("."), value), policy);
  return parsePolicyInput(changed);
}

function withValue(group: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  const entries: Record<string, unknown> = typeof group === "object" ? { ...group } : {};
  return { ...entries, [key]: withValue(entries[key], rest, value) };
}

/** JSON where it is JSON, and otherwise the word itself. `none` lifts a limit. */
function settingIn(text: string): unknown {
  if (text === "none") return null;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** A model's name may hold slashes of its own. */
function leg(text: string): Leg {
  const [, provider, model] = /^([^/]+)\/(.+)$/.exec(text) ?? [];
  if (!provider || !model) throw new InvalidArgumentError("Expected PROVIDER/MODEL, such as openai/gpt-5.");
  return { provider, model };
}

const LIMIT_FORMS = "openai/gpt-5=600rpm, =90000tpm or =20concurrent; a rate may add ,burst=20";

function rateLimit(text: string): GivenLimit {
  const [, name, digits, unit, burst] = /^(.+?)=(\d+(?:\.\d+)?)(rpm|tpm|concurrent)(?:,burst=(\d+))?$/.exec(text) ?? [];
  const amount = Number(digits);
  const fits = unit === "concurrent" ? Number.isInteger(amount) && burst === undefined : true;
  if (!name || !fits || amount === 0) throw new InvalidArgumentError(`Expected ${LIMIT_FORMS}.`);
  if (unit === "concurrent") return { ...leg(name), kind: "concurrency", concurrent: amount };
  const kind = unit === "rpm" ? "requests" : "tokens";
  return { ...leg(name), kind, per_minute: amount, burst: burst === undefined ? undefined : Number(burst) };
}
