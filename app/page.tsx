import { OverviewScreen } from "@/components/overview/overview-screen";
import { DataGate } from "@/components/shell/data-gate";

export const metadata = { title: "Overview · Legwork" };

export default function OverviewPage() {
  return (
    <DataGate title="Overview">
      <OverviewScreen />
    </DataGate>
  );
}
