import { Gauge } from "lucide-react";
import { type SyntheticEvent, useState } from "react";
import { Area, CartesianGrid, ComposedChart, Line, Tooltip, XAxis, YAxis } from "recharts";
import { AXIS, ChartTip, GRID, LegendItem } from "@/components/shared/charts/parts";
import { countTicks } from "@/components/shared/charts/ticks";
import { periodChoice } from "@/components/shared/filter/range";
import { useView } from "@/components/shared/filter/use-view";
import { onLeg } from "@/components/shared/filter/view";
import { formatClock, formatDay, formatTime } from "@/components/shared/format/times";
import { LegName } from "@/components/shared/ledger/values";
import { Button } from "@/components/shared/ui/button";
import { NumberField, SelectField } from "@/components/shared/ui/fields";
import { Panel } from "@/components/shared/ui/panel";
import { formatCompact, formatCount, formatPercent, plural } from "@/lib/base/numbers";
import { DAY_MS, MINUTE_MS } from "@/lib/base/units";
import { amountOf, LIMIT_BASES, LIMIT_UNITS, limitInWords, paceInWords, paceUnder } from "@/lib/contract/rate-limits";
import type { GivenLimit, RateLimit, SimulateReply } from "@/lib/contract/schemas/simulate";
import { legKey, legName } from "@/lib/core/ledger/leg";
import { type Leg, NO_PACE, type Pace, type Policy, sameLeg } from "@/lib/core/retry";
import { useGivenLimits } from "./requests";

interface RateLimitsProps {
  reply: SimulateReply;
  policy: Policy;
  onChange: (policy: Policy) => Promise<unknown>;
}

export function RateLimitsPanel({ reply: { rate_limits: limits, legs }, policy, onChange }: RateLimitsProps) {
  const [given, setGiven] = useGivenLimits();
  const { view, range, change } = useView();
  const [draft, setDraft] = useState<GivenLimit | null>(null);
  const givenBut = (leg: Leg) => given.filter((other) => !sameLeg(other, leg));
  const [firstLeg] = legs;
  // A link may state a limit for a leg that has no traffic in this range.
  const unused = given.filter((limit) => !legs.some((leg) => sameLeg(leg, limit)));

  function state(limit: GivenLimit) {
    setGiven([...givenBut(limit), limit]);
    setDraft(null);
  }

  /** A pace holds on every leg, so one that fits this leg's limit is tried on this leg's dispatches alone. */
  async function paceOn(leg: Leg, pace: Pace) {
    await onChange({ ...policy, pace });
    if (legs.length > 1) change({ ...periodChoice(range), filters: { ...view.filters, ...onLeg(leg) } });
  }

  const aside = (
    <>
      {limits.length === 0 && "None shows in the record"}
      {firstLeg && (
        <Button className="text-ink" onClick={() => setDraft({ ...firstLeg, kind: "requests" })}>
          State a limit
        </Button>
      )}
    </>
  );
  return (
    <Panel title="Rate limits" aside={aside}>
      {draft && (
        <LimitForm
          key={`${legKey(draft)} ${draft.kind} ${amountOf(draft)}`}
          initial={draft}
          legs={legs}
          onState={state}
          onCancel={() => setDraft(null)}
        />
      )}
      <ul>
        {limits.map((limit) => {
          const { load, basis, retries_cannot_help } = limit;
          const pace = { ...(policy.pace ?? NO_PACE), ...paceUnder(limit) };
          const isPaced = JSON.stringify(pace) === JSON.stringify(policy.pace);
          return (
            <li key={`${legKey(limit)} ${limit.kind}`} className="border-t pt-3">
              <div className="flex flex-wrap items-start gap-2 px-4">
                <div className="min-w-0 flex-1 basis-72">
                  <LegName leg={limit} />
                  <p className="mt-0.5 text-soft">
                    <span className="font-medium text-ink">{limitInWords(limit)}</span>, {LIMIT_BASES[basis]}.
                    {notesOn(limit)}
                  </p>
                </div>
                {basis === "given" && (
                  <Button variant="quiet" onClick={() => setGiven(givenBut(limit))}>
                    Remove
                  </Button>
                )}
                <Button onClick={() => setDraft(limit)}>Try another limit</Button>
                {!isPaced && (
                  <Button onClick={() => paceOn(limit, pace)}>
                    <Gauge /> Pace this leg at {paceInWords(paceUnder(limit))}
                  </Button>
                )}
              </div>
              {retries_cannot_help && (
                <p className="wrap-anywhere mt-2 px-4 text-rescued-ink">
                  More retries cannot help on {legName(limit)}: demand stays above capacity for longer than this policy
                  waits.
                </p>
              )}
              {load.length > 0 && <LoadChart limit={limit} />}
            </li>
          );
        })}
        {unused.map((limit) => (
          <li key={legKey(limit)} className="flex items-center justify-between gap-2 border-t px-4 py-2 text-soft">
            <span className="wrap-anywhere">A limit is stated for {legName(limit)}, which has no traffic here.</span>
            <Button variant="quiet" onClick={() => setGiven(givenBut(limit))}>
              Remove
            </Button>
          </li>
        ))}
      </ul>
    </Panel>
  );
}

