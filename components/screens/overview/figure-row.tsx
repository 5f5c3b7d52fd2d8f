import { Sparkline } from "@/components/shared/charts/parts";
import { useSeries } from "@/components/shared/charts/series";
import { ListLink } from "@/components/shared/filter/links";
import { periodFilter, previousPeriod } from "@/components/shared/filter/range";
import { useApi } from "@/components/shared/filter/use-api";
import { useView } from "@/components/shared/filter/use-view";
import { BILLED, type Filters } from "@/components/shared/filter/view";
import { type Change, pointChange, relativeChange } from "@/components/shared/format/change";
import { formatSpan } from "@/components/shared/format/times";
import { Term } from "@/components/shared/ledger/labels";
import { AtLeast, Unknown } from "@/components/shared/ledger/values";
import { GLOSSARY } from "@/components/shared/ledger/words";
import { Link } from "@/components/shared/ui/link";
import { type Better, Delta } from "@/components/shared/ui/text";
import {
  formatCount,
  formatDuration,
  formatPercent,
  formatUsd,
  plural,
  type Rounding,
  shareOf,
} from "@/lib/base/numbers";
import type { Totals } from "@/lib/contract/schemas/totals";
import { spendWithEstimates, uncostedAttempts, wholeSpend } from "@/lib/contract/totals";

interface FigureNote {
  text: string;
  /** The note counts what is not known, which makes the figure a lower bound. */
  unknown?: boolean;
  behind?: Filters;
}

interface Figure {
  label: string;
  meaning: string;
  /** The filter for the dispatches behind it. */
  behind: Filters;
  better: Better;
  value: (totals: Totals) => number | null;
  format: (value: number, rounding?: Rounding) => string;
  change: (before: number | null, after: number | null) => Change | null;
  note: (totals: Totals) => FigureNote;
  /** For a figure with an estimated part: the two together, and whether that part is large. */
  estimated?: { whole: (totals: Totals) => number | null; isMuch: (totals: Totals) => boolean };
}

const FIGURES: Figure[] = [
  {
    label: "Dispatches",
    meaning: GLOSSARY.dispatch,
    behind: {},
    better: null,
    value: ({ dispatches }) => dispatches,
    format: formatCount,
    change: relativeChange,
    note: ({ attempts }) => ({ text: plural(attempts, "attempt") }),
  },
  {
    label: "Success rate",
    meaning: GLOSSARY.success,
    behind: { outcome: ["ok"] },
    better: "up",
    value: ({ outcomes, dispatches }) => shareOf(outcomes.ok, dispatches - outcomes.open),
    format: formatPercent,
    change: pointChange,
    note: ({ outcomes }) => ({ text: `${formatCount(outcomes.failed)} failed`, behind: { outcome: ["failed"] } }),
  },
  {
    label: "Rescued by retries",
    meaning: GLOSSARY.rescued,
    behind: { rescued: ["true"] },
    better: null,
    value: ({ rescued }) => rescued,
    format: formatCount,
    change: relativeChange,
    note: ({ rescued, dispatches }) => ({ text: `${formatPercent(rescued / dispatches)} of dispatches` }),
  },
  {
    label: "Known spend",
    meaning: GLOSSARY.spend,
    behind: BILLED,
    better: null,
    value: ({ spend }) => (spend.known_usd === null ? null : Number(spend.known_usd)),
    format: formatUsd,
    change: relativeChange,
    note: spendNote,
    estimated: { whole: ({ spend }) => wholeSpend(spend), isMuch: ({ spend }) => spendWithEstimates(spend) !== null },
  },
  {
    label: "Time spent waiting",
    meaning: GLOSSARY.waiting,
    behind: {},
    better: "down",
    value: ({ waiting_ms }) => waiting_ms,
    format: formatDuration,
    change: relativeChange,
    note: ({ unrecorded_waits: unrecorded, retries_hidden: hidden }) => {
      if (unrecorded > 0) return { text: `${plural(unrecorded, "wait")} not recorded`, unknown: true };
      return hidden > 0 ? { text: "some retries are hidden", unknown: true } : { text: "between attempts" };
    },
  },
];

