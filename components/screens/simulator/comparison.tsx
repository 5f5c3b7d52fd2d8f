import clsx from "clsx";
import { Fragment } from "react";
import { useView } from "@/components/shared/filter/use-view";
import { Term } from "@/components/shared/ledger/labels";
import { AtLeast, Unknown } from "@/components/shared/ledger/values";
import { GLOSSARY, STOP_WORDS } from "@/components/shared/ledger/words";
import { policySummary } from "@/components/shared/policy/policies";
import { Link } from "@/components/shared/ui/link";
import { ScrollX } from "@/components/shared/ui/panel";
import { Delta } from "@/components/shared/ui/text";
import { formatCount, formatPercent } from "@/lib/base/numbers";
import type { Figures, SimulateReply } from "@/lib/contract/schemas/simulate";
import { STOPS } from "@/lib/core/ledger/words";
import { changeIn, intervalText, METRICS, type Metric } from "./metrics";
import type { PolicyResult } from "./requests";

const INTERVALS =
  "Simulated figures are means over several runs. The range under one is its 90% interval; an exact replay has none.";

/** For one, two and three policies: where a change has no room for a column, and goes under its figure instead. */
const CHANGE_PLACES = [
  { column: "max-sm:hidden", under: "sm:hidden" },
  { column: "max-xl:hidden", under: "xl:hidden" },
  { column: "max-2xl:hidden", under: "2xl:hidden" },
];

export function Comparison({ recorded, results }: { recorded: Figures; results: readonly PolicyResult[] }) {
  const { dispatchesHref } = useView();
  const all = [recorded, ...results.map(({ reply }) => reply.simulated)];
  const stops = STOPS.filter((stop) => all.some((figures) => figures.stops[stop]));
  const changePlace = CHANGE_PLACES[results.length - 1];
  return (
    <ScrollX label="Recorded against simulated" className="border-t">
      <table className="data-table">
        <thead>
          <tr>
            <th>Figure</th>
            <th className="text-right">Recorded</th>
            {results.map(({ name }) => (
              <Fragment key={name}>
                <th className="text-right">
                  <Term meaning={INTERVALS}>Policy {name}</Term>
                </th>
                <th className={clsx("text-right", changePlace?.column)}>Change</th>
              </Fragment>
            ))}
          </tr>
        </thead>
        <tbody>
          {METRICS.filter(({ shownFor }) => !shownFor || all.some(shownFor)).map((metric) => (
            <MetricRow key={metric.label} metric={metric} recorded={recorded} results={results} />
          ))}
        </tbody>
        {stops.length > 0 && (
          <tbody className="text-xs">
            <tr className="bg-canvas">
              <th scope="rowgroup" colSpan={2 + 2 * results.length} className="h-7 text-faint">
                <Term meaning={GLOSSARY.stop}>Stops</Term>
              </th>
            </tr>
            {stops.map((stop) => (
              <tr key={stop} className="*:h-7">
                <th scope="row" className="max-sm:whitespace-normal">
                  {STOP_WORDS[stop].label}
                </th>
                <td className="text-right text-soft">
                  <Link href={dispatchesHref({ stop: [stop] })} className="link">
                    {formatCount(recorded.stops[stop] ?? 0)}
                  </Link>
                </td>
                {results.map(({ name, reply }) => (
                  <Fragment key={name}>
                    <td className="text-right">{formatCount(reply.simulated.stops[stop] ?? 0)}</td>
                    <td className={changePlace?.column} />
                  </Fragment>
                ))}
              </tr>
            ))}
          </tbody>
        )}
      </table>
    </ScrollX>
  );
}

