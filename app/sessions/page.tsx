import { SessionsScreen } from "@/components/sessions/sessions-screen";
import { DataGate } from "@/components/shell/data-gate";

export const metadata = { title: "Sessions" };

export default function SessionsPage() {
  return (
    <DataGate title="Sessions">
      <SessionsScreen />
    </DataGate>
  );
}
