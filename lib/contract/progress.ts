import { formatCount, plural } from "@/lib/base/numbers";
import type { Progress } from "./schemas/simulate";

/** Slow work calls it between its steps, with what it has done in words. It throws if the work has been cancelled. */
export type Step = (done: string) => void;

/** Progress is first shown after this long, and then this often. */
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
