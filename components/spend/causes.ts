import type { Filters } from "@/components/view/view";
import type { UnknownCause } from "@/lib/wire/spend";

interface Cause {
  why: string;
  behind: Filters;
  /** A price would make the cost known. */
  priceable?: boolean;
}

const UNPRICED = { billing: ["unpriced"] };
const UNREPORTED = { billing: ["unreported"] };

export const CAUSES: Record<UnknownCause, Cause> = {
  no_price: { why: "The model has no price", behind: UNPRICED, priceable: true },
  no_rate: { why: "Its price lacks a rate that was used", behind: UNPRICED, priceable: true },
  missing_count: { why: "An input or output count is missing", behind: UNPRICED },
  no_usage: { why: "Succeeded, but reported no usage", behind: { ...UNREPORTED, settlement: ["ok"] } },
  cancelled: { why: "Cancelled, and may have been billed", behind: { ...UNREPORTED, settlement: ["cancelled"] } },
  unsettled: { why: "Broke off, and may have been billed", behind: { ...UNREPORTED, settlement: ["unknown"] } },
};
