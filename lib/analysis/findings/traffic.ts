import { group } from "d3-array";
import type { Attempt, Dispatch } from "@/lib/core/ledger/dispatch";
import { legKey, legOf } from "@/lib/core/ledger/leg";
import { wholePolicyOf } from "@/lib/core/ledger/stop";
import type { Cost } from "@/lib/core/pricing/cost";
import type { PolicyInput } from "@/lib/core/retry";

export interface CostedAttempt extends Attempt {
  cost: Cost;
}

export interface CostedDispatch extends Dispatch {
  attempts: CostedAttempt[];
}

/** What a rule reads: all the dispatches of a range, or those that could bear on that rule. Both lists are oldest first. */
export interface Traffic {
  dispatches: readonly CostedDispatch[];
  /** The same traffic before any filter on results. A leg seen only through its failures would always look down. */
  unfiltered: readonly CostedDispatch[];
}

type Name = string | number | null;

export type Some<Item> = [Item, ...Item[]];

export function isSome<Item>(items: Item[]): items is Some<Item> {
  return items.length > 0;
}

/** The items that share a key, in the order met. */
export function groupsOf<Item>(items: readonly Item[], keyOf: (item: Item) => Name | Name[]): Some<Item>[] {
  return [...group(items, (item) => JSON.stringify(keyOf(item))).values()] as Some<Item>[];
}

export function highest<Item>(items: Some<Item>, measure: (item: Item) => number): Item {
  return items.reduce((best, item) => (measure(item) > measure(best) ? item : best));
}

export function legKeyOf(attempt: Attempt): string {
  return legKey(legOf(attempt));
}

/** A fallback is another leg even where the record names neither of the two. */
export function staysOnLeg(attempt: Attempt, next: Attempt): boolean {
  return next.reason !== "route_fallback" && legKeyOf(attempt) === legKeyOf(next);
}

/** The keys that the record declares. A runtime's usual preset does not count, since its user may have changed it. */
export function declaredPolicyOf({ policy }: Pick<Dispatch, "policy">): PolicyInput {
  return wholePolicyOf({ policy, runtime: null }) ?? policy ?? {};
}
