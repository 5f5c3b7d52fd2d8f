import { againstPrediction, helpOf } from "@/lib/analysis/did-it-help";
import { LegworkError } from "@/lib/base/errors";
import type { FilterInput } from "@/lib/contract/filter";
import type { PolicyOutcome } from "@/lib/contract/schemas/named-policy";
import { legKey, legName } from "@/lib/core/ledger/leg";
import { projectIdOf } from "@/lib/server/db/projects";
import { parseFilter } from "@/lib/server/filter/filter";
import { summary } from "@/lib/server/reads/figures";
import { scopeOf } from "@/lib/server/reads/scope";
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

  // A policy with no ladder is replayed with the fallbacks in the record, and those may be this version's own doing.
  const isNewLadder = formerPolicy && !formerPolicy.ladder && chosen.policy.ladder;
  const fellBack = isNewLadder && (before ? await hadFallbacks(asker, before.filter) : prediction?.has_fallbacks);
  const request = {
    filter,
    policy: { ...(formerPolicy ?? chosen.policy), ...(isNewLadder && !fellBack && { ladder: [] }) },
  };
  let reply = await simulatePolicy(asker, request);
  // A policy that keeps under a limit is never refused, so its traffic no longer shows the limit that the former one met.
  const seen = new Set(reply.rate_limits.filter(({ reproduced }) => reproduced).map(legKey));
  const known = versions.slice(place).find((other) => other.prediction)?.prediction?.rate_limits ?? [];
  const carried = known.filter((limit) => !seen.has(legKey(limit)) && reply.legs.map(legKey).includes(legKey(limit)));
  if (formerPolicy && carried.length > 0) reply = await simulatePolicy(asker, { ...request, rate_limits: carried });

  const { dispatches, recorded, simulated, policy } = reply;
  const isDoubtful = fellBack || carried.some(({ reproduced }) => !reproduced);
  const unsupported_figures = [...new Set([...reply.unsupported_figures, ...(isDoubtful ? ["failed" as const] : [])])];
  const former =
    formerPolicy && dispatches > 0
      ? { policy, version: before?.version ?? null, simulated, unsupported_figures }
      : null;
  const assumed = carried.map((limit) => `The rate limit of ${legName(limit)} is taken to be as in the prediction.`);
  if (fellBack) assumed.push("Its callers gave their own fallbacks, which this traffic does not show.");
  return {
    ...{ version, dispatches, observed: dispatches > 0 ? recorded : null, former },
    verdict: helpOf(dispatches, recorded.failed, former),
    against_prediction: againstPrediction(dispatches, recorded.failed, prediction),
    warnings: former ? [...assumed, ...reply.warnings] : [],
  };
}

async function hadFallbacks({ db, project }: Asker, filter: FilterInput): Promise<boolean> {
  return (
    (await summary(db, await scopeOf(db, project, parseFilter({ ...filter, on_fallback: "true" })))).dispatches > 0
  );
}
