import type { Domain, Leg } from "@/lib/ledger/words";

/** `GET /domains`: what failed on a leg. The leg with the most failures comes first. */
export interface DomainsRow {
  leg: Leg;
  /** Its attempts that have a failure domain. */
  attempts: number;
  domains: Partial<Record<Domain, number>>;
}
