import { randomUUID } from "node:crypto";
import { demoRecords } from "@/lib/analysis/synthetic/demo";
import { demoRollout, ROLLOUT_NAME } from "@/lib/analysis/synthetic/demo-rollout";
import { DEFAULT_URL, DEMO_PROJECT } from "@/lib/contract/names";
import type { NewAlert } from "@/lib/contract/schemas/alert";
import type { IngestReply } from "@/lib/contract/schemas/ingest";
import { policyChangeSchema } from "@/lib/contract/schemas/named-policy";
import { NO_DEFAULTS } from "@/lib/formats/read-body";
import { preview } from "@/lib/server/alerts/preview";
import { addAlert } from "@/lib/server/alerts/rules";
import type { Context } from "@/lib/server/context";
import { projectIdOf } from "@/lib/server/db/projects";
import { firings } from "@/lib/server/db/schema";
import { ingest } from "@/lib/server/ingest/ingest";
import { savePolicy } from "@/lib/server/policies/store";
import { listProjects } from "@/lib/server/reads/projects";
import { simulatePolicy } from "@/lib/server/simulator/simulations";

const ALERTS: NewAlert[] = [
  {
    name: "A leg is failing",
    when: { metric: "attempt_failure_rate", above: 0.6, over: "15m", per: "leg", min_dispatches: 20 },
  },
  { name: "Monthly budget", when: { metric: "spend_usd", above: 500, over: "month" } },
];

/** Sends a synthetic week that ends now through the ingest path, unless the demo project already holds dispatches. */
export async function loadDemo(context: Context): Promise<IngestReply> {
  const [db, nowMs] = [context.databases.primary, Date.now()];
  const loaded = (await listProjects(db)).some((project) => project.name === DEMO_PROJECT && project.last_started_at);
  const rollout = demoRollout(nowMs);
  const records = loaded ? [] : [...demoRecords(nowMs), ...rollout.flatMap(({ receipts }) => receipts)];
  const pieces = records.map((value, index) => ({ line: index + 1, value }));
  const { reply } = await ingest(db, DEMO_PROJECT, { pieces, defaults: NO_DEFAULTS });
  if (reply.accepted === 0) return reply;

  const projectId = await projectIdOf(db, DEMO_PROJECT);
  for (const [index, { policy, savedAtMs }] of rollout.entries()) {
    const before = rollout[index - 1];
    const asker = { simulator: context.simulator, db, project: DEMO_PROJECT };
    const prediction =
      before && (await simulatePolicy(asker, { filter: { "tag.policy": before.tags.policy }, policy }));
    await savePolicy(db, projectId, ROLLOUT_NAME, policyChangeSchema.parse({ policy, prediction }), savedAtMs);
  }
  for (const given of ALERTS) {
    const { alert } = await addAlert({ db, projectId, project: DEMO_PROJECT, origin: DEFAULT_URL, context }, given);
    // Its history is what it would have done during the week.
    for (const { fired_at, resolved_at, ...episode } of (await preview(db, projectId, alert, nowMs)).episodes) {
      const times = {
        firedAt: Date.parse(fired_at),
        resolvedAt: resolved_at === null ? null : Date.parse(resolved_at),
      };
      await db.insert(firings).values({ projectId, id: randomUUID(), alertId: alert.id, ...episode, ...times });
    }
  }
  return reply;
}
