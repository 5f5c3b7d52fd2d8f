import { Telescope } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from "recharts";
import { AXIS, ChartTip, CURSOR, GRID, LegendItem, ShareBar } from "@/components/shared/charts/parts";
import { dispatchPath } from "@/components/shared/filter/paths";
import { useView } from "@/components/shared/filter/use-view";
import { Term, ToneLabel } from "@/components/shared/ledger/labels";
import { toneOf } from "@/components/shared/ledger/tones";
import { LegName, LocalTime } from "@/components/shared/ledger/values";
import { STOP_WORDS } from "@/components/shared/ledger/words";
import { withPolicy } from "@/components/shared/policy/policies";
import { Warnings } from "@/components/shared/policy/policy-editor";
import { Button, CopyButton } from "@/components/shared/ui/button";
import { Link } from "@/components/shared/ui/link";
import { EmptyState } from "@/components/shared/ui/loaded";
import { Panel, ScrollX } from "@/components/shared/ui/panel";
import { Swatch } from "@/components/shared/ui/text";
import { formatCompact, formatCount, formatDuration, formatPercent, plural } from "@/lib/base/numbers";
import { EVIDENCE_KINDS, type EvidenceKind } from "@/lib/contract/names";
import type { Fate, SimulateReply } from "@/lib/contract/schemas/simulate";
import { AdoptButton } from "./adopt";
import { Comparison, FailureBars } from "./comparison";
import { verdictOf } from "./metrics";
import type { PolicyResult } from "./requests";
import { useFixedLink } from "./trial";

interface ResultsProps {
  active: PolicyResult;
  results: readonly PolicyResult[];
  onSearch: () => void;
  /** Follows the comparison. */
  children: ReactNode;
}

export function Results({ active, results, onSearch, children }: ResultsProps) {
  const link = useFixedLink(active.reply.snapshot);
  return (
    <div className="grid grid-cols-1 gap-4">
      <section aria-label="Results" className="overflow-hidden rounded-lg border">
        <div className="flex flex-wrap items-start justify-between gap-x-6 gap-y-2 p-4">
          <div className="min-w-0 flex-1 basis-80">
            <p className="text-faint text-xs">Under policy {active.name}</p>
            <h2 aria-live="polite" className="mt-0.5 text-pretty font-medium text-lg tracking-tight">
              {verdictOf(active.reply)}
            </h2>
          </div>
          <div className="flex flex-wrap gap-2 max-sm:flex-row-reverse max-sm:justify-end">
            <CopyButton text={link} label="Copy link" />
            <AdoptButton reply={active.reply} />
            <Button variant="primary" onClick={onSearch}>
              <Telescope /> Find a better policy
            </Button>
          </div>
        </div>
        <FailureBars reply={active.reply} results={results} />
        <Comparison recorded={active.reply.recorded} results={results} />
      </section>
      {children}
      <DurationPanel result={active} />
      <EvidencePanel reply={active.reply} />
      <ChangedPanel result={active} />
    </div>
  );
}

function DurationPanel({ result: { name, reply } }: { result: PolicyResult }) {
  const { histogram: bins, recorded } = reply;
  const most = Math.max(1, ...bins.flatMap((bin) => [bin.recorded, bin.simulated]));
  const decades = Array.from({ length: Math.ceil(Math.log10(most)) + 1 }, (_, power) => 10 ** power);

  function tip(fromMs: unknown) {
    const bin = bins.find(({ from_ms }) => from_ms === fromMs);
    if (!bin) return null;
    const rows = [
      { label: "Recorded", swatch: "bg-cancelled", value: formatCount(bin.recorded) },
      { label: `Policy ${name}`, swatch: "bg-accent", value: formatCount(bin.simulated) },
    ];
    return <ChartTip title={`${formatDuration(bin.from_ms)} to ${formatDuration(bin.to_ms)}`} rows={rows} />;
  }

  const legend = (
    <>
      <LegendItem swatch="bg-cancelled">Recorded</LegendItem>
      <LegendItem swatch="bg-accent">Policy {name}</LegendItem>
    </>
  );
  return (
    <Panel title="Dispatches by duration" aside={legend}>
      {bins.length === 0 ? (
        <EmptyState title="No duration is known" className="h-40" />
      ) : (
        <div className="pr-4 pl-2">
          <BarChart
            responsive
            width="100%"
            height={168}
            data={bins}
            barGap={1}
            barCategoryGap="14%"
            maxBarSize={24}
            margin={{ top: 8 }}
            aria-label="Dispatches by duration"
          >
            <CartesianGrid {...GRID} />
            <XAxis
              {...AXIS}
              dataKey="from_ms"
              tickFormatter={(ms: number) => formatDuration(ms)}
              interval="equidistantPreserveStart"
              minTickGap={20}
              height={24}
            />
            {/* A policy changes the thin tail, which a linear axis would flatten to nothing. */}
            <YAxis
              {...AXIS}
              scale="symlog"
              domain={[0, decades.at(-1) ?? 1]}
              ticks={[0, ...decades]}
              width={36}
              tickSize={2}
              interval={0}
              tickFormatter={formatCompact}
            />
            <Tooltip cursor={CURSOR} isAnimationActive={false} content={({ label }) => tip(label)} />
            <Bar dataKey="recorded" fill="var(--color-cancelled)" isAnimationActive={false} />
            <Bar dataKey="simulated" fill="var(--color-accent)" isAnimationActive={false} />
          </BarChart>
        </div>
      )}
      <p className="px-4 pt-1 pb-3 text-2xs text-faint">
        Waits included, on log scales.
        {recorded.unknown_durations > 0 &&
          ` Left out: ${plural(recorded.unknown_durations, "dispatch", "dispatches")} of unknown duration.`}
      </p>
    </Panel>
  );
}

