import type { ServerResponse } from "node:http";
import type { Attempt } from "@/lib/client/record/dispatch";
import { isFailure } from "@/lib/client/record/ending";
import { isSuccess } from "@/lib/client/record/listen";
import { StreamedReply } from "@/lib/client/record/reply";
import { isBadRequest, retryWindowMs } from "@/lib/client/record/scope";
import { Run } from "@/lib/client/run/run";
import type { Runtime } from "@/lib/client/runtime";
import { StoppedError } from "@/lib/client/stopped-error";
import { after } from "@/lib/client/timers";
import type { RunLeg } from "@/lib/client/types";
import type { Leg, PolicyInput, Stop } from "@/lib/core/retry";
import { type Call, movedTo } from "./call";
import { type Answer, answer, Exchange, problem, unreachable } from "./exchange";
import type { Upstream } from "./upstream";

/** For a call that stopped with no reply to show. No SDK retries a 402. */
const STOP_STATUSES: Partial<Record<Stop, number>> = { deadline: 504, spend_ceiling: 402 };

export interface InForce {
  policy: PolicyInput;
  /** They say which version of a named policy it is. */
  tags?: Record<string, string>;
}

interface Failed {
  answer: Answer;
  repeats: number;
  cancelTimer(): void;
}

/** Answers calls under a policy. The client's runner makes every decision; this makes the requests. */
export class Policed {
  /** The calls that the policy has lately given up on, by digest. */
  private readonly failed = new Map<string, Failed>();

  /** The policy whose ladder was last looked over. */
  private checked: PolicyInput | undefined;

  constructor(
    private readonly upstreams: readonly Upstream[],
    private readonly runtime: Runtime,
  ) {}

  /** Warns, once for each policy, of fallbacks that no call can reach. */
  check(policy: PolicyInput): void {
    if (policy === this.checked) return;
    this.checked = policy;
    const names = this.upstreams.flatMap(({ name, provider }) => [name, provider]);
    const strays = policy.ladder?.flatMap(({ provider }) => (provider && !names.includes(provider) ? provider : []));
    if (strays?.length) this.runtime.report(`No call can fall back to ${strays.join(" or ")}: it is no upstream.`);
  }

  async serve(call: Call, model: string, inForce: InForce, response: ServerResponse, signal: AbortSignal) {
    this.check(inForce.policy);
    const digest = call.request.digest + model;
    const earlier = this.failed.get(digest);
    // The caller's own retry gets the same answer, so that it does not multiply the policy's.
    if (earlier && (call.request.retryCount || earlier.repeats < call.unnumberedRetries)) {
      this.remember(digest, { ...earlier, repeats: earlier.repeats + 1 });
      return answer(response, earlier.answer);
    }

    const tried: Tried[] = [];
    const policy = { ...inForce.policy, ...this.ladderFor(call, inForce.policy) };
    const labels = { ...call.labels, tags: { ...call.labels.tags, ...inForce.tags } };
    const run = new Run(this.runtime, policy, { ...labels, provider: call.upstream.provider, model, signal });
    try {
      const reply = await run.perform((leg) => this.attempt(call, leg, tried));
      if (reply instanceof Exchange) reply.relay(response);
      else answer(response, reply);
    } catch (error) {
      if (!(error instanceof StoppedError) && !signal.aborted) throw error;
      // A caller that timed out on a first attempt may try again, since the policy has not.
      if (signal.aborted && !tried.some(({ attempt }) => isFailure(attempt.ending))) return;
      const last = lastAnswer(tried.at(-1), error instanceof StoppedError ? error.stop : "deadline");
      const final = { ...last, headers: { ...last.headers, "x-should-retry": "false" } };
      const mayBeRetried = call.request.isFromAgent || !(isSuccess(last.status) || isBadRequest(last.status));
      if (mayBeRetried) this.remember(digest, { answer: final, repeats: 0 });
      answer(response, final);
    }
  }

  /** Nothing goes to the caller from here, so whatever fails can still be retried. */
  private async attempt(first: Call, leg: RunLeg, tried: Tried[]): Promise<Exchange | Answer> {
    const call = movedTo(first, this.upstreamOf(leg, first) ?? first.upstream, leg.model);
    const recording = this.runtime.current().record({ ...call.request, retryCount: undefined });
    const entry: Tried = { attempt: recording.attempt, upstream: call.upstream.name };
    tried.push(entry);
    const exchange = await Exchange.open(call, { ...recording, signal: leg.signal });
    const isStream = exchange.isEventStream || (isSuccess(exchange.status) && call.request.streamed);
    if (isStream && (await opensWell(exchange, call))) return exchange;
    entry.answer = await exchange.whole();
    return entry.answer;
  }

  /** The legs that this call can reach. Vectors of two models cannot be mixed, so only text falls back. */
  private ladderFor(call: Call, { ladder }: PolicyInput): Pick<PolicyInput, "ladder"> {
    if (!ladder) return {};
    if (call.request.api === "embeddings" || call.request.api === "images") return { ladder: [] };
    const reachable = (leg: Leg) => {
      const upstream = this.upstreamOf(leg, call);
      return upstream ? [{ provider: upstream.provider, model: leg.model }] : [];
    };
    return { ladder: ladder.flatMap(reachable) };
  }

  private upstreamOf({ provider }: Leg, { upstream, request }: Call): Upstream | undefined {
    const isNamed = (one: Upstream) => provider === one.provider || provider === one.name;
    if (!provider || isNamed(upstream)) return upstream;
    return this.upstreams.find((other) => isNamed(other) && other.takesFallback(request.api));
  }

  private remember(digest: string, failed: Omit<Failed, "cancelTimer">): void {
    this.failed.get(digest)?.cancelTimer();
    const forget = () => this.failed.delete(digest);
    const cancelTimer = after(retryWindowMs(failed.repeats, undefined), forget, { keepsAlive: false });
    this.failed.set(digest, { ...failed, cancelTimer });
  }
}

interface Tried {
  attempt: Attempt;
  upstream: string;
  answer?: Answer;
}

/** False for a stream that is empty, or whose first event is an error. */
async function opensWell(exchange: Exchange, { request }: Call): Promise<boolean> {
  const endOfEvent = /\n\r?\n/;
  const start = await exchange.peek((text) => !exchange.isEventStream || endOfEvent.test(text));
  const probe = new StreamedReply(request.api);
  probe.feed(`${start.split(endOfEvent)[0]}\n\n`);
  return start !== "" && !isFailure(probe.ending);
}

/** What the caller gets when the policy gives up: the provider's last reply, if that came whole. */
function lastAnswer(last: Tried | undefined, stop: Stop): Answer {
  const ending = last?.attempt.ending;
  const cameWhole = ending?.settlement === "failed" || ending?.fault === "stream" || ending?.fault === "empty_body";
  if (last?.answer && cameWhole) return last.answer;
  if (!last || stop === "deadline")
    return problem(STOP_STATUSES[stop] ?? 503, stop, `the policy stopped the call (${stop})`);
  return { ...unreachable(last.upstream, ending?.error), status: ending?.fault === "timeout" ? 504 : 502 };
}
