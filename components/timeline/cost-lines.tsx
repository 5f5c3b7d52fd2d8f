import { Unknown } from "@/components/ledger/unknown";
import { formatCount, formatExactUsd } from "@/lib/format/numbers";
import type { Bucket } from "@/lib/pricing/price";
import type { AttemptReply } from "@/lib/wire/dispatch";

const BUCKET_LABELS: Record<Bucket, string> = {
  input: "Fresh input",
  cache_read: "Cache read",
  cache_write: "Cache write",
  cache_write_1h: "Cache write, 1 h",
  output: "Output",
};

const ESTIMATE_SOURCES = {
  reservation: "Estimated from what the runtime reserved",
  runtime: "Estimated from the runtime's own token count",
  sibling: "Estimated from another attempt's input",
};

/** An attempt's cost, as tokens times rate. */
export function CostLines({ attempt }: { attempt: AttemptReply }) {
  const notes = notesOn(attempt);
  return (
    <div className="grid grid-cols-[minmax(0,1fr)_auto_auto_auto] gap-x-1.5 text-xs tabular-nums">
      {attempt.cost_lines.map(({ bucket, tokens, rate, usd }) => (
        <p key={bucket} className="col-span-full grid h-5 grid-cols-subgrid items-center whitespace-nowrap">
          <span className="truncate text-faint">{BUCKET_LABELS[bucket]}</span>
          <span className="text-right text-soft">{tokens === null ? <Unknown /> : formatCount(tokens)}</span>
          <span className="text-faint">× {rate === null ? "no rate" : `${formatExactUsd(rate)} / M`}</span>
          <span className="pl-2 text-right text-soft @lg:min-w-24">
            {usd === null ? <Unknown /> : formatExactUsd(usd)}
          </span>
        </p>
      ))}
      {notes.length > 0 && (
        <p className="wrap-anywhere col-span-full mt-0.5 text-2xs text-faint normal-nums">{notes.join(". ")}.</p>
      )}
    </div>
  );
}

function notesOn({ rate, cost_basis, estimate_basis, estimated_usd, usage }: AttemptReply): string[] {
  const notes: string[] = [];
  if (estimate_basis && estimated_usd !== null) {
    notes.push(`${ESTIMATE_SOURCES[estimate_basis]} at ${formatExactUsd(estimated_usd)}, and left out of known spend`);
  }
  if (cost_basis === "reported") notes.push("The runtime reported this cost");
  if (usage?.reasoning_tokens) notes.push(`Output includes ${formatCount(usage.reasoning_tokens)} reasoning tokens`);
  if (rate) notes.push(rate.source === "project" ? "This project's own price" : `Catalogue price of ${rate.ref}`);
  if (rate?.above_tokens != null) notes.push(`Tier for prompts above ${formatCount(rate.above_tokens)} tokens`);
  return notes;
}
