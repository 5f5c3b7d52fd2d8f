import type { ReactNode } from "react";
import useSWR, { mutate } from "swr";
import { requestWithProgress } from "@/components/shared/api/request";
import { ShareBar } from "@/components/shared/charts/parts";
import { useApi } from "@/components/shared/filter/use-api";
import { useView } from "@/components/shared/filter/use-view";
import { RULE_LABELS } from "@/components/shared/ledger/words";
import { Button } from "@/components/shared/ui/button";
import { EmptyState, Loaded } from "@/components/shared/ui/loaded";
import { PROGRESS_MS } from "@/lib/contract/progress";
import type { FindingsProgress, FindingsReply } from "@/lib/contract/schemas/finding";

/** Findings cost more than figures do, so live mode asks for them less often. */
const LIVE_INTERVAL_MS = 30_000;
const PROGRESS = "the progress of findings";

class Cancelled extends Error {}

/** Screens share one search, so it outlasts the one that began it. A new search ends it. */
let running = new AbortController();

async function search(url: string): Promise<FindingsReply> {
  running.abort();
  running = new AbortController();
  const { signal } = running;
  // Null stands for a slow search that has not yet reached its first rule, and false for none that is slow.
  let [latest, isSlow]: [FindingsProgress | null, boolean] = [null, false];
  const show = () => !signal.aborted && mutate(PROGRESS, isSlow && latest);
  const timer = setTimeout(() => {
    isSlow = true;
    show();
  }, PROGRESS_MS.after);
  show();
  try {
    return await requestWithProgress(url, signal, (progress: FindingsProgress) => {
      latest = progress;
      if (isSlow) show();
    });
  } catch (error) {
    throw signal.aborted ? new Cancelled() : error;
  } finally {
    clearTimeout(timer);
  }
}

export function useFindings(paused = false) {
  const { filter, view } = useView();
  return useApi<FindingsReply>("findings", paused ? null : { ...filter, progress: "true" }, {
    fetcher: search,
    refreshInterval: view.live ? LIVE_INTERVAL_MS : 0,
  });
}

interface LoadedFindingsProps {
  request: ReturnType<typeof useFindings>;
  height: string;
  children: (reply: FindingsReply) => ReactNode;
}

/** As `Loaded`, but a slow search says how far it has come, and can be cancelled. */
export function LoadedFindings({ request, height, children }: LoadedFindingsProps) {
  const progress = useSWR<FindingsProgress | null | false>(PROGRESS, null).data;
  const isSlow = progress !== undefined && progress !== false;
  const isAsked = request.isLoading || (request.error !== undefined && request.isValidating);
  if (isAsked && isSlow) {
    const step = progress && `Rule ${progress.done + 1} of ${progress.total}: ${RULE_LABELS[progress.rule]}`;
    return (
      <EmptyState title="Looking for findings…" detail={step ?? "Counting the dispatches"} className={height}>
        <ShareBar
          parts={[{ swatch: "bg-accent", count: progress?.done ?? 0 }]}
          total={progress?.total ?? 1}
          className="w-40 self-center"
        />
        <Button onClick={() => running.abort()}>Cancel</Button>
      </EmptyState>
    );
  }
  if (request.error instanceof Cancelled) {
    return (
      <EmptyState title="The search for findings was cancelled" detail="A shorter range is quicker." className={height}>
        <Button disabled={request.isValidating} onClick={() => request.mutate()}>
          Search again
        </Button>
      </EmptyState>
    );
  }
  return (
    <Loaded request={request} what="the findings" height={height}>
      {children}
    </Loaded>
  );
}
