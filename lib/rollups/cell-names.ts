import type { Facts } from "./facts";
import { attemptValue, dispatchValue, type Value, type View } from "./views";

/**
 * A cell's name, as JSON. A cell of attempts has one set of the view's attempt values. A cell of dispatches has every
 * distinct set among a dispatch's attempts, so that one which touched two legs is counted once under any filter.
 */
export type CellKey = [kind: "attempts" | "dispatches", ofDispatch: Value[], ofAttempts: Value[][]];

/** The values met so far, and the names of the cells that have just those. */
interface Branch {
  values: Value[];
  next: Map<Value, Branch>;
  names?: { set: string; attempts: string; dispatches: string };
}

/** Names the cells of one view. It remembers them, since writing each name anew would be most of a fold's work. */
export class CellNames {
  private readonly root: Branch = { values: [], next: new Map() };

  constructor(private readonly view: View) {}

  of(facts: Facts): { dispatch: string; attempts: string[] } {
    const { ofDispatch, ofAttempt } = this.view;
    const trunk = ofDispatch.reduce((branch, name) => below(branch, dispatchValue(facts, name)), this.root);
    const names = facts.attempts.map((attempt) =>
      this.namesAt(ofAttempt.reduce((branch, name) => below(branch, attemptValue(facts, attempt, name)), trunk)),
    );
    const attempts = names.map((each) => each.attempts);
    const [first] = names;
    if (first && names.every((each) => each === first)) return { dispatch: first.dispatches, attempts };
    const sets = [...new Set(names.map(({ set }) => set))].sort();
    return { dispatch: nameOf("dispatches", trunk.values, sets), attempts };
  }

  private namesAt(branch: Branch): NonNullable<Branch["names"]> {
    if (branch.names) return branch.names;
    const own = branch.values.slice(0, this.view.ofDispatch.length);
    const set = JSON.stringify(branch.values.slice(own.length));
    branch.names = { set, attempts: nameOf("attempts", own, [set]), dispatches: nameOf("dispatches", own, [set]) };
    return branch.names;
  }
}

function below(branch: Branch, value: Value): Branch {
  let next = branch.next.get(value);
  if (!next) {
    next = { values: [...branch.values, value], next: new Map() };
    branch.next.set(value, next);
  }
  return next;
}

function nameOf(kind: CellKey[0], ofDispatch: readonly Value[], sets: readonly string[]): string {
  return `["${kind}",${JSON.stringify(ofDispatch)},[${sets.join()}]]`;
}
