import { type Period, periodChoice } from "@/components/view/range";
import { useNavigate } from "@/components/view/use-navigate";
import { useView } from "@/components/view/use-view";
import type { Filters } from "@/components/view/view";

/** Opens the dispatches behind a bar. */
export function useOpenPeriod(narrower: Filters = {}): (period: Period) => void {
  const { href, view } = useView();
  const navigate = useNavigate();
  return (period) =>
    navigate(href("/dispatches", { ...periodChoice(period), filters: { ...view.filters, ...narrower } }));
}
