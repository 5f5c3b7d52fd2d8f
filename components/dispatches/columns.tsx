import { columnVisibilityFeature, createColumnHelper, tableFeatures } from "@tanstack/react-table";
import { Duration } from "@/components/ledger/duration";
import { LegName } from "@/components/ledger/leg-name";
import { Money } from "@/components/ledger/money";
import { hasUncostedAttempt, knownDuration } from "@/components/ledger/partial";
import { ToneLabel } from "@/components/ledger/tone-label";
import { toneOf } from "@/components/ledger/tones";
import { Miniature } from "@/components/timeline/miniature";
import type { DispatchReply } from "@/lib/wire/dispatch";
import { StartedCell } from "./started-cell";
import { StopCell } from "./stop-cell";
import { TextCell } from "./text-cell";

export const COLUMN_LABELS = {
  started: "Started",
  outcome: "Outcome",
  attempts: "Attempts",
  leg: "Last leg",
  stop: "Stop",
  error: "Last error",
  purpose: "Purpose",
  runtime: "Runtime",
  session: "Session",
  duration: "Duration",
  waiting: "Waiting",
  cost: "Cost",
} as const;

export type ColumnId = keyof typeof COLUMN_LABELS;

export const COLUMN_IDS = Object.keys(COLUMN_LABELS) as ColumnId[];
export const HIDDEN_AT_FIRST: ColumnId[] = ["error", "purpose", "runtime", "session"];
export const NUMERIC_COLUMNS: readonly string[] = ["duration", "waiting", "cost"] satisfies ColumnId[];

const CELLS: Record<ColumnId, (row: DispatchReply) => React.ReactNode> = {
  started: (row) => <StartedCell dispatch={row} />,
  outcome: (row) => <ToneLabel tone={toneOf(row)} />,
  attempts: (row) => <Miniature attempts={row.attempts} />,
  leg: (row) => {
    const last = row.attempts.at(-1);
    return <div className="max-w-56">{last && <LegName leg={last.leg} />}</div>;
  },
  stop: (row) => <StopCell dispatch={row} />,
  error: (row) => <TextCell text={row.attempts.findLast(({ error }) => error)?.error ?? null} />,
  purpose: (row) => <TextCell text={row.purpose} />,
  runtime: (row) => <TextCell text={row.runtime} />,
  session: (row) => <TextCell text={row.session_id} />,
  duration: (row) => <Duration {...knownDuration(row)} />,
  waiting: (row) => (
    <span className={row.waiting_ms === 0 ? "text-faint" : undefined}>
      <Duration ms={row.waiting_ms} atLeast={row.unrecorded_waits > 0} />
    </span>
  ),
  cost: (row) => <Money usd={row.known_usd} atLeast={hasUncostedAttempt(row)} />,
};

export const features = tableFeatures({ columnVisibilityFeature });
const helper = createColumnHelper<typeof features, DispatchReply>();

export const columns = helper.columns(
  COLUMN_IDS.map((id) => helper.display({ id, header: COLUMN_LABELS[id], cell: ({ row }) => CELLS[id](row.original) })),
);
