import { DispatchesScreen } from "@/components/dispatches/dispatches-screen";
import { DataGate } from "@/components/shell/data-gate";

export const metadata = { title: "Dispatches" };

export default function DispatchesPage() {
  return (
    <DataGate title="Dispatches">
      <DispatchesScreen />
    </DataGate>
  );
}
