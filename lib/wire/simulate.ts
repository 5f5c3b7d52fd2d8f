import type { PresetName } from "@/lib/retry";
import type { SearchPoint } from "./schemas/search";

export type * from "./schemas/figures";
export type * from "./schemas/search";
export type * from "./schemas/simulate";
export type * from "./schemas/what-if";

/** How a simulated attempt is known: it is in the record, it was drawn from nearby traffic, or nothing was near. */
export const EVIDENCE_KINDS = ["replayed", "modelled", "unsupported"] as const;
export type EvidenceKind = (typeof EVIDENCE_KINDS)[number];

/** The figures for which the simulator has a stated accuracy, and says when the record cannot support it. */
export const JUDGED_FIGURES = ["failed", "attempts", "mean_duration"] as const;
export type JudgedFigure = (typeof JUDGED_FIGURES)[number];

/** The runtimes and clients whose settings a search can be held to. */
export const SEARCH_RUNTIMES = [
  "murmur",
  "vakyartha",
  "roder",
  "xeno",
  "openai-6",
  "openai-7",
  "anthropic",
  "vercel-ai",
] as const satisfies readonly PresetName[];
export type SearchRuntime = (typeof SEARCH_RUNTIMES)[number];

export function isSamePoint(point: SearchPoint, other: SearchPoint | null): boolean {
  return JSON.stringify(point.policy) === JSON.stringify(other?.policy);
}
