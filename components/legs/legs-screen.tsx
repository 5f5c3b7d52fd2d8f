"use client";

import { useApi } from "@/components/api/use-api";
import { PanelScreen } from "@/components/view/panel-screen";
import { useView } from "@/components/view/use-view";
import type { BreakdownRow, Rows } from "@/lib/wire/totals";
import { DomainsPanel } from "./domains-panel";
import { FallbacksPanel } from "./fallbacks-panel";
import { FiguresPanel } from "./figures-panel";
import { HealthPanel } from "./health-panel";

export function LegsScreen() {
  const legs = useApi<Rows<BreakdownRow>>("breakdown", { ...useView().filter, by: "leg" });
  return (
    <PanelScreen>
      {() => (
        <>
          <HealthPanel legs={legs} />
          <FiguresPanel legs={legs} />
          <DomainsPanel />
          <FallbacksPanel />
        </>
      )}
    </PanelScreen>
  );
}
