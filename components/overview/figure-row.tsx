import { useApi } from "@/components/api/use-api";
import { useSeries } from "@/components/charts/use-series";
import { formatSpan } from "@/components/format/times";
import { periodFilter, previousPeriod } from "@/components/view/range";
import { useView } from "@/components/view/use-view";
import type { Totals } from "@/lib/wire/totals";
import { FigureTile } from "./figure-tile";
import { FIGURES } from "./figures";

export function FigureRow({ totals }: { totals: Totals }) {
  const { filter, range, project } = useView();
  const before = previousPeriod(range);
  // A period that began before the records did would make any traffic look like growth.
  const covered = project.first_started_at !== null && Date.parse(project.first_started_at) <= before.fromMs;
  const params = covered ? { ...filter, ...periodFilter(before) } : null;
  const previous = useApi<Totals>("summary", params, { keepPreviousData: false }).data;
  const series = useSeries().data?.rows ?? [];
  return (
    <>
      <ul aria-label="Figures" className="grid grid-cols-2 gap-px bg-line md:grid-cols-3 xl:grid-cols-5">
        {FIGURES.map((figure) => (
          <FigureTile key={figure.label} figure={figure} totals={totals} previous={previous} series={series} />
        ))}
      </ul>
      <p className="truncate border-t bg-canvas px-4 py-1 text-2xs text-faint">
        {covered
          ? `Changes are against ${formatSpan(before.fromMs, before.toMs)}`
          : "The records do not cover an earlier period to compare with"}
      </p>
    </>
  );
}