function spendNote(totals: Totals): FigureNote {
  const uncosted = uncostedAttempts(totals);
  if (uncosted === 0) return { text: "every attempt is costed" };
  const behind = { billing: ["unpriced", "unreported"] };
  return { text: `${plural(uncosted, "attempt")} of unknown cost`, unknown: true, behind };
}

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

interface FigureTileProps {
  figure: Figure;
  totals: Totals;
  /** Undefined where the previous period has nothing to compare with. */
  previous: Totals | undefined;
  series: readonly Totals[];
}

const KNOWN_PART = "The change is in the known part alone.";
const WITH_ESTIMATES = "The change is in known and estimated spend together.";

function FigureTile({ figure, totals, previous, series }: FigureTileProps) {
  const { dispatchesHref } = useView();
  const value = figure.value(totals);
  const { estimated } = figure;
  // Where much is estimated in either period, a change in the known part alone would mislead.
  const withEstimates = estimated && [totals, previous ?? totals].some(estimated.isMuch) ? estimated.whole : null;
  const compared = withEstimates ?? figure.value;
  const before = previous ? compared(previous) : null;
  const change = figure.change(before, compared(totals));
  const whole = estimated?.isMuch(totals) ? estimated.whole(totals) : null;
  const caveat = withEstimates ? WITH_ESTIMATES : KNOWN_PART;
  const bound = withEstimates ? "About " : "At least ";
  const note = figure.note(totals);
  const wasPartial = previous !== undefined && figure.note(previous).unknown;
  // The whole may have moved the other way, so a change between lower bounds is neither good nor bad.
  const partial = note.unknown || wasPartial;
  const noteText = note.unknown ? <Unknown>{note.text}</Unknown> : note.text;

  return (
    <li
      aria-label={figure.label}
      className="relative flex flex-col gap-1 bg-surface p-3 sm:px-4 last:col-span-2 hover:bg-canvas xl:last:col-span-1"
    >
      <div className="flex flex-wrap items-baseline justify-between gap-x-1 whitespace-nowrap text-soft text-xs">
        <span className="z-10">
          <Term meaning={figure.meaning}>{figure.label}</Term>
        </span>
        {change && before !== null && (
          <span
            className="z-10"
            title={`${wasPartial ? bound : ""}${figure.format(before, wasPartial && !withEstimates ? "down" : "nearest")} in the previous period${partial ? `. ${caveat}` : ""}`}
          >
            <Delta change={change} better={partial ? null : figure.better} />
            <span className="sr-only"> against the previous period{partial && `. ${caveat}`}</span>
          </span>
        )}
      </div>
      <Link
        href={dispatchesHref(figure.behind)}
        className="whitespace-nowrap font-semibold text-[1.375rem] leading-8 tracking-tight after:absolute after:inset-0"
      >
        {value !== null && note.unknown && <AtLeast />}
        {value === null ? <Unknown /> : figure.format(value, note.unknown ? "down" : "nearest")}
      </Link>
      {whole !== null && <p className="font-medium text-soft text-xs">about {figure.format(whole)} with estimates</p>}
      <p className="text-faint text-xs **:whitespace-normal">
        {note.behind ? <ListLink filters={note.behind}>{noteText}</ListLink> : noteText}
      </p>
      <div className="mt-auto pt-2">
        <Sparkline values={compared(totals) === null ? [] : trendOf(compared, series)} />
      </div>
    </li>
  );
}

function trendOf(measure: Figure["value"], series: readonly Totals[]): (number | null | undefined)[] {
  if (series.filter(({ dispatches }) => dispatches > 0).length < 2) return [];
  // A bucket with no dispatches has no rate, which is not the same as an unknown one.
  return series.map((totals) => measure(totals) ?? (totals.dispatches === 0 ? undefined : null));
}
