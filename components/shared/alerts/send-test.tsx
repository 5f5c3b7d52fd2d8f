import { useState } from "react";
import { apiUrl, requestJson } from "@/components/shared/api/request";
import { useView } from "@/components/shared/filter/use-view";
import { Button } from "@/components/shared/ui/button";
import { useAction } from "@/components/shared/ui/use-action";
import type { Alert, TestResult } from "@/lib/contract/schemas/alert";
import type { Rows } from "@/lib/contract/totals";

/** A button and its result, for a row that wraps. */
export function SendTest({ alert: { id, notify } }: { alert: Alert }) {
  const url = apiUrl(`alerts/${id}/test`, { project: useView().project.name });
  const [hasArrived, setHasArrived] = useState(false);
  const { submit, working, problem } = useAction(async () => {
    setHasArrived(false);
    const { rows } = await requestJson<Rows<TestResult>>(url, { method: "POST" });
    const problems = rows.flatMap(({ problem }, index) => (problem ? `${notify[index]?.url}: ${problem}` : []));
    if (problems.length > 0) throw new Error(problems.join(" "));
    setHasArrived(true);
  });
  if (notify.length === 0) return null;
  return (
    <>
      <Button disabled={working} onClick={submit}>
        {working ? "Sending…" : "Send a test"}
      </Button>
      <p
        role="status"
        className={`wrap-anywhere order-last w-full text-xs empty:hidden ${problem ? "text-failed-ink" : "text-ok-ink"}`}
      >
        {problem ?? (hasArrived ? "The test arrived." : "")}
      </p>
    </>
  );
}
