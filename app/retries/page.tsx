import { RetriesScreen } from "@/components/retries/retries-screen";
import { DataGate } from "@/components/shell/data-gate";

export const metadata = { title: "Retries" };

export default function RetriesPage() {
  return (
    <DataGate title="Retries">
      <RetriesScreen />
    </DataGate>
  );
}
