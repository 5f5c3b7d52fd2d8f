import { usePosted } from "@/components/api/use-posted";
import { useView } from "@/components/view/use-view";
import type { PolicyInput } from "@/lib/retry";
import type { SimulateReply, SimulateRequest } from "@/lib/wire/simulate";

export function useSimulation(policy: PolicyInput | undefined) {
  const { filter } = useView();
  const body: SimulateRequest | null = policy ? { filter, policy } : null;
  return usePosted<SimulateReply>("simulate", body);
}
