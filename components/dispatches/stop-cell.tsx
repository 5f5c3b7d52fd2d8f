import { InferredMark } from "@/components/ledger/inferred-mark";
import { Unknown } from "@/components/ledger/unknown";
import { STOP_WORDS } from "@/components/ledger/words";
import type { DispatchReply } from "@/lib/wire/dispatch";

export function StopCell({ dispatch: { stop, stop_basis } }: { dispatch: DispatchReply }) {
  if (stop === null) return null;
  if (stop === "unknown") return <Unknown />;
  return (
    <>
      <span title={STOP_WORDS[stop].meaning}>{STOP_WORDS[stop].label}</span>
      {stop_basis === "inferred" && <InferredMark of="stop" />}
    </>
  );
}
