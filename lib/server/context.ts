import type { Guard } from "./alerts/guard";
import type { Capacity } from "./process/capacity";
import type { Simulator } from "./simulator/simulator";
import type { Databases } from "./storage/databases";

/** All that a running server has one of. `main.ts` makes it at the start, and every request is handed it. */
export interface Context {
  readonly databases: Databases;
  /** Null where none is set, and the server then trusts whoever can reach it on loopback. */
  readonly password: string | null;
  /** How many proxies stand between callers and this server. */
  readonly proxies: number;
  /** The address that links in notices begin with. Null leaves it to the one by which each alert was saved. */
  readonly publicUrl: string | null;
  readonly webhookGuard: Guard;
  /** How many replies this process has sent with each status. */
  readonly replies: Map<number, number>;
  readonly capacity: Capacity;
  readonly simulator: Simulator;
}
