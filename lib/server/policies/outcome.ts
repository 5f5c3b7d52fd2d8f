import { againstPrediction, helpOf } from "@/lib/analysis/did-it-help";
import { LegworkError } from "@/lib/base/errors";
import type { PolicyOutcome } from "@/lib/contract/schemas/named-policy";
import { legKey, legName } from "@/lib/core/ledger/leg";
import { projectIdOf } from "@/lib/server/db/projects";
import { type Asker, simulatePolicy } from "@/lib/server/simulator/simulations";
import { versionsOf } from "./store";

/** What happened under a version, against its prediction and against the policy that it replaced. */
export async function outcomeOf(asker: Asker, name: string, wanted: number | undefined): Promise<PolicyOutcome> {
  const versions = await versionsOf(asker.db, await projectIdOf(asker.db, asker.project), name);
  const place = versions.findIndex(({ version }) => version === (wanted ?? version));
  const [chosen, before] = [versions[place], versions[place + 1]];
  if (!chosen) throw new LegworkError("not_found", `The policy ${name} has no version ${wanted}.`);
  const { version, filter, prediction } = chosen;
  const formerPolicy = before?.policy ?? prediction?.recorded_policy?.policy;

  const request = { filter, policy: formerPolicy ?? chosen.policy };
  let reply = await simulatePolicy(asker, request);
  // A policy that keeps under a limit is never refused, so its traffic no longer shows the limit that the former one met.
  const seen = new Set(reply.rate_limits.filter(({ reproduced }) => reproduced).map(legKey));
  const known = versions.slice(place).find((other) => other.prediction)?.prediction?.rate_limits ?? [];
  const carried = known.filter((limit) => !seen.has(legKey(limit)) && reply.legs.map(legKey).includes(legKey(limit)));
  if (formerPolicy && carried.length > 0) reply = await simulatePolicy(asker, { ...request, rate_limits: carried });

  const { dispatches, recorded, simulated, policy } = reply;
  const isDoubtful = carried.some(({ reproduced }) => !reproduced);
  const unsupported_figures = [...new Set([...reply.unsupported_figures, ...(isDoubtful ? ["failed" as const] : [])])];
  const former =
    formerPolicy && dispatches > 0
      ? { policy, version: before?.version ?? null, simulated, unsupported_figures }
      : null;
  const assumed = carried.map((limit) => `The rate limit of ${legName(limit)} is taken to be as in the prediction.`);
  return {
    ...{ version, dispatches, observed: dispatches > 0 ? recorded : null, former },
    verdict: helpOf(dispatches, recorded.failed, former),
    against_prediction: againstPrediction(dispatches, recorded.failed, prediction),
    warnings: former ? [...assumed, ...reply.warnings] : [],
  };
}
