import clsx from "clsx";
import { useQueryStates } from "nuqs";
import { useFacet } from "@/components/shared/filter/facets";
import { useEvidenceHref } from "@/components/shared/filter/links";
import { periodFilter, previousPeriod } from "@/components/shared/filter/range";
import { useApi } from "@/components/shared/filter/use-api";
import { useView } from "@/components/shared/filter/use-view";
import { percent } from "@/components/shared/format/change";
import { formatTime, toLocalInput } from "@/components/shared/format/times";
import { Term } from "@/components/shared/ledger/labels";
import { Money, Unknown } from "@/components/shared/ledger/values";
import { type Column, DataTable, FIGURE_COLUMN, TEXT_COLUMN } from "@/components/shared/tables/data-table";
import { Link } from "@/components/shared/ui/link";
import { EmptyState, Loaded } from "@/components/shared/ui/loaded";
import { Panel } from "@/components/shared/ui/panel";
import { formatCount, formatPercent, formatUsd, plural, shareOf } from "@/lib/base/numbers";
import { TAG_PREFIX } from "@/lib/contract/filter";
import { SPEND_PARTS, type SpendPart } from "@/lib/contract/names";
import type { SpendChange, SpendSide } from "@/lib/contract/schemas/spend";
import type { Rows } from "@/lib/contract/totals";
import { SignedMoney } from "./amounts";
import { COMPARISON } from "./comparison";

const METHOD = "Each part is what its own change adds, after those above it. They add up to the change in known spend.";
const CONTROL = "field h-7 min-w-0 max-w-48 text-ink text-xs";

export function ChangePanel() {
  const { filter, range } = useView();
  const [state, setState] = useQueryStates(COMPARISON, { history: "push" });
  const { tag } = state;
  const tags = useApi<Rows<{ key: string }>>("tags", filter).data?.rows.map(({ key }) => key) ?? [];
  const groups = useFacet(TAG_PREFIX + tag, tag === null, false);
  // Releases are usually named in order, so the last two make the likeliest pair.
  const values = (groups.data?.rows ?? [])
    .flatMap(({ value }) => value?.toString() ?? [])
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const sides = { before: state.before ?? values.at(-2) ?? "", after: state.after ?? values.at(-1) ?? "" };
  const usual = tag ? range : previousPeriod(range);
  const earlier = {
    fromMs: state.before_from?.getTime() ?? usual.fromMs,
    toMs: state.before_to?.getTime() ?? usual.toMs,
  };
  const { from, to } = periodFilter(earlier);
  const params = { ...filter, before_from: from, before_to: to, ...(tag && { tag, ...sides }) };
  const request = useApi<SpendChange>("spend/change", groups.isLoading ? null : params);

  const valueChoice = (side: "before" | "after") => (
    <select
      aria-label={`Value ${side}`}
      value={sides[side]}
      onChange={({ target }) => setState({ [side]: target.value })}
      className={CONTROL}
    >
      {[...new Set([...values, sides[side], ""])].map((value) => (
        <option key={value} value={value}>
          {value || "none"}
        </option>
      ))}
    </select>
  );
  const timeChoice = (name: "before_from" | "before_to", label: string, atMs: number) => (
    <input
      type="datetime-local"
      aria-label={label}
      value={toLocalInput(atMs)}
      onChange={({ target }) => target.value && setState({ [name]: new Date(target.value) }, { history: "replace" })}
      className={CONTROL}
    />
  );
  const controls = (
    <span className="flex flex-wrap items-center gap-1.5">
      <select
        aria-label="Compare"
        value={tag ?? ""}
        onChange={({ target }) =>
          setState({ tag: target.value || null, before: null, after: null, before_from: null, before_to: null })
        }
        className={CONTROL}
      >
        <option value="">Against another range</option>
        {[...new Set([...tags, tag ?? []].flat())].map((key) => (
          <option key={key} value={key}>{`Tag ${key}`}</option>
        ))}
      </select>
      <span className="flex flex-wrap items-center gap-1.5">
        {tag ? valueChoice("before") : timeChoice("before_from", "Earlier range, from", earlier.fromMs)}
        to
        {tag ? valueChoice("after") : timeChoice("before_to", "Earlier range, to", earlier.toMs)}
      </span>
    </span>
  );
  return (
    <Panel title={<Term meaning={METHOD}>Why did spend change?</Term>} aside={controls}>
      <Loaded request={request} what="the comparison" height="h-66">
        {(change) => <Change change={change} />}
      </Loaded>
    </Panel>
  );
}

interface Part {
  label: string;
  unit: string;
  measure: (side: SpendSide) => number | null;
  format: (value: number) => string;
}

