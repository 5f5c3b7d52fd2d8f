import { ALERT_LIMITS } from "@/lib/contract/alerts";
import {
  type Alert,
  alertChangeSchema,
  alertSchema,
  budgetSchema,
  firingSchema,
  newAlertSchema,
  previewSchema,
  ruleSchema,
  testResultSchema,
} from "@/lib/contract/schemas/alert";
import { rowsOf } from "@/lib/contract/schemas/values";
import { listBudgets } from "@/lib/server/alerts/budgets";
import { checkAlert } from "@/lib/server/alerts/check";
import { listAlerts, listFirings } from "@/lib/server/alerts/lists";
import { senderOf } from "@/lib/server/alerts/notice";
import { preview } from "@/lib/server/alerts/preview";
import * as rules from "@/lib/server/alerts/rules";
import { ensureProject, projectIdOf } from "@/lib/server/db/projects";
import { originOf } from "@/lib/server/http/origin";
import { type Call, route } from "@/lib/server/http/route";

const NO_SUCH_ALERT = { 404: "The project has no such alert." };

export const getAlerts = route({
  method: "GET",
  path: "/api/v1/alerts",
  access: "read",
  summary: "The project's alerts, with their state",
  reply: rowsOf(alertSchema),
  handle: async ({ db, project }) => ({ rows: await listAlerts(db, await projectIdOf(db, project)) }),
});

export const addAlert = route({
  method: "POST",
  path: "/api/v1/alerts",
  access: "admin",
  summary: "Make an alert or a budget",
  description: "Only this reply has the webhooks' signing secrets.",
  body: newAlertSchema,
  reply: alertSchema,
  errors: { 409: `The project has ${ALERT_LIMITS.rules} already.` },
  handle: async (call) =>
    replyTo(call, await rules.addAlert(saving(call, await ensureProject(call.db, call.project)), call.body)),
});

export const changeAlert = route({
  method: "PATCH",
  path: "/api/v1/alerts/{id}",
  access: "admin",
  summary: "Change, pause or resume an alert",
  description: "What is left out stays as it is.",
  body: alertChangeSchema,
  reply: alertSchema,
  errors: NO_SUCH_ALERT,
  handle: async (call) =>
    replyTo(call, await rules.changeAlert(saving(call, await projectIdOf(call.db, call.project)), call.id, call.body)),
});

export const removeAlert = route({
  method: "DELETE",
  path: "/api/v1/alerts/{id}",
  access: "admin",
  summary: "Delete an alert, with its history and its unsent notices",
  reply: alertSchema,
  errors: NO_SUCH_ALERT,
  async handle({ db, project, id }) {
    const { projectId } = await rules.findAlert(db, await projectIdOf(db, project), id);
    const [deleted] = await listAlerts(db, projectId, id);
    await rules.deleteAlert(db, projectId, id);
    return deleted as Alert;
  },
});

export const testAlert = route({
  method: "POST",
  path: "/api/v1/alerts/{id}/test",
  access: "admin",
  summary: "Send a test notice to each of an alert's webhooks",
  reply: rowsOf(testResultSchema),
  errors: NO_SUCH_ALERT,
  async handle({ context, db, project, id }) {
    const alert = await rules.findAlert(db, await projectIdOf(db, project), id);
    return { rows: await rules.sendTest(senderOf(context, project, alert), context.webhookGuard) };
  },
});

export const previewAlert = route({
  method: "POST",
  path: "/api/v1/alerts/preview",
  access: "read",
  summary: "When a rule would have fired over the last week",
  body: ruleSchema,
  reply: previewSchema,
  handle: async ({ db, project, body }) =>
    preview(db, await projectIdOf(db, project), await rules.checkedRule(db, body), Date.now()),
});

export const getAlertHistory = route({
  method: "GET",
  path: "/api/v1/alerts/history",
  access: "read",
  summary: "Each time that an alert fired, newest first, and what became of its notices",
  reply: rowsOf(firingSchema),
  handle: async ({ db, project }) => ({ rows: await listFirings(db, await projectIdOf(db, project)) }),
});

export const getBudgets = route({
  method: "GET",
  path: "/api/v1/budgets",
  access: "read",
  summary: "Each budget's spend, burn and forecast",
  description: "A budget is an alert on `spend_usd` `above` a limit, `over` a `day` or a `month`.",
  reply: rowsOf(budgetSchema),
  handle: async ({ db, project }) => ({ rows: await listBudgets(db, await projectIdOf(db, project), Date.now()) }),
});

function saving({ context, db, project, request }: Call, projectId: number) {
  return { db, projectId, project, origin: originOf(request), context };
}

/** A rule is checked as soon as it is saved, so that the reply has its state. */
async function replyTo({ context, db, project }: Call, { alert, added }: rules.Saved): Promise<Alert> {
  if (!alert.paused) await checkAlert(context, project, alert, Date.now());
  const [reply] = (await listAlerts(db, alert.projectId, alert.id)) as [Alert];
  const secretOf = (id: string) => added.find((webhook) => webhook.id === id)?.secret;
  return { ...reply, notify: reply.notify.map((webhook) => ({ ...webhook, secret: secretOf(webhook.id) })) };
}
