import { FindingsScreen } from "@/components/findings/findings-screen";
import { DataGate } from "@/components/shell/data-gate";

export const metadata = { title: "Findings" };

export default function FindingsPage() {
  return (
    <DataGate title="Findings">
      <FindingsScreen />
    </DataGate>
  );
}
