import { DataGate } from "@/components/shell/data-gate";
import { SimulatorScreen } from "@/components/simulator/simulator-screen";

export const metadata = { title: "Simulator" };

export default function SimulatorPage() {
  return (
    <DataGate title="Simulator" live={false}>
      <SimulatorScreen />
    </DataGate>
  );
}
