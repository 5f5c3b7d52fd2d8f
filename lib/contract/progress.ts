import { formatCount, plural } from "@/lib/base/numbers";
import type { Progress } from "./schemas/simulate";

/** A simulation's progress is first shown after this long, and is then read this often. */
export const PROGRESS_MS = { after: 2000, every: 500 };

export function progressInWords({ stage, done, total }: Progress): string {
  const words = {
    idle: "Waiting for the simulator",
    reading: `Read ${formatCount(Number(done))} of about ${plural(Number(total), "dispatch", "dispatches")}`,
    fitting: "Learning each leg's outages and rate limits",
    replaying: "Replaying the dispatches",
    searching: `Tried ${plural(Number(done), "policy", "policies")}`,
  };
  return `${words[stage]}…`;
}
