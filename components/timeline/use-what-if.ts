import { useApi } from "@/components/api/use-api";
import { usePosted } from "@/components/api/use-posted";
import { DAY_MS, periodFilter } from "@/components/view/range";
import { useView } from "@/components/view/use-view";
import type { Leg, Policy } from "@/lib/retry";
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
  const legs = rows.map(
    ({ key }): Leg => ({ provider: key.provider?.toString() ?? null, model: key.model?.toString() ?? null }),
  );
  return { request, legs: legs.filter(({ model }) => model !== null) };
}
