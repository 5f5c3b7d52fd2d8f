import type { SimulateReply } from "@/lib/wire/simulate";

/** One policy's latest answer. */
export interface Trial {
  name: string;
  reply: SimulateReply;
  /** It is the one in the editor. */
  active: boolean;
}
