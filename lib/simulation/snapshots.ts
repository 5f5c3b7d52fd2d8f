import { processWide } from "@/lib/process-wide";
import type { Scope } from "@/lib/queries/scope";

/** One reading of a window. `key` names it to the simulator's process, which may since have let it go. */
export interface Reading {
  key: string;
  readAt: string;
}

/** Far more than the simulator holds windows for, since many names may share one. */
const MOST_KEPT = 256;

/** The reading that goes by a caller's name. A name means nothing under another project or filter. */
export function snapshotOf(scope: Scope, name: string) {
  const readings = processWide("simulator snapshots", () => new Map<string, Reading>());
  const id = JSON.stringify([scope, name]);
  return {
    reading: readings.get(id),
    keep(reading: Reading): void {
      readings.delete(id);
      readings.set(id, reading);
      for (const oldest of readings.keys()) if (readings.size > MOST_KEPT) readings.delete(oldest);
    },
  };
}
