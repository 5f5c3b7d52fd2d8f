"use client";

import { Plus } from "lucide-react";
import { AlertButton } from "@/components/shared/alerts/alert-button";
import { monthlyBudget, nameFor, STARTS } from "@/components/shared/alerts/rules";
import { Only } from "@/components/shared/api/viewer";
import { useApi } from "@/components/shared/filter/use-api";
import { useView } from "@/components/shared/filter/use-view";
import { LIVE_INTERVAL_MS } from "@/components/shared/filter/view";
import { TopBar } from "@/components/shared/shell/top-bar";
import { Button } from "@/components/shared/ui/button";
import { useRowLinkKeys } from "@/components/shared/ui/link";
import { EmptyState, Loaded } from "@/components/shared/ui/loaded";
import { Panel } from "@/components/shared/ui/panel";
import { isBudget, type When } from "@/lib/contract/alerts";
import type { Alert, Firing } from "@/lib/contract/schemas/alert";
import type { Rows } from "@/lib/contract/totals";
import { History } from "./history";
import { RuleRow } from "./rule-row";

const ALWAYS_LIVE = { refreshInterval: LIVE_INTERVAL_MS, keepPreviousData: false };

export function AlertsScreen() {
  const { project, ready } = useView();
  const alerts = useApi<Rows<Alert>>("alerts", ready ? {} : null, ALWAYS_LIVE);
  const history = useApi<Rows<Firing>>("alerts/history", ready ? {} : null, ALWAYS_LIVE);
  useRowLinkKeys();
  const add = (
    <Button variant="primary" className="ml-auto">
      <Plus /> New alert
    </Button>
  );
  return (
    <>
      <TopBar>
        <h1 className="font-semibold">Alerts</h1>
        {ready && <AlertButton when={STARTS.failure_rate} filter={{}} trigger={add} />}
      </TopBar>
      <div key={project.name} className="mx-auto grid max-w-300 grid-cols-1 gap-4 p-4 lg:p-5">
        <Panel title="Rules">
          <Loaded request={alerts} what="the alerts" height="h-40">
            {({ rows }) => (
              <>
                {rows.length === 0 && (
                  <EmptyState
                    title="No alerts yet"
                    detail="An alert tells a webhook when something is wrong, and again when it is over."
                    className="pt-0"
                  />
                )}
                <ul>
                  {rows
                    .toSorted((a, b) => Math.sign(b.firing.length) - Math.sign(a.firing.length))
                    .map((alert) => (
                      <RuleRow
                        key={alert.id}
                        alert={alert}
                        onChanged={() => Promise.all([alerts.mutate(), history.mutate()])}
                      />
                    ))}
                </ul>
              </>
            )}
          </Loaded>
          <Only to="admin">
            <Suggestions made={alerts.data?.rows} />
          </Only>
        </Panel>
        <Panel title="History">
          <Loaded request={history} what="the history" height="h-40">
            {({ rows }) => <History firings={rows} />}
          </Loaded>
        </Panel>
      </div>
    </>
  );
}

function kindOf(when: When): string {
  if ("finding" in when) return when.finding;
  return isBudget(when) ? "budget" : when.metric;
}

/** The rules that most projects want, until this one has them. */
function Suggestions({ made }: { made: readonly Alert[] | undefined }) {
  const offers: [When, string][] = [
    [{ finding: "outage" }, "A leg fails far more than it usually does."],
    [STARTS.spend_growth, "An hour costs twice as much as any last week."],
    [STARTS.dispatches, "No dispatch has come for six hours."],
    [monthlyBudget(), "A month's spend passes a limit."],
  ];
  // One that has been made is hidden and not removed, since its dialog may still be showing a secret.
  const isMade = (when: When) => !made || made.some((alert) => kindOf(alert.when) === kindOf(when));
  return (
    <div hidden={offers.every(([when]) => isMade(when))} className="border-t px-4 py-3">
      <h3 className="mb-2 text-faint text-xs">Suggested</h3>
      <div className="grid grid-cols-1 gap-2 sm:grid-cols-2 xl:grid-cols-4">
        {offers.map(([when, meaning]) => {
          const card = (
            <button
              type="button"
              hidden={isMade(when)}
              className="grid content-start rounded-md border border-edge border-dashed px-3 py-2 text-left hover:bg-wash"
            >
              <span className="flex items-center gap-1.5 font-medium">
                <Plus className="size-3.5 text-faint" /> {nameFor(when)}
              </span>
              <span className="text-faint text-xs">{meaning}</span>
            </button>
          );
          return <AlertButton key={kindOf(when)} when={when} filter={{}} trigger={card} />;
        })}
      </div>
    </div>
  );
}
