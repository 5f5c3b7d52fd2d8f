import { LegsScreen } from "@/components/legs/legs-screen";
import { DataGate } from "@/components/shell/data-gate";

export const metadata = { title: "Legs" };

export default function LegsPage() {
  return (
    <DataGate title="Legs">
      <LegsScreen />
    </DataGate>
  );
}
