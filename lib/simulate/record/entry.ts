import Big from "big.js";
import type { Attempt, Dispatch } from "@/lib/ledger/dispatch";
import { type Cost, knownUsdOf } from "@/lib/pricing/cost";
import type { Answer } from "./types";

export type Charge = Pick<Answer, "cost" | "costIsWhole">;

type Unused = "ordinal" | "legBasis" | "latencyBasis" | "estimate" | "reportedUsd" | "reservedUsd";
export type AttemptEntry = Omit<Attempt, Unused> & Charge;

/** The part of a ledger's dispatch that a simulation reads. */
export interface Entry extends Omit<Dispatch, "tags" | "prefixDigest" | "prefixTokens" | "attempts"> {
  attempts: AttemptEntry[];
}

export function chargeOf(cost: Cost): Charge {
  const known = knownUsdOf(cost);
  return {
    cost: known === null ? null : new Big(known).times(1e12).toNumber(),
    costIsWhole: cost.billing === "priced" || cost.billing === "released",
  };
}
