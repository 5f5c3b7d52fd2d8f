import type { Tags } from "@/lib/ledger/dispatch";
import type { Usd } from "@/lib/ledger/money";
import type {
  Basis,
  Billing,
  Domain,
  Fault,
  Leg,
  Outcome,
  Reason,
  Settlement,
  Stop,
  TimeBasis,
} from "@/lib/ledger/words";
import type { CostLine } from "@/lib/pricing/cost";
import type { AppliedRate } from "@/lib/pricing/price";
import type { PolicyInput } from "@/lib/retry";

export interface UsageReply {
  input_tokens: number | null;
  cache_read_input_tokens: number | null;
  cache_creation_input_tokens: number | null;
  cache_creation_1h_input_tokens: number | null;
  output_tokens: number | null;
  reasoning_tokens: number | null;
}

export interface AttemptReply {
  ordinal: number;
  reason: Reason;
  provider: string | null;
  /** As it was spelled in the record. */
  model: string | null;
  /** The provider and the undated model. */
  leg: Leg;
  leg_basis: Basis;
  settlement: Settlement;
  domain: Domain | null;
  fault: Fault | null;
  status: number | null;
  transient: boolean | null;
  error: string | null;
  started_at: string;
  time_basis: TimeBasis;
  latency_ms: number | null;
  latency_basis: Basis | null;
  /** The wait that followed this attempt. */
  delay_ms: number | null;
  retry_after_ms: number | null;
  usage: UsageReply | null;
  billing: Billing;
  /** Known spend: the priced part where the attempt is `unpriced`, "0" where it is `released`. */
  cost_usd: Usd | null;
  /** `reported` where the runtime measured the cost itself. */
  cost_basis: "reported" | "rates" | null;
  estimated_usd: Usd | null;
  estimate_basis: "reservation" | "runtime" | "sibling" | null;
  rate: AppliedRate | null;
  /** Tokens times rate: of the usage, or of the estimate where the attempt is `unreported`. */
  cost_lines: CostLine[];
}

export interface DispatchReply {
  id: string;
  session_id: string | null;
  runtime: string | null;
  purpose: string | null;
  tags: Tags;
  started_at: string;
  time_basis: TimeBasis;
  outcome: Outcome;
  rescued: boolean;
  winning_attempt: number | null;
  stop: Stop | null;
  stop_basis: Basis | null;
  policy: PolicyInput | null;
  deadline_at: string | null;
  prefix_digest: string | null;
  prefix_tokens: number | null;
  /** Its source cannot show every retry, so `attempts` may be fewer than were made. */
  retries_hidden: boolean;
  /** Null unless the whole span is known. */
  duration_ms: number | null;
  /** A lower bound where `unrecorded_latencies` is above 0. */
  working_ms: number | null;
  /** A lower bound where `unrecorded_waits` is above 0. */
  waiting_ms: number | null;
  unrecorded_latencies: number;
  unrecorded_waits: number;
  /** A lower bound where an attempt is `unpriced` or `unreported`. */
  known_usd: Usd | null;
  estimated_usd: Usd | null;
  attempts: AttemptReply[];
}

export interface DispatchPage {
  rows: DispatchReply[];
  next_cursor: string | null;
}

/** The orders of `GET /dispatches`. Where the value to sort by is unknown, a dispatch comes last. */
export const DISPATCH_ORDERS = ["newest", "oldest", "slowest", "costliest", "most_attempts", "most_waiting"] as const;
export type DispatchOrder = (typeof DISPATCH_ORDERS)[number];
