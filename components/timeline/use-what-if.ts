import { useApi } from "@/components/api/use-api";
import { usePosted } from "@/components/api/use-posted";
import { legOfKey } from "@/components/view/leg-filter";
import { periodFilter } from "@/components/view/range";
import { useView } from "@/components/view/use-view";
import type { Policy } from "@/lib/retry";
import { DAY_MS } from "@/lib/time-units";
import type { DispatchReply } from "@/lib/wire/dispatch";
import type { WhatIfReply, WhatIfRequest } from "@/lib/wire/simulate";
import type { BreakdownRow, Rows } from "@/lib/wire/totals";

/** The dispatch under another policy, and the legs that had traffic around it. */
export function useWhatIf(dispatch: DispatchReply, policy: Policy | undefined) {
  const { range } = useView();
  const startMs = Date.parse(dispatch.started_at);
  // Learning from the simulator's own range keeps the two in step, unless it is shorter than the default day.
  const rangeServes = range.toMs - range.fromMs >= DAY_MS;
  const body: WhatIfRequest | null = policy
    ? { id: dispatch.id, policy, filter: rangeServes ? periodFilter(range) : undefined }
    : null;
  const request = usePosted<WhatIfReply>("simulate/dispatch", body);

  const day = periodFilter({ fromMs: startMs - DAY_MS / 2, toMs: startMs + DAY_MS / 2 });
  const rows = useApi<Rows<BreakdownRow>>("breakdown", policy ? { ...day, by: "leg" } : null).data?.rows ?? [];
  return { request, legs: rows.map(legOfKey).filter(({ model }) => model !== null) };
}
