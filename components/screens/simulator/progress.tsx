import { useEffect, useState } from "react";
import { cancelAsking } from "@/components/shared/api/request";
import { useApi } from "@/components/shared/filter/use-api";
import { Button } from "@/components/shared/ui/button";
import { PROGRESS_MS, progressInWords } from "@/lib/contract/progress";
import type { Progress } from "@/lib/contract/schemas/simulate";

/** Is mounted while a simulation or a search is awaited. It floats, so that nothing moves when it appears. */
export function SlowProgress() {
  const [isSlow, setIsSlow] = useState(false);
  useEffect(() => {
    const timer = setTimeout(setIsSlow, PROGRESS_MS.after, true);
    return () => clearTimeout(timer);
  }, []);
  const { data } = useApi<Progress>("simulate/progress", isSlow ? {} : null, { refreshInterval: PROGRESS_MS.every });
  if (!isSlow) return null;
  return (
    <div className="floating fixed right-4 bottom-4 z-20 ml-4 flex items-center gap-4 py-2 pr-2 pl-4">
      <p role="status" className="tabular-nums">
        {progressInWords(data ?? { stage: "idle", done: null, total: null })}
      </p>
      <Button onClick={cancelAsking}>Cancel</Button>
    </div>
  );
}
