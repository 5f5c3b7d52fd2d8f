import { ToneLabel } from "@/components/ledger/tone-label";
import { toneOf } from "@/components/ledger/tones";
import { STOP_WORDS } from "@/components/ledger/words";
import { plural } from "@/lib/format/numbers";
import type { Fate } from "@/lib/wire/simulate";

export function FateLabel({ fate: { outcome, attempts, stop } }: { fate: Fate }) {
  return (
    <span title={stop ? STOP_WORDS[stop].label : undefined}>
      <ToneLabel tone={toneOf({ outcome, rescued: outcome === "ok" && attempts > 1 })} />
      <span className="ml-2 text-faint text-xs">{plural(attempts, "attempt")}</span>
    </span>
  );
}
