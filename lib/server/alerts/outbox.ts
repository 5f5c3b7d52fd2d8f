import { and, eq, getTableColumns, sql } from "drizzle-orm";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/base/units";
import { decide, resolvePolicy } from "@/lib/core/retry";
import type { Context } from "@/lib/server/context";
import type { Database } from "@/lib/server/db/database";
import { isDatabaseAway } from "@/lib/server/db/errors";
import { alerts, notices } from "@/lib/server/db/schema";
import { log } from "@/lib/server/process/log";
import { startRepeating } from "@/lib/server/process/turns";
import type { Guard } from "./guard";
import { post, type Refused, TIMEOUT_MS } from "./webhook";

/** Any refusal may be a receiver that is being deployed. Standard Webhooks keeps 410 for one that is gone for good. */
const POLICY = resolvePolicy({
  max_retries: null,
  backoff: { initial_ms: 2000, max_ms: 5 * MINUTE_MS },
  retry_after: { mode: "longer", max_ms: HOUR_MS, over_max: "clamp" },
  retry_on: { statuses: ["4xx", "5xx"], except: [410], never: [] },
});
const GIVE_UP_MS = DAY_MS;

/** If the process that took a notice has not reported by then, it has died, and another sends the notice again. */
const LEASE_MS = TIMEOUT_MS + 5000;
const AT_ONCE = 50;
const REST_MS = 1000;

type Row = typeof notices.$inferSelect;

/** Sends notices in the background. Returns a way to stop. */
export function startOutbox({ databases, webhookGuard }: Context): () => Promise<void> {
  return startRepeating(() =>
    sendDue(databases.primary, webhookGuard).then(
      (sent) => (sent > 0 ? 0 : REST_MS),
      (error) => {
        log[isDatabaseAway(error) ? "debug" : "error"]({ error }, "sending notices failed");
        return REST_MS;
      },
    ),
  );
}

/** Makes one attempt at each notice that is due, and returns how many. A rule's notices reach a webhook in order. */
export async function sendDue(db: Database, guard: Guard, now = Date.now): Promise<number> {
  const due = sql`
    select project_id, id from notices as next where due_at <= ${new Date(now()).toISOString()}::text::timestamptz
      and not exists (
        select from notices as earlier where earlier.due_at is not null and earlier.id < next.id
          and (earlier.project_id, earlier.alert_id, earlier.webhook_id) = (next.project_id, next.alert_id, next.webhook_id))
    order by due_at limit ${AT_ONCE} for update skip locked`;
  const taken = await db
    .update(notices)
    .set({ dueAt: now() + LEASE_MS, attempts: sql`${notices.attempts} + 1` })
    .from(alerts)
    .where(
      and(
        sql`(${notices.projectId}, ${notices.id}) in (${due})`,
        and(eq(alerts.projectId, notices.projectId), eq(alerts.id, notices.alertId)),
      ),
    )
    .returning({ ...getTableColumns(notices), notify: alerts.notify });

  async function send({ notify, ...notice }: (typeof taken)[number]): Promise<void> {
    const { projectId, id, firingId, webhookId, status, body, attempts } = notice;
    const webhook = notify.find((each) => each.id === webhookId);
    // The id stays the same in every attempt, so that a receiver can tell a repeat.
    const refused = webhook
      ? await post(webhook, `msg_${firingId}_${webhookId}_${status}`, body, guard)
      : { message: "The webhook was removed." };
    if (refused)
      log.warn(
        { project_id: projectId, alert_id: notice.alertId, attempts, problem: refused.message },
        "a notice was refused",
      );
    await db
      .update(notices)
      .set({ dueAt: refused && retryAt(notice, refused, now()), problem: refused?.message ?? null })
      .where(and(eq(notices.projectId, projectId), eq(notices.id, id)));
  }

  await Promise.all(taken.map(send));
  return taken.length;
}

/** Null where the retry core gives up. */
function retryAt({ attempts, createdAt }: Row, failure: Refused, nowMs: number): number | null {
  const legs = [{ provider: null, model: null }];
  const state = { legs, legIndex: 0, passes: 0, retries: attempts - 1, attempts, deadlineAtMs: createdAt + GIVE_UP_MS };
  const decision = decide(POLICY, state, failure, { nowMs }, Math.random());
  return decision.action === "attempt" ? nowMs + decision.delayMs : null;
}
