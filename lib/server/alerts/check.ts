import { randomUUID } from "node:crypto";
import { and, asc, desc, eq, isNotNull, isNull, notInArray, sql } from "drizzle-orm";
import { nearest, nextState } from "@/lib/analysis/alerts/judge";
import { LegworkError } from "@/lib/base/errors";
import { formatInstant } from "@/lib/base/units";
import { ALERT_LIMITS } from "@/lib/contract/alerts";
import type { Webhook } from "@/lib/contract/schemas/alert";
import type { Context } from "@/lib/server/context";
import type { Database } from "@/lib/server/db/database";
import { isDatabaseAway } from "@/lib/server/db/errors";
import { alerts, firings, notices, projects } from "@/lib/server/db/schema";
import { log } from "@/lib/server/process/log";
import { type Notice, noticeBody, type Sender, senderOf } from "./notice";
import { type AlertRow, type FiringRow, type Latest, type Observation, observe } from "./observe";
import { keyOf } from "./readings";

/** A search for findings costs more than a total, so such a rule is checked less often. */
const FINDING_EVERY_MS = 25_000;

type Checker = Pick<Context, "databases" | "publicUrl">;

/** Checks every rule that is not paused, the longest unchecked first. */
export async function checkAlerts(context: Checker, signal?: AbortSignal, now = Date.now): Promise<void> {
  const due = await context.databases.primary
    .select({ alert: alerts, project: projects.name })
    .from(alerts)
    .innerJoin(projects, eq(projects.id, alerts.projectId))
    .where(and(eq(alerts.paused, false), isNotNull(projects.name)))
    .orderBy(sql`${alerts.checkedAt} nulls first`);
  for (const { alert, project } of due) {
    const rests = "finding" in alert.when && now() - (alert.checkedAt ?? 0) < FINDING_EVERY_MS;
    if (!rests && !signal?.aborted) await checkAlert(context, String(project), alert, now());
  }
}

/** A check that fails says so on its rule, and changes nothing else. */
export async function checkAlert(context: Checker, project: string, alert: AlertRow, nowMs: number): Promise<void> {
  const db = context.databases.primary;
  try {
    const latest = await latestFirings(db, alert);
    const observations = await observe(db, alert, latest, nowMs);
    const { value = null, atLeast = false } = ("metric" in alert.when && nearest(alert.when, observations)) || {};
    await db.transaction(async (tx) => {
      if (!(await markChecked(tx, alert, { checkedAt: nowMs, value, atLeast, problem: null }))) return;
      await record(tx, senderOf(context, project, alert), latest, observations, nowMs);
    });
  } catch (error) {
    if (isDatabaseAway(error)) throw error;
    if (!(error instanceof LegworkError)) log.error({ error, alert_id: alert.id }, "checking an alert failed");
    const problem = error instanceof LegworkError ? error.message : "The check failed. The server's log has the cause.";
    await markChecked(db, alert, { checkedAt: nowMs, value: null, problem });
  }
}

function ofAlert({ projectId, id }: AlertRow) {
  return and(eq(firings.projectId, projectId), eq(firings.alertId, id));
}

async function latestFirings(db: Database, alert: AlertRow): Promise<Latest> {
  const rows = await db
    .selectDistinctOn([firings.subject])
    .from(firings)
    .where(ofAlert(alert))
    .orderBy(asc(firings.subject), sql`${firings.resolvedAt} desc nulls first`);
  return new Map(rows.map((row) => [keyOf(row.subject), row]));
}

/** False if the rule was checked, changed or deleted since it was read. That is what makes it fire only once. */
async function markChecked(db: Database, alert: AlertRow, found: Partial<AlertRow>): Promise<boolean> {
  const { projectId, id, savedAt, checkedAt } = alerts;
  const asRead = and(
    eq(savedAt, alert.savedAt),
    alert.checkedAt === null ? isNull(checkedAt) : eq(checkedAt, alert.checkedAt),
  );
  const marked = await db
    .update(alerts)
    .set(found)
    .where(and(eq(projectId, alert.projectId), eq(id, alert.id), asRead));
  return marked.count > 0;
}

async function record(tx: Database, alert: Sender, latest: Latest, seen: Observation[], nowMs: number) {
  const { projectId, id: alertId, when } = alert;
  let room = ALERT_LIMITS.firingAtOnce - [...latest.values()].filter(({ resolvedAt }) => resolvedAt === null).length;
  // The worst come first, in case there is no room for all.
  const sign = "below" in when ? 1 : -1;
  for (const observation of seen.toSorted((a, b) => sign * (Number(a.value) - Number(b.value)))) {
    const { subject, value, sentence, filter, verdict } = observation;
    const last = latest.get(keyOf(subject));
    const open = last?.resolvedAt === null ? last : null;
    const next = nextState(when, open, verdict, nowMs);
    if (open && !next) await resolve(tx, alert, open, observation, nowMs);
    else if (open && next && next.clearSince !== open.clearSince) {
      await tx
        .update(firings)
        .set(next)
        .where(and(ofAlert(alert), eq(firings.id, open.id)));
    } else if (!open && next && room > 0) {
      room -= 1;
      const id = randomUUID();
      await tx.insert(firings).values({ projectId, id, alertId, subject, firedAt: nowMs, value, sentence, filter });
      await notify(tx, alert.notify, id, { alert, status: "firing", atMs: nowMs, ...observation });
      await trimHistory(tx, projectId);
    }
  }
}

/** Ends all of a rule's firings, for a reason other than its figure. */
export async function resolveAll(tx: Database, alert: Sender, sentence: string): Promise<void> {
  for (const open of await tx
    .select()
    .from(firings)
    .where(and(ofAlert(alert), isNull(firings.resolvedAt)))) {
    await resolve(tx, alert, open, { ...open, sentence, value: null, atLeast: false }, Date.now());
  }
}

async function resolve(tx: Database, alert: Sender, open: FiringRow, seen: Omit<Observation, "verdict">, atMs: number) {
  await tx
    .update(firings)
    .set({ resolvedAt: atMs })
    .where(and(ofAlert(alert), eq(firings.id, open.id)));
  // A webhook that was added meanwhile never heard that it fired.
  const told = await tx
    .select()
    .from(notices)
    .where(and(eq(notices.projectId, alert.projectId), eq(notices.firingId, open.id)));
  const webhooks = alert.notify.filter(({ id }) => told.some(({ webhookId }) => webhookId === id));
  // It links to the whole of the time that it was firing for.
  const filter = "finding" in alert.when ? seen.filter : { ...open.filter, to: formatInstant(atMs) };
  await notify(tx, webhooks, open.id, { ...seen, alert, status: "resolved", atMs, filter });
}

async function notify(tx: Database, webhooks: readonly Webhook[], firingId: string, notice: Notice): Promise<void> {
  const { alert, status, atMs } = notice;
  const rows = webhooks.map(({ id: webhookId, format }) => ({
    ...{ projectId: alert.projectId, alertId: alert.id, firingId, webhookId, status, createdAt: atMs, dueAt: atMs },
    body: noticeBody(format, notice),
  }));
  if (rows.length > 0) await tx.insert(notices).values(rows);
  log.info({ project_id: alert.projectId, alert_id: alert.id, status }, "an alert changed state");
}

async function trimHistory(tx: Database, projectId: number): Promise<void> {
  const past = and(eq(firings.projectId, projectId), isNotNull(firings.resolvedAt));
  const kept = tx.select({ id: firings.id }).from(firings).where(past).orderBy(desc(firings.firedAt));
  await tx.delete(firings).where(and(past, notInArray(firings.id, kept.limit(ALERT_LIMITS.history))));
}