function MetricRow({
  metric,
  recorded,
  results,
}: {
  metric: Metric;
  recorded: Figures;
  results: readonly PolicyResult[];
}) {
  const before = metric.value(recorded);
  const changePlace = CHANGE_PLACES[results.length - 1];
  return (
    <tr>
      <th scope="row" className="max-sm:whitespace-normal">
        {metric.label}
      </th>
      <td className="text-right text-soft">
        <MetricValue metric={metric} figures={recorded} />
      </td>
      {results.map(({ name, reply: { simulated } }) => {
        const interval = metric.interval(simulated);
        const change = changeIn(metric, recorded, simulated);
        const text = intervalText(interval, metric.format);
        // A change that lies within the interval is no evidence either way, so it gets no colour.
        const uncertain = interval !== null && before !== null && interval[0] <= before && before <= interval[1];
        const delta = change && change.direction !== "flat" && (
          <Delta change={change} better={uncertain ? null : "down"} />
        );
        return (
          <Fragment key={name}>
            <td className="h-10.5 py-1 text-right font-medium">
              <MetricValue metric={metric} figures={simulated} />
              {text && <span className="block font-normal text-2xs text-faint max-xl:whitespace-normal">{text}</span>}
              <span className={clsx("block font-normal text-xs", changePlace?.under)}>{delta}</span>
            </td>
            <td className={clsx("w-20 pl-0 text-right text-xs", changePlace?.column)}>
              {change?.direction === "flat" ? <span className="text-faint">none</span> : delta}
            </td>
          </Fragment>
        );
      })}
    </tr>
  );
}

function MetricValue({ metric, figures }: { metric: Metric; figures: Figures }) {
  const value = metric.value(figures);
  if (value === null) return <Unknown />;
  return (
    <span>
      {metric.atLeast?.(figures) && <AtLeast />}
      {metric.format(value, metric.atLeast?.(figures) ? "down" : "nearest")}
    </span>
  );
}

/** The failure rate as recorded and under each policy, with a whisker for the 90% interval. */
export function FailureBars({ reply, results }: { reply: SimulateReply; results: readonly PolicyResult[] }) {
  const recordedPolicy = reply.recorded_policy?.share === 1 ? policySummary(reply.recorded_policy.policy) : "";
  const rateOf = (...counts: number[]) => counts.map((count) => formatPercent(count / reply.dispatches)).join(" to ");
  const bars = [
    {
      name: "Recorded",
      summary: recordedPolicy && reply.recorded_policy?.inferred ? `inferred: ${recordedPolicy}` : recordedPolicy,
      failed: reply.recorded.failed,
      rate: rateOf(reply.recorded.failed),
      interval: null,
      swatch: "bg-cancelled",
    },
    ...results.map(({ name, active, reply: { simulated, policy, unsupported_figures } }) => ({
      name: `Policy ${name}`,
      summary: policySummary(policy),
      failed: simulated.failed,
      rate: unsupported_figures.includes("failed") ? rateOf(...simulated.failed_interval) : rateOf(simulated.failed),
      interval: simulated.failed_interval[0] < simulated.failed_interval[1] ? simulated.failed_interval : null,
      swatch: active ? "bg-accent" : "bg-accent/45",
    })),
  ];
  const most = Math.max(1, ...bars.map(({ failed, interval }) => Math.max(failed, interval?.[1] ?? failed)));
  const share = (count: number) => `${(count / most) * 100}%`;
  return (
    <ul
      aria-label="Failure rate"
      className="grid grid-cols-[auto_minmax(0,1fr)_auto] items-center gap-x-4 gap-y-2 px-4 pb-4 text-xs"
    >
      {bars.map(({ name, summary, failed, rate, interval, swatch }) => (
        <li key={name} className="col-span-3 grid grid-cols-subgrid items-center">
          <span className="truncate xl:w-68">
            {name} <span className="ml-1 text-faint max-xl:hidden">{summary}</span>
          </span>
          <span className="relative h-3">
            <span
              className={`absolute inset-y-0 min-w-px rounded-xs transition-[width] ${swatch}`}
              style={{ width: share(failed) }}
            />
            {interval && (
              <span
                className="absolute inset-y-0.5 flex items-center border-ink border-x"
                style={{ left: share(interval[0]), width: share(interval[1] - interval[0]) }}
              >
                <span className="h-px w-full bg-ink" />
              </span>
            )}
          </span>
          <span className="min-w-19 text-right tabular-nums">
            {rate} <span className="text-faint">failed</span>
          </span>
        </li>
      ))}
    </ul>
  );
}
