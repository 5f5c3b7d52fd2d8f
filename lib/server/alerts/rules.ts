import { randomBytes, randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { and, eq } from "drizzle-orm";
import { LegworkError } from "@/lib/base/errors";
import { ALERT_LIMITS, isCalendar } from "@/lib/contract/alerts";
import type { AlertChange, NewAlert, Rule, TestResult, Webhook } from "@/lib/contract/schemas/alert";
import { shown } from "@/lib/contract/schemas/validate";
import { masked } from "@/lib/core/ledger/masked";
import type { Context } from "@/lib/server/context";
import type { Database } from "@/lib/server/db/database";
import { writeProject } from "@/lib/server/db/locks";
import { alerts } from "@/lib/server/db/schema";
import { parseFilter, writtenFilter } from "@/lib/server/filter/filter";
import { log } from "@/lib/server/process/log";
import { resolveAll } from "./check";
import type { Guard } from "./guard";
import { noticeBody, type Sender, senderOf } from "./notice";
import type { AlertRow } from "./observe";
import { newWebhook, post } from "./webhook";
import { calendarPeriods } from "./windows";

/** A rule as it is stored, or an error that says what is wrong with it. */
export async function checkedRule(db: Database, { filter, when }: Rule): Promise<Rule> {
  const fixed = ["from", "to", "finding"].find((key) => key in filter);
  if (fixed) throw new LegworkError("invalid", `filter.${fixed}: a rule follows new traffic, so it cannot have this.`);
  if ("metric" in when && isCalendar(when.over)) await calendarPeriods(db, when, Date.now());
  return { filter: writtenFilter(parseFilter(filter)), when: masked(when) };
}

interface Saving {
  db: Database;
  projectId: number;
  project: string;
  origin: string;
  context: Pick<Context, "publicUrl" | "webhookGuard">;
}

/** A rule that was saved, and the webhooks that came with this request. */
export interface Saved {
  alert: AlertRow;
  added: Webhook[];
}

export async function addAlert({ db, projectId, origin, context }: Saving, given: NewAlert): Promise<Saved> {
  const { name, filter = {}, when, notify = [], paused = false } = given;
  const added = notify.map((webhook) => newWebhook(webhook, context.webhookGuard));
  const [id, nowMs] = [randomBytes(6).toString("hex"), Date.now()];
  const rule = await checkedRule(db, { filter, when });
  const row = { projectId, id, name: masked(name), ...rule, notify: added, origin, paused, atLeast: false };
  await writeProject(db, projectId, "alone", async (tx) => {
    if ((await tx.$count(alerts, eq(alerts.projectId, projectId))) >= ALERT_LIMITS.rules) {
      throw new LegworkError(
        "conflict",
        `A project may have ${ALERT_LIMITS.rules} alerts; delete one, or use \`per\`.`,
      );
    }
    await tx.insert(alerts).values({ ...row, createdAt: nowMs, savedAt: nowMs });
  });
  log.info({ project_id: projectId, alert_id: id }, "alert created");
  return { alert: await findAlert(db, projectId, id), added };
}

export async function changeAlert(
  { db, projectId, project, origin, context }: Saving,
  id: string,
  given: AlertChange,
): Promise<Saved> {
  const before = await findAlert(db, projectId, id);
  const notify = given.notify?.map(
    (one) => before.notify.find(({ id }) => id === one.id) ?? newWebhook(one, context.webhookGuard),
  );
  const rule = await checkedRule(db, { filter: given.filter ?? before.filter, when: given.when ?? before.when });
  const changes = { ...rule, name: masked(given.name), paused: given.paused, notify: notify && [...new Set(notify)] };
  const isSameRule = isDeepStrictEqual(rule, { filter: before.filter, when: before.when });
  await db.transaction(async (tx) => {
    const changed = { ...changes, origin, savedAt: Date.now(), value: null, problem: null };
    await tx.update(alerts).set(changed).where(isAlert(projectId, id));
    // Otherwise a firing under the old rule would stand in for the new rule's first, or stay open through a pause.
    const why = given.paused ? "The alert was paused." : "The alert's rule was changed.";
    if (given.paused || !isSameRule) await resolveAll(tx, senderOf(context, project, before), why);
  });
  log.info({ project_id: projectId, alert_id: id }, "alert changed");
  const added = notify?.filter((webhook) => !before.notify.includes(webhook)) ?? [];
  return { alert: await findAlert(db, projectId, id), added };
}

/** Its history and its unsent notices go with it. */
export async function deleteAlert(db: Database, projectId: number, id: string): Promise<void> {
  await db.delete(alerts).where(isAlert(projectId, id));
  log.info({ project_id: projectId, alert_id: id }, "alert deleted");
}

export async function findAlert(db: Database, projectId: number, id: string): Promise<AlertRow> {
  const [alert] = await db.select().from(alerts).where(isAlert(projectId, id));
  if (alert) return alert;
  throw new LegworkError("not_found", `This project has no alert ${shown(id)}; GET /api/v1/alerts lists them.`);
}

function isAlert(projectId: number, id: string) {
  return and(eq(alerts.projectId, projectId), eq(alerts.id, id));
}

/** Sends a notice to each of the rule's webhooks at once, past the outbox, and says what came of it. */
export function sendTest(alert: Sender, guard: Guard): Promise<TestResult[]> {
  const sentence = "This is a test from Legwork. Nothing is wrong.";
  const notice = {
    alert,
    sentence,
    filter: alert.filter,
    subject: {},
    value: alert.value,
    atLeast: alert.atLeast,
  };
  const sending = alert.notify.map(async (webhook) => {
    const body = noticeBody(webhook.format, { ...notice, status: "firing", atMs: Date.now(), isTest: true });
    const refused = await post(webhook, `msg_${randomUUID()}`, body, guard);
    return { webhook_id: webhook.id, problem: refused?.message ?? null };
  });
  return Promise.all(sending);
}
