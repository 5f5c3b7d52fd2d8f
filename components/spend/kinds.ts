import { GLOSSARY } from "@/components/ledger/words";
import type { Filters } from "@/components/view/view";

interface Kind {
  label: string;
  meaning: string;
  swatch: string;
  behind: Filters;
}

/** The four things that are never added together. */
export const KINDS = {
  known: {
    label: "Known",
    meaning: GLOSSARY.spend,
    swatch: "bg-accent/70",
    behind: { billing: ["priced", "unpriced"] },
  },
  wasted: {
    label: "Wasted",
    meaning: "The part of known spend that went on attempts that did not succeed.",
    swatch: "bg-failed",
    behind: { billing: ["priced", "unpriced"], settlement: ["failed", "cancelled", "unknown"] },
  },
  estimated: {
    label: "Estimated",
    meaning: "A guess for attempts that reported no usage, where the record supports one. Never added to known spend.",
    swatch: "bg-cancelled",
    behind: { billing: ["unreported"] },
  },
  unpriced: {
    label: "Unpriced",
    meaning: "Attempts that used tokens with no rate, or lack a token count. Their cost is unknown, not zero.",
    swatch: "hatched",
    behind: { billing: ["unpriced"] },
  },
} satisfies Record<string, Kind>;

export const UNCOSTED: Filters = { billing: ["unpriced", "unreported"] };
