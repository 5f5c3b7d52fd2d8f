import { z } from "zod";
import { DAY_MS, HOUR_MS, SECOND_MS } from "@/lib/base/units";
import { ALERT_LIMITS, durationOf, isCalendar, METRIC_NAMES, type When } from "@/lib/contract/alerts";
import { FINDING_RULES } from "@/lib/contract/names";
import { count, name, quantity } from "./fields";
import { filterSchema } from "./filter";
import { checkedElsewhere, dollars, ms, text, time, whole } from "./values";

const whenFields = z.strictObject({
  metric: z.enum(METRIC_NAMES).optional(),
  above: quantity.optional().describe("A rate is a share: 0.2 is 20%."),
  below: quantity.optional(),
  over: text.optional().describe("A duration from `10s` to `31d`, or the calendar's `day` or `month`."),
  tz: name.optional().describe("The IANA zone of a `day` or a `month`. Default UTC."),
  per: name
    .refine((per) => /^(leg|tag\..+)$/s.test(per), "expected leg or tag.KEY")
    .optional()
    .describe("`leg` or `tag.KEY`, to judge each value apart."),
  min_dispatches: count.optional().describe("With fewer in its window, the rule does not fire."),
  finding: z.enum(FINDING_RULES).optional().describe("In place of a metric. `over` is then optional."),
});

type Fault = [key: string, message: string];

function faultIn(when: z.output<typeof whenFields>): Fault | undefined {
  const { metric, above, below, over = "", finding } = when;
  const lasts = (leastMs: number, mostMs: number) => durationOf(over) >= leastMs && durationOf(over) <= mostMs;
  if (finding) {
    const stray = Object.keys(when).find((key) => key !== "finding" && key !== "over");
    if (stray) return [stray, "not a setting of a rule that follows a finding"];
    return over === "" || lasts(60 * SECOND_MS, 31 * DAY_MS) ? undefined : ["over", "expected from 1m to 31d"];
  }
  const threshold = above === undefined ? "below" : "above";
  const faults: [boolean, ...Fault][] = [
    [!metric, "metric", `expected one of ${METRIC_NAMES.join(", ")}, or a finding in its place`],
    [(above === undefined) === (below === undefined), "above", "expected either above or below"],
    [below === 0, "below", "nothing is below 0; use 1 for no dispatches at all"],
    [/rate$/.test(metric ?? "") && Number(above ?? below) >= 1, threshold, "expected a share under 1: 0.2 is 20%"],
    [metric === "spend_growth" && !lasts(HOUR_MS, DAY_MS), "over", "expected from 1h to 1d for spend_growth"],
    [!isCalendar(over) && !lasts(10 * SECOND_MS, 31 * DAY_MS), "over", "expected from 10s to 31d, or day or month"],
    [when.tz !== undefined && !isCalendar(over), "tz", "only a day or a month has a time zone"],
  ];
  const [, key, message] = faults.find(([holds]) => holds) ?? [];
  return key && message ? [key, message] : undefined;
}

const when = whenFields
  .superRefine((given, context) => {
    const fault = faultIn(given);
    if (fault) context.addIssue({ code: "custom", path: [fault[0]], message: fault[1] });
  })
  .meta({ id: "AlertCondition", description: "docs/alerts.md explains each metric." }) as z.ZodType as z.ZodType<When>;

const format = z.enum(["json", "slack"]);

const webhook = z.object({
  id: text,
  format,
  url: text.describe("Masked."),
  secret: text.optional().describe("Signs its notices. Only the reply that adds the webhook has it."),
});
export type Webhook = Required<z.infer<typeof webhook>>;

// No message here quotes what was sent, since both are secrets.
const webhookInput = z
  .strictObject({
    id: text.optional().describe("Keeps that webhook of the rule as it is, whatever else is given."),
    url: text.trim().max(2000).optional(),
    format: format.default("json"),
    secret: text
      .regex(/^whsec_[A-Za-z0-9+/]{32,88}={0,2}$/, "expected whsec_ and then 24 to 64 bytes in base64")
      .optional()
      .describe("Left out, Legwork makes one."),
  })
  .meta({ id: "WebhookInput" });
export type WebhookInput = z.infer<typeof webhookInput>;