const KINDS: Record<EvidenceKind, { swatch: string; meaning: string }> = {
  replayed: {
    swatch: "bg-cancelled",
    meaning: "Attempts that are in the record, and that this policy would also have made.",
  },
  modelled: { swatch: "bg-accent", meaning: "Attempts never made, drawn from how that leg was doing at that time." },
  unsupported: {
    swatch: "hatched",
    meaning: "Attempts that the record cannot speak to, as on a leg with no traffic then. They widen the intervals.",
  },
};

function EvidencePanel({ reply: { evidence, simulated, runs, sampling, warnings } }: { reply: SimulateReply }) {
  const parts = EVIDENCE_KINDS.map((kind) => ({ swatch: KINDS[kind].swatch, count: evidence[kind] }));
  const exact = evidence.modelled + evidence.unsupported === 0 && runs === 1;
  const method = exact ? "an exact replay" : `means over ${plural(runs, "run")}`;
  return (
    <Panel title="Evidence" aside={sampling ? `${method}, on a sample of ${formatCount(sampling.sampled)}` : method}>
      <div className="px-4 pb-3">
        <ShareBar parts={parts} total={simulated.attempts} className="h-2" />
        <dl className="mt-3 flex flex-wrap gap-x-10 gap-y-2">
          {EVIDENCE_KINDS.map((kind) => (
            <div key={kind}>
              <dt className="flex items-center gap-1.5 text-faint text-xs">
                <Swatch className={KINDS[kind].swatch} />
                <Term meaning={KINDS[kind].meaning}>
                  <span className="capitalize">{kind}</span>
                </Term>
              </dt>
              <dd className="mt-0.5 tabular-nums">{plural(evidence[kind], "attempt")}</dd>
            </div>
          ))}
        </dl>
      </div>
      <Warnings warnings={warnings} />
    </Panel>
  );
}

const SHOWN_AT_FIRST = 8;

function ChangedPanel({ result: { name, reply } }: { result: PolicyResult }) {
  const { href } = useView();
  const [expanded, setExpanded] = useState(false);
  const { rescued, lost, rows } = reply.changed;
  const shown = expanded ? rows : rows.slice(0, SHOWN_AT_FIRST);
  const summary =
    rows.length === 0
      ? "none"
      : `${formatCount(rescued)} would succeed and ${formatCount(lost)} would be lost${reply.runs > 1 ? ", on average" : ""}`;
  return (
    <Panel title="Dispatches whose fate changed" aside={summary}>
      {rows.length > 0 && (
        <ScrollX label="Changed dispatches">
          <table className="data-table">
            <thead>
              <tr>
                <th>Started</th>
                <th>First leg</th>
                <th>Recorded</th>
                <th>Policy {name}</th>
                <th className="text-right">
                  <Term meaning="The share of simulated runs in which this dispatch's outcome changed.">Chance</Term>
                </th>
              </tr>
            </thead>
            <tbody>
              {shown.map((row) => (
                <tr key={row.id} className="relative hover:bg-canvas">
                  <td className="text-soft">
                    <Link
                      href={withPolicy(href(dispatchPath(row.id)), reply.policy)}
                      className="after:absolute after:inset-0"
                    >
                      <LocalTime at={row.started_at} />
                    </Link>
                  </td>
                  <td className="w-full min-w-40 max-w-0">{row.leg && <LegName leg={row.leg} />}</td>
                  <td>
                    <FateLabel fate={row.recorded} />
                  </td>
                  <td>
                    <FateLabel fate={row.simulated} />
                  </td>
                  <td className="text-right">{formatPercent(row.probability)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </ScrollX>
      )}
      {shown.length < rows.length && (
        <div className="border-t p-1.5 text-center">
          <Button variant="quiet" onClick={() => setExpanded(true)}>
            Show {rows.length - shown.length} more
          </Button>
        </div>
      )}
    </Panel>
  );
}

function FateLabel({ fate: { outcome, attempts, stop } }: { fate: Fate }) {
  return (
    <span title={stop ? STOP_WORDS[stop].label : undefined}>
      <ToneLabel tone={toneOf({ outcome, rescued: outcome === "ok" && attempts > 1 })} />
      <span className="ml-2 text-faint text-xs">{plural(attempts, "attempt")}</span>
    </span>
  );
}
