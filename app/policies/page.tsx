import { PoliciesScreen } from "@/components/screens/policies/policies-screen";

export const metadata = { title: "Policies" };

export default function PoliciesPage() {
  return <PoliciesScreen />;
}