const signedPercent = (share: number) => (share < 0 ? "−" : "") + formatPercent(Math.abs(share));

const PARTS: Record<SpendPart, Part> = {
  volume: { label: "Volume", unit: "answers", measure: (side) => side.answers, format: formatCount },
  tokens: {
    label: "Tokens for each call",
    unit: "tokens",
    measure: (side) => side.tokens_per_answer,
    format: formatCount,
  },
  cache: {
    label: "Cache hits",
    unit: "of the prompts' price saved",
    measure: (side) => side.cache_saving,
    format: signedPercent,
  },
  model_mix: {
    label: "Model mix and prices",
    unit: "a million tokens",
    measure: (side) => side.usd_per_million_tokens,
    format: formatUsd,
  },
  other: { label: "Costs with no token counts", unit: "", measure: () => null, format: String },
  retries: {
    label: "Retries",
    unit: "of spend wasted",
    measure: (side) => shareOf(Number(side.wasted_usd), Number(side.known_usd)),
    format: formatPercent,
  },
};

function Change({ change: { before, after, change_usd, parts } }: { change: SpendChange }) {
  const firstAt = useView().project.first_started_at;
  if (before.dispatches === 0) {
    return (
      <EmptyState
        title="Nothing to compare with"
        detail="The earlier side has no dispatches. Choose another range, or a tag."
      />
    );
  }
  const unknown = before.unknown_attempts + after.unknown_attempts;
  const largest = Math.max(...Object.values(parts ?? {}).map((usd) => Math.abs(Number(usd))));
  const columns: Column<{ part: SpendPart; usd: string }>[] = [
    { id: "part", header: "Cause", style: TEXT_COLUMN, cell: ({ part }) => PARTS[part].label },
    {
      id: "effect",
      header: "Effect",
      style: `${FIGURE_COLUMN} min-w-24`,
      cell: ({ usd }) => <SignedMoney usd={usd} plus />,
    },
    {
      id: "bar",
      header: <span className="sr-only">Size</span>,
      style: "w-1/2 max-sm:hidden",
      cell: ({ usd }) => <EffectBar share={largest > 0 ? Number(usd) / largest : 0} />,
    },
    {
      id: "measure",
      header: "From, to",
      style: "w-1/2",
      cell: ({ part }) => {
        const { measure, format, unit } = PARTS[part];
        const [was, is] = [measure(before), measure(after)].map((value) =>
          value === null ? <Unknown /> : format(value),
        );
        return (
          unit && (
            <>
              {was} → {is} <span className="text-faint">{unit}</span>
            </>
          )
        );
      },
    },
  ];
  return (
    <>
      <p role="status" className="flex flex-wrap items-baseline gap-x-3 gap-y-1 px-4 pb-3">
        <span className="font-semibold text-[1.375rem] leading-8 tracking-tight">
          <SignedMoney usd={change_usd} plus />
        </span>
        <span>
          from <SideLink side={before} /> to <SideLink side={after} />
        </span>
        {firstAt && before.filter.to !== after.filter.to && firstAt > String(before.filter.from) && (
          <span className="text-faint text-xs">The records begin only on {formatTime(firstAt)}.</span>
        )}
        {unknown > 0 && (
          <span className="text-xs **:whitespace-normal">
            <Unknown>{`Without ${plural(unknown, "attempt")} of unknown cost, so the true change may differ either way`}</Unknown>
          </span>
        )}
      </p>
      {parts && (
        <DataTable
          name="change"
          label="Causes of the change"
          columns={columns}
          rows={SPEND_PARTS.map((part) => ({ part, usd: parts[part] })).filter(
            ({ part, usd }) => part !== "other" || usd !== "0",
          )}
          rowId={({ part }) => part}
        />
      )}
    </>
  );
}

function SideLink({ side }: { side: SpendSide }) {
  return (
    <Link href={useEvidenceHref()(side.filter)} className="link font-medium">
      <Money usd={side.known_usd} atLeast={side.unknown_attempts > 0} />
    </Link>
  );
}

/** A rise goes right of the middle, and a fall left. */
function EffectBar({ share }: { share: number }) {
  return (
    <span
      aria-hidden
      className="relative block h-3 before:absolute before:-inset-y-1 before:left-1/2 before:w-px before:bg-edge"
    >
      <span
        style={{ width: percent(Math.abs(share) / 2) }}
        className={clsx(
          "absolute inset-y-0.5 rounded-xs",
          share > 0 ? "left-1/2 bg-accent/70" : "right-1/2 bg-cancelled",
        )}
      />
    </span>
  );
}
