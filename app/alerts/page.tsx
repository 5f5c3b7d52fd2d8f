import { AlertsScreen } from "@/components/screens/alerts/alerts-screen";

export const metadata = { title: "Alerts" };

export default function AlertsPage() {
  return <AlertsScreen />;
}
