import { z } from "zod";
import { DOMAINS } from "@/lib/ledger/words";
import { each, leg, whole } from "./values";

export const domainsRowSchema = z
  .object({
    leg,
    attempts: whole.describe("Its attempts that have a failure domain."),
    domains: each(DOMAINS, whole).partial(),
  })
  .meta({ id: "DomainsRow", description: "What failed on a leg." });
export type DomainsRow = z.infer<typeof domainsRowSchema>;
