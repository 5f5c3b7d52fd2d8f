import { intervalText, METRICS, type Metric } from "@/components/screens/simulator/metrics";
import { AtLeast, Unknown } from "@/components/shared/ledger/values";
import { Link } from "@/components/shared/ui/link";
import { ScrollX } from "@/components/shared/ui/panel";
import { formatCount, formatPercent, formatUsd } from "@/lib/base/numbers";
import type { PolicyOutcome, Prediction } from "@/lib/contract/schemas/named-policy";
import type { Figures, SimulatedFigures } from "@/lib/contract/schemas/simulate";

/** The columns have different traffic, so a sum is shown for each dispatch. */
const PER_DISPATCH: Record<string, Partial<Metric>> = {
  Failed: { format: formatPercent },
  Attempts: { label: "Attempts per dispatch", format: (attempts) => attempts.toFixed(2) },
  "Known spend": { label: "Known spend per 1,000", format: (usd, rounding) => formatUsd(usd * 1000, rounding) },
};
const ROWS = METRICS.filter(({ label }) => label in PER_DISPATCH || label.endsWith("duration"));

interface Side {
  heading: string;
  basis: string;
  dispatches: number;
  figures: Figures | SimulatedFigures;
  href?: string;
}

interface OutcomeTableProps {
  outcome: PolicyOutcome;
  prediction: Prediction | null;
  /** Leads to the dispatches that ran under the version. */
  href: string;
}

export function OutcomeTable({ outcome: { dispatches, observed, former }, prediction, href }: OutcomeTableProps) {
  const formerName = former?.version ? `Version ${former.version}` : "Former policy";
  const sides: (Side | null)[] = [
    prediction && {
      heading: "Predicted",
      basis: "on earlier traffic",
      dispatches: prediction.dispatches,
      figures: prediction.simulated,
    },
    observed && { heading: "Observed", basis: "under this version", dispatches, figures: observed, href },
    former && { heading: formerName, basis: "on the same traffic", dispatches, figures: former.simulated },
  ];
  const shown = sides.filter((side) => side !== null);
  if (shown.length === 0) return null;
  return (
    <ScrollX label="Predicted against observed" className="border-t">
      <table className="data-table max-sm:whitespace-normal max-sm:[&_tr>*+*]:pl-0">
        <thead>
          <tr>
            <th className="sm:w-full">Figure</th>
            {shown.map(({ heading, basis }) => (
              <th key={heading} className="py-1.5 text-right sm:min-w-44">
                <span className="block font-medium text-ink">{heading}</span> {basis}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          <tr>
            <th scope="row">Dispatches</th>
            {shown.map((side) => (
              <td key={side.heading} className="text-right">
                <Link href={side.href ?? null} className="link">
                  {formatCount(side.dispatches)}
                </Link>
              </td>
            ))}
          </tr>
          {ROWS.map((metric) => (
            <tr key={metric.label}>
              <th scope="row">{PER_DISPATCH[metric.label]?.label ?? metric.label}</th>
              {shown.map((side) => (
                <td key={side.heading} className="h-10.5 text-right">
                  <Cell metric={metric} side={side} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </ScrollX>
  );
}

function Cell({ metric, side: { figures, dispatches } }: { metric: Metric; side: Side }) {
  const perDispatch = PER_DISPATCH[metric.label];
  const [value, atLeast] = [metric.value(figures), metric.atLeast?.(figures)];
  const format = (amount: number) =>
    (perDispatch?.format ?? metric.format)(perDispatch ? amount / dispatches : amount, atLeast ? "down" : "nearest");
  if (value === null) return <Unknown />;
  const interval = "failed_interval" in figures && intervalText(metric.interval(figures), format);
  return (
    <>
      {atLeast && <AtLeast />}
      {format(value)}
      {interval && <span className="block text-2xs text-faint max-sm:hidden">{interval}</span>}
    </>
  );
}
