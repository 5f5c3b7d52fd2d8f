import { DataGate } from "@/components/shell/data-gate";
import { SpendScreen } from "@/components/spend/spend-screen";

export const metadata = { title: "Spend" };

export default function SpendPage() {
  return (
    <DataGate title="Spend">
      <SpendScreen />
    </DataGate>
  );
}
