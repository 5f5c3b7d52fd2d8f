import type { Filters } from "@/components/shared/filter/view";
import { legOfKey, onLeg } from "@/components/shared/filter/view";
import { TAG_PREFIX } from "@/lib/contract/filter";
import type { BreakdownRow } from "@/lib/contract/schemas/totals";
import { legName } from "@/lib/core/ledger/leg";
import type { Leg } from "@/lib/core/ledger/words";

/** One value of what spend is split by: a leg, a purpose, a session or a tag's value. */
export interface Group {
  /** As the URL has it. */
  id: string;
  name: string;
  leg: Leg | null;
  behind: Filters;
  totals: BreakdownRow;
}

export function groupIdOf({ key }: Pick<BreakdownRow, "key">): string {
  return Object.values(key)
    .map((value) => encodeURIComponent(value ?? ""))
    .join("/");
}

export function groupsOf(rows: readonly BreakdownRow[]): Group[] {
  return rows.filter(({ attempts }) => attempts > 0).map(groupOf);
}

/** The narrowest filter that selects all these groups. */
export function filterFor(groups: readonly Group[]): Filters {
  const keys = Object.keys(groups[0]?.behind ?? {});
  return Object.fromEntries(keys.map((key) => [key, [...new Set(groups.flatMap(({ behind }) => behind[key] ?? []))]]));
}

function groupOf(totals: BreakdownRow): Group {
  const id = groupIdOf(totals);
  const [by = "", value = null] = Object.entries(totals.key)[0] ?? [];
  if ("model" in totals.key) {
    const leg = legOfKey(totals);
    return { id, name: legName(leg), leg, behind: onLeg(leg), totals };
  }
  const name = value === null ? `No ${by.replace(TAG_PREFIX, "")}` : String(value);
  return { id, name, leg: null, behind: { [by]: [String(value ?? "")] }, totals };
}
