// `legwork/client`. Every name here must keep working in every later release.

import { isPolicyName, POLICY_NAME_RULE } from "@/lib/core/named-policy";
import { PolicyError } from "@/lib/core/retry/public";
import { Follower } from "./follow";
import { eventRecord, inherit } from "./labels";
import { recordingFetch } from "./record/fetch";
import { Scope } from "./record/scope";
import { Invocation } from "./run/invocation";
import { Run } from "./run/run";
import { createRuntime } from "./runtime";
import type { DispatchOptions, Legwork, LegworkOptions, PolicyJson, RunLeg, RunOptions } from "./types";

export { PolicyError } from "@/lib/core/retry/public";
export { StoppedError } from "./stopped-error";
export type * from "./types";

/** For calls under a named policy that could not be read yet. */
const SDK_DEFAULTS = { preset: "openai-6" };

/** Makes a client. One serves a whole process. */
export function createLegwork(options: LegworkOptions = {}): Legwork {
  const runtime = createRuntime(options);
  const { outbox, report, scopes, current } = runtime;
  const followers = new Map<string, Follower>();

  async function dispatch<Result>(labels: DispatchOptions, call: () => Result): Promise<Awaited<Result>> {
    const outer = current();
    // Inside a run, the run is the dispatch, so the requests must reach it and not a new scope.
    if (outer instanceof Invocation && outer.isRunning) return await call();

    const scope = new Scope(inherit(outer.labels, labels), outbox);
    try {
      const result = await scopes.run(scope, call);
      scope.returned();
      return result;
    } catch (error) {
      scope.threw(error);
      throw error;
    }
  }

  async function run<Result>(
    policy: PolicyJson | string,
    given: RunOptions,
    call: (leg: RunLeg) => Result,
  ): Promise<Awaited<Result>> {
    if (typeof policy !== "string") return await new Run(runtime, policy, given).perform(call);
    if (!isPolicyName(policy)) throw new PolicyError("", `expected a policy, or its name: ${POLICY_NAME_RULE}`);
    const follower = followers.get(policy) ?? new Follower(policy, runtime.server, report);
    followers.set(policy, follower);
    await follower.ready;
    const { policy: read = options.policy ?? SDK_DEFAULTS, tags } = follower.current ?? {};
    return await new Run(runtime, read, { ...given, tags: { ...given.tags, ...tags } }).perform(call);
  }

  return {
    fetch: recordingFetch(options, current, report),
    dispatch,
    run,
    event: (name, fields = {}) => outbox.add(() => eventRecord(name, fields, current().labels)),
    flush: ({ timeoutMs } = {}) => outbox.flush(timeoutMs),
    stats: () => outbox.stats(),
  };
}