export const ruleSchema = z.object({
  filter: checkedElsewhere(filterSchema).default({}).describe("Without `from`, `to` and `finding`."),
  when,
});
export type Rule = z.infer<typeof ruleSchema>;

const settings = {
  name: name.refine((given) => given !== "", "expected text, got nothing"),
  filter: ruleSchema.shape.filter.unwrap(),
  when,
  notify: z.array(webhookInput).max(ALERT_LIMITS.webhooks),
  paused: z.boolean(),
};
export const alertChangeSchema = z.strictObject(settings).partial();
export type AlertChange = z.infer<typeof alertChangeSchema>;

export const newAlertSchema = alertChangeSchema.extend({ name: settings.name, when }).meta({
  id: "AlertInput",
  examples: [{ name: "Monthly budget", when: { metric: "spend_usd", above: 500, over: "month", tz: "Europe/Paris" } }],
});
export type NewAlert = z.infer<typeof newAlertSchema>;

const subject = z.record(text, text.nullable()).describe("The value of `per`, or a finding's leg.");

const delivery = z
  .object({
    webhook_id: text,
    status: z.enum(["firing", "resolved"]),
    state: z.enum(["pending", "delivered", "failed"]),
    attempts: whole,
    problem: text.nullable().describe("Why its last attempt failed."),
  })
  .meta({ id: "Delivery" });
export type Delivery = z.infer<typeof delivery>;

const episode = z
  .object({
    subject,
    fired_at: time,
    resolved_at: time.nullable(),
    value: z.number().nullable().describe("When it fired. For a finding, its dispatches."),
    sentence: text,
    filter: filterSchema.describe("Selects the dispatches that made it fire."),
  })
  .meta({ id: "Episode" });
export type Episode = z.infer<typeof episode>;

export const firingSchema = episode
  .extend({ id: text, alert_id: text, name: text, deliveries: z.array(delivery) })
  .meta({ id: "Firing" });
export type Firing = z.infer<typeof firingSchema>;

export const alertSchema = z
  .object({
    id: text,
    name: text,
    filter: filterSchema,
    when,
    notify: z.array(webhook.extend({ problem: text.nullable().describe("Why its latest notice has not arrived.") })),
    paused: z.boolean(),
    state: z.enum(["ok", "firing", "paused", "error"]),
    firing: z.array(episode),
    value: z.number().nullable().describe("At the last check. With `per`, the value that is nearest to firing."),
    at_least: z.boolean().describe("`value` is a lower bound, since some costs are unknown."),
    problem: text.nullable().describe("Why the last check failed."),
    checked_at: time.nullable(),
    created_at: time,
  })
  .meta({ id: "Alert" });
export type Alert = z.infer<typeof alertSchema>;

export const previewSchema = z
  .object({
    from: time,
    to: time,
    step_ms: ms.nullable().describe("The time between the windows that were judged. Null for a finding."),
    nearest: z.number().nullable().describe("The highest value seen, or for `below` the lowest."),
    count: whole.describe("How many times it would have fired."),
    episodes: z.array(episode).describe("The newest 100 of them."),
  })
  .meta({ id: "AlertPreview" });
export type Preview = z.infer<typeof previewSchema>;

export const testResultSchema = z.object({ webhook_id: text, problem: text.nullable() }).meta({ id: "TestResult" });
export type TestResult = z.infer<typeof testResultSchema>;

export const budgetSchema = z
  .object({
    alert_id: text,
    name: text,
    subject,
    over: z.enum(["day", "month"]),
    tz: text,
    from: time,
    to: time,
    filter: filterSchema.describe("Selects the dispatches of this day or month."),
    limit_usd: z.number(),
    spent_usd: dollars.nullable(),
    at_least: z.boolean().describe("Some costs are unknown, so every amount is a lower bound."),
    burn_usd_per_day: z.number().nullable().describe("Over the last week, or for a daily budget the last day."),
    forecast_usd: z.number().nullable().describe("At the period's end, if that burn holds."),
    runs_out_at: time.nullable().describe("When that burn would pass the limit, if within the period."),
  })
  .meta({ id: "Budget" });
export type Budget = z.infer<typeof budgetSchema>;
