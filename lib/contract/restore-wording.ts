import { plural } from "@/lib/base/numbers";
import { RETENTION_HOLD_DAYS } from "./names";
import type { Holdings, RestoredProject } from "./schemas/project";

// The API, the command and Settings describe a restore in these words.

const list = new Intl.ListFormat("en-GB");

/** Such as "2 dispatches and 1 key". Null where every count is 0. */
export function holdingsInWords({
  dispatches,
  events,
  prices,
  keys,
  alerts,
  policy_versions: versions,
}: Holdings): string | null {
  const parts = [
    dispatches > 0 && plural(dispatches, "dispatch", "dispatches"),
    events > 0 && plural(events, "event"),
    prices > 0 && plural(prices, "price"),
    keys > 0 && plural(keys, "key"),
    alerts > 0 && plural(alerts, "alert"),
    versions > 0 && plural(versions, "policy version"),
  ];
  return list.format(parts.filter((part) => part !== false)) || null;
}

export function discardsInWords(name: string, discards: Holdings): string {
  const lost = holdingsInWords(discards);
  if (lost === null)
    return `Replacing ${name} discards no dispatch, event, price, key, alert or policy: the backup has them all.`;
  return `Replacing ${name} discards ${lost}, added or changed since the backup.`;
}

export function pauseInWords(name: string): string {
  return `The alerts of ${name} start paused, so that nobody is paged. Resume them on the Alerts screen.`;
}

export function holdInWords(name: string, retentionDays: number): string {
  return `${name} keeps data for ${plural(retentionDays, "day")}, but nothing is deleted for the next ${RETENTION_HOLD_DAYS} days.`;
}

/** Why a restore that may replace nothing was refused, with the ways on that destroy least first. */
export function refusal(plan: readonly RestoredProject[]): string {
  const taken = plan.flatMap(({ name, discards }) => (discards ? [{ name, discards }] : []));
  const free = plan.filter(({ discards }) => !discards).map(({ name }) => name);
  const names = list.format(taken.map(({ name }) => name));
  const sentences = [
    `Nothing was restored, because ${names} ${taken.length === 1 ? "is" : "are"} not empty here.`,
    free.length > 0 &&
      `Restore ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format(free)} alone with --project NAME.`,
    `To put the backup's in a project's place, restore with --replace${plan.length > 1 ? " and --project NAME" : ""}.`,
    ...taken.map(({ name, discards }) => discardsInWords(name, discards)),
  ];
  return sentences.filter(Boolean).join(" ");
}
