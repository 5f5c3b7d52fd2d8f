import type { PolicyInput } from "@/lib/core/retry/public";

/** The type that TypeScript gives the same value when it comes from a JSON file or a plain `const`. */
type Widened<Value> = Value extends string
  ? string
  : Value extends readonly (infer Item)[]
    ? readonly Widened<Item>[]
    : Value extends object
      ? { [Key in keyof Value]: Widened<Value[Key]> }
      : Value;

/** A policy as the simulator prints it. Its values are checked when it is used. */
export type PolicyJson = Widened<PolicyInput>;

/** What a dispatch is filed under. A scope inherits these from the scope around it, and from the client. */
export interface Labels {
  session?: string;
  runtime?: string;
  purpose?: string;
  tags?: Record<string, string | number | boolean>;
}

export interface DispatchOptions extends Labels {
  /** The policy that the SDK retries by, such as `{ preset: "openai-6" }`. With it, Legwork can say why a call stopped. */
  policy?: PolicyJson;
}

export interface LegworkOptions extends DispatchOptions {
  /** Default: `LEGWORK_URL`, else http://127.0.0.1:4318. */
  url?: string;
  /** A key with the scope `ingest`, where the server asks for one. Default: `LEGWORK_KEY`. */
  key?: string;
  /** A key fixes the project, so this is for a server that asks for none. */
  project?: string;
  /** Makes the requests to providers. Default: the global `fetch`. */
  fetch?: typeof fetch;
  /** Names the provider behind a gateway's address. Undefined leaves it to the host's name. */
  provider?: (url: URL) => string | undefined;
  /** How many records may wait to be sent. Default: 10,000. */
  maxQueue?: number;
  /** Receives the client's own errors, which are never thrown. Default: `console.warn`. */
  onError?: (error: Error) => void;
}

export interface RunOptions extends Labels {
  /** The first leg. */
  provider: string;
  model: string;
  /** The legs to fall back to, where the policy has no `ladder`. */
  fallbacks?: readonly { provider: string; model: string }[];
  signal?: AbortSignal;
  /** What the session has spent, for `session_ceiling_usd`. Left out, the server is asked. */
  spentUsd?: number;
}

/** Where one attempt must go. `signal` aborts when the attempt is cancelled, timed out or given up. */
export interface RunLeg {
  provider: string;
  model: string;
  signal: AbortSignal;
}

export interface EventFields extends Omit<Labels, "purpose"> {
  message?: string;
  /** For `limit`: a `LimitHit` of `legwork/retry` has these four. */
  kind?: string;
  current?: number;
  limit?: number;
  decision?: string;
  /** For `channel_ended`. `redialMs` is null where the ending is final. */
  party?: string;
  step?: string;
  redialMs?: number | null;
  /** For `spend_ceiling`. */
  ceiling?: number;
  used?: number;
  requested?: number;
  unit?: "usd" | "tokens";
}

/** Counts of receipts and events since the client was made. */
export interface Stats {
  /** The server has them. */
  sent: number;
  /** Waiting to be sent. */
  pending: number;
  /** The server would not take them. */
  refused: number;
  /** The queue was full. */
  dropped: number;
}

export interface Legwork {
  /** Hand this to an SDK. It records model calls, and passes every other request on untouched. */
  fetch: typeof fetch;
  /** Groups the retries and fallbacks of one call into one dispatch. Returns or throws what `call` does. */
  dispatch<Result>(options: DispatchOptions, call: () => Result): Promise<Awaited<Result>>;
  /**
   * Calls `call` once for each attempt that the policy allows. Throws a `StoppedError` when the policy gives up, and
   * the signal's reason on a cancel. Given a name, it follows that policy on the server.
   */
  run<Result>(
    policy: PolicyJson | string,
    options: RunOptions,
    call: (leg: RunLeg) => Result,
  ): Promise<Awaited<Result>>;
  /** Reports something that is no attempt: `limit`, `channel_ended`, `spend_ceiling`, or a name of your own. */
  event(name: string, fields?: EventFields): void;
  /** Sends the receipts of all calls that have ended. It never rejects, and gives up after `timeoutMs` (10 s). */
  flush(options?: { timeoutMs?: number }): Promise<Stats>;
  stats(): Stats;
}
