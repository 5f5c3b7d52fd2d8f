import { use } from "react";
import { usePosted } from "@/components/api/use-posted";
import { useView } from "@/components/view/use-view";
import type { PolicyInput } from "@/lib/retry";
import type { SimulateReply, SimulateRequest } from "@/lib/wire/simulate";
import { SnapshotName } from "./snapshot";

export function useSimulation(policy: PolicyInput | undefined) {
  const { filter } = useView();
  const snapshot = use(SnapshotName);
  const body: SimulateRequest | null = policy ? { filter, policy, snapshot } : null;
  return usePosted<SimulateReply>("simulate", body);
}
