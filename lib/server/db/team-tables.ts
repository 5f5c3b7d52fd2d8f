// The tables of alerts, named policies and Prometheus's counters.

import { sql } from "drizzle-orm";
import {
  bigint,
  boolean,
  doublePrecision,
  foreignKey,
  index,
  integer,
  jsonb,
  numeric,
  pgTable,
  primaryKey,
  text,
} from "drizzle-orm/pg-core";
import type { Subject, When } from "@/lib/contract/alerts";
import type { FilterInput } from "@/lib/contract/filter";
import type { Webhook } from "@/lib/contract/schemas/alert";
import type { Prediction } from "@/lib/contract/schemas/named-policy";
import type { PolicyInput } from "@/lib/core/retry";
import { instant, projectId } from "./columns";

export const alerts = pgTable(
  "alerts",
  {
    projectId: projectId(),
    id: text("id").notNull(),
    name: text("name").notNull(),
    filter: jsonb("filter").$type<FilterInput>().notNull(),
    when: jsonb("condition").$type<When>().notNull(),
    /** With their whole URLs and signing secrets. */
    notify: jsonb("notify").$type<Webhook[]>().notNull(),
    /** The address by which the rule was last saved. Links in its notices begin with it. */
    origin: text("origin").notNull(),
    paused: boolean("paused").notNull(),
    createdAt: instant("created_at").notNull(),
    /** When it was made, changed or resumed. Late receipts count from then on. */
    savedAt: instant("saved_at").notNull(),
    checkedAt: instant("checked_at"),
    /** What the last check found: the value that is nearest to firing, or why the check failed. */
    value: doublePrecision("value"),
    atLeast: boolean("at_least").notNull(),
    problem: text("problem"),
  },
  (table) => [primaryKey({ columns: [table.projectId, table.id] })],
);

/** Each time that a rule fired for one subject. One that is not resolved is the rule's present state. */
export const firings = pgTable(
  "firings",
  {
    projectId: projectId(),
    id: text("id").notNull(),
    alertId: text("alert_id").notNull(),
    subject: jsonb("subject").$type<Subject>().notNull(),
    firedAt: instant("fired_at").notNull(),
    value: doublePrecision("value"),
    sentence: text("sentence").notNull(),
    /** Selects the dispatches that made it fire. */
    filter: jsonb("filter").$type<FilterInput>().notNull(),
    /** Since when every check has found the rule's condition false. */
    clearSince: instant("clear_since"),
    resolvedAt: instant("resolved_at"),
  },
  (table) => [
    primaryKey({ columns: [table.projectId, table.id] }),
    foreignKey({
      name: "firings_alert",
      columns: [table.projectId, table.alertId],
      foreignColumns: [alerts.projectId, alerts.id],
    }).onDelete("cascade"),
  ],
);

/** The outbox: a row for each notice to each webhook, written in the transaction that fires or resolves. */
export const notices = pgTable(
  "notices",
  {
    projectId: projectId(),
    id: bigint("id", { mode: "number" }).notNull().generatedAlwaysAsIdentity(),
    firingId: text("firing_id").notNull(),
    alertId: text("alert_id").notNull(),
    webhookId: text("webhook_id").notNull(),
    status: text("status").$type<"firing" | "resolved">().notNull(),
    body: text("body").notNull(),
    createdAt: instant("created_at").notNull(),
    attempts: integer("attempts").notNull().default(0),
    /** When to send it next. Null once it has been delivered or given up. */
    dueAt: instant("due_at"),
    /** Why the last attempt failed. */
    problem: text("problem"),
  },
  (table) => [
    primaryKey({ columns: [table.projectId, table.id] }),
    foreignKey({
      name: "notices_firing",
      columns: [table.projectId, table.firingId],
      foreignColumns: [firings.projectId, firings.id],
    }).onDelete("cascade"),
    index("notices_due").on(table.dueAt).where(sql`due_at is not null`),
  ],
);

/** A row for each version of each named policy. */
export const policies = pgTable(
  "policies",
  {
    projectId: projectId(),
    name: text("name").notNull(),
    version: integer("version").notNull(),
    policy: jsonb("policy").$type<PolicyInput>().notNull(),
    prediction: jsonb("prediction").$type<Prediction>(),
    createdAt: instant("created_at").notNull(),
  },
  (table) => [primaryKey({ columns: [table.projectId, table.name, table.version] })],
);

/** A row for each series of `/metrics`. `lib/server/rollups/metrics.ts` explains the three amounts. */
export const counters = pgTable(
  "counters",
  {
    projectId: projectId(),
    metric: text("metric").notNull(),
    /** As `legKey` writes it, or empty for a metric that has no leg. */
    leg: text("leg").notNull(),
    /** The value of the metric's own label. */
    label: text("label").notNull(),
    held: numeric("held").notNull(),
    retired: numeric("retired").notNull(),
    shown: numeric("shown").notNull().default("0"),
  },
  (table) => [primaryKey({ columns: [table.projectId, table.metric, table.leg, table.label] })],
);
