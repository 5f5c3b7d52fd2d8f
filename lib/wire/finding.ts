import type { Usd } from "@/lib/ledger/money";
import type { Leg } from "@/lib/ledger/words";
import type { PolicyInput } from "@/lib/retry";
import type { FilterInput } from "./filter";
import type { Rows } from "./totals";

export const FINDING_RULES = [
  "outage",
  "retry_after_ignored",
  "hopeless_retries",
  "stacked_retries",
  "no_jitter",
  "cap_too_short",
  "unpriced_model",
  "prefix_churn",
  "model_switch",
  "hidden_retries",
] as const;
export type FindingRule = (typeof FINDING_RULES)[number];

export const SEVERITIES = ["high", "medium", "low"] as const;
export type Severity = (typeof SEVERITIES)[number];

/** `at_least`: a part of the amount is not known. `estimate`: worked out from rates, and no part of known spend. */
export type AmountBasis = "exact" | "at_least" | "estimate";

/** A null amount is unknown. A key that is absent is one that the rule does not measure. */
export interface FindingCost {
  /** What the amounts are the cost of, or why they are unknown. */
  note: string;
  spend: { usd: Usd | null; basis: AmountBasis };
  time?: { ms: number | null; basis: AmountBasis };
  failed_dispatches?: number;
}

export interface OutageSpell {
  /** The start of its first failed attempt. */
  began_at: string;
  /** The end of its last failed attempt. */
  ended_at: string;
  /** False if the leg has not been seen to succeed since, so that the outage may be going on. */
  recovered: boolean;
  dispatches: number;
}

export interface Evidence {
  /** For `GET /dispatches`. It selects every dispatch of the finding, and others where no filter tells them apart. */
  filter: FilterInput;
  /** The plainest examples. */
  dispatch_ids: string[];
}

export interface Finding {
  /** Names the rule and its subject, and is unique within a reply. */
  id: string;
  rule: FindingRule;
  severity: Severity;
  sentence: string;
  fix: string;
  /** Null where it is not about one leg. */
  leg: Leg | null;
  /** How many dispatches show it. */
  dispatches: number;
  /** The starts of the first and last of them. */
  first_at: string;
  last_at: string;
  cost: FindingCost;
  evidence: Evidence;
  /** For an outage: when, the worst first. */
  spells?: OutageSpell[];
  /** The recorded policy with the fix applied, for the simulator. */
  suggested_policy?: PolicyInput;
}

/** Most important first. */
export interface FindingsReply extends Rows<Finding> {
  dispatches_read: number;
  /** The filter selects more than were read: the findings cover the newest, from `read_from` on. */
  truncated: boolean;
  /** The start of the oldest dispatch that was read. */
  read_from: string | null;
}