function notesOn({ basis, refused, refusals_count, unrecorded_share, reproduced }: RateLimit): string {
  const notes = [
    basis !== "given" && ` It refused ${plural(refused, "attempt")}.`,
    refusals_count && " Refused attempts count against it.",
    unrecorded_share >= 0.05 && ` Traffic outside the record seems to use ${formatPercent(unrecorded_share)} of it.`,
    !reproduced && " The record does not pin it down, so go by the intervals.",
  ];
  return notes.filter(Boolean).join("");
}

function LoadChart({ limit }: { limit: RateLimit }) {
  const { kind } = limit;
  // A nightly job would be a sliver of its day, so the idle steps at either end are left out.
  const isBusy = ({ demand }: { demand: number }) => demand > 0;
  const load = limit.load.slice(Math.max(0, limit.load.findIndex(isBusy) - 2), limit.load.findLastIndex(isBusy) + 4);
  const ticks = countTicks(Math.max(...load.flatMap(({ demand, capacity }) => [demand, capacity])), 3);
  const spanMs = Date.parse(String(load.at(-1)?.at)) - Date.parse(String(load[0]?.at));

  function timeLabel(at: string): string {
    if (spanMs > DAY_MS) return `${formatDay(at)}, ${formatClock(at)}`;
    return spanMs > 15 * MINUTE_MS ? formatClock(at) : formatTime(at).slice(-8);
  }

  function tip(at: unknown) {
    const step = load.find((other) => other.at === at);
    if (!step) return null;
    const rows = [
      { label: "Demand", swatch: "bg-accent", value: formatCount(step.demand) },
      { label: "Capacity", swatch: "bg-ink", value: formatCount(step.capacity) },
    ];
    return <ChartTip title={formatTime(step.at)} rows={rows} />;
  }

  return (
    <div className="mt-3 pr-4 pb-1 pl-2">
      <p className="flex flex-wrap gap-x-3 pl-2 text-faint text-xs">
        <span className="mr-auto max-sm:w-full">
          First attempts, in {kind === "concurrency" ? "requests at once" : LIMIT_UNITS[kind]}
        </span>
        <LegendItem swatch="bg-accent">Demand</LegendItem>
        <LegendItem swatch="h-0.5! w-3! bg-ink">Capacity</LegendItem>
      </p>
      <ComposedChart
        responsive
        width="100%"
        height={140}
        data={load}
        margin={{ top: 12 }}
        aria-label={`Demand against capacity on ${legName(limit)}`}
      >
        <CartesianGrid {...GRID} />
        <XAxis {...AXIS} dataKey="at" tickFormatter={timeLabel} minTickGap={48} height={24} />
        <YAxis
          {...AXIS}
          width={40}
          tickSize={2}
          ticks={ticks}
          domain={[0, Math.max(...ticks)]}
          tickFormatter={formatCompact}
        />
        <Tooltip isAnimationActive={false} content={({ label }) => tip(label)} />
        <Area {...STEPS} dataKey="demand" stroke="var(--color-accent)" fill="var(--color-accent)" fillOpacity={0.25} />
        <Line {...STEPS} dataKey="capacity" stroke="var(--color-ink)" strokeDasharray="4 3" dot={false} />
      </ComposedChart>
    </div>
  );
}

const STEPS = { type: "stepAfter", isAnimationActive: false, activeDot: false } as const;
const KINDS = { requests: "Requests a minute", tokens: "Tokens a minute", concurrency: "Requests at once" };

interface LimitFormProps {
  initial: GivenLimit;
  legs: readonly Leg[];
  onState: (limit: GivenLimit) => void;
  onCancel: () => void;
}

function LimitForm({ initial, legs, onState, onCancel }: LimitFormProps) {
  const [leg, setLeg] = useState<Leg>({ provider: initial.provider, model: initial.model });
  const [kind, setKind] = useState(initial.kind);
  const [amount, setAmount] = useState(amountOf(initial) ?? null);
  const [burst, setBurst] = useState(initial.burst ?? null);
  const isRate = kind !== "concurrency";

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    if (amount === null) return;
    onState({ ...leg, kind, ...(isRate ? { per_minute: amount, burst: burst ?? undefined } : { concurrent: amount }) });
  }

  return (
    <form
      aria-label="A rate limit"
      onSubmit={submit}
      className="inline-form border-t pt-3 [&>.setting]:w-28! [&>.setting]:nth-1:w-60! [&>.setting]:nth-2:w-40!"
    >
      <SelectField
        label="Leg"
        value={legKey(leg)}
        options={Object.fromEntries(legs.map((one) => [legKey(one), legName(one)]))}
        onChange={(key) => setLeg(legs.find((one) => legKey(one) === key) ?? leg)}
      />
      <SelectField label="Counts" value={kind} options={KINDS} onChange={setKind} />
      <NumberField label="Limit" whole={!isRate} least={isRate ? 0.01 : 1} value={amount} onChange={setAmount} />
      {isRate && <NumberField label="Burst" value={burst} onChange={setBurst} blank="default" />}
      <span className="flex gap-1">
        <Button type="submit">Try this limit</Button>
        <Button variant="quiet" onClick={onCancel}>
          Cancel
        </Button>
      </span>
    </form>
  );
}
