import { type Column, type SQL, sql } from "drizzle-orm";
import {
  bigint,
  boolean,
  doublePrecision,
  foreignKey,
  index,
  integer,
  jsonb,
  pgTable,
  primaryKey,
  smallint,
  text,
  unique,
  uuid,
} from "drizzle-orm/pg-core";
import type { KeyScope } from "@/lib/contract/names";
import { type ByKey, byKey, type StatedLimits } from "@/lib/core/ledger/details";
import type { Estimate, EventFields, Tags } from "@/lib/core/ledger/dispatch";
import type { DeclarableCause } from "@/lib/core/ledger/gap";
import type { RawUsage } from "@/lib/core/ledger/raw-usage";
import type {
  Basis,
  Billing,
  Domain,
  Fault,
  Outcome,
  Reason,
  Settlement,
  Stop,
  TimeBasis,
} from "@/lib/core/ledger/words";
import type { CostDetails } from "@/lib/core/pricing/cost";
import type { AllRates, AppliedRate, Tier } from "@/lib/core/pricing/price";
import type { PolicyInput } from "@/lib/core/retry";
import type { PartRole } from "@/lib/formats/source";
import { dollars, instant, projectId } from "./columns";
import { alerts, counters, firings, notices, policies } from "./team-tables";

export * from "./team-tables";

const tokens = (name: string) => bigint(name, { mode: "number" });

/** A column as its index holds it. An unknown value ranks below a known zero. */
export function asRank(column: Column): SQL<number> {
  return sql<number>`coalesce(${sql.identifier(column.name)}::float8, -1)`;
}

/** A dispatch's waiting, ranked likewise. With a single attempt, and none hidden, it is known to have had none. */
export const WAITING_RANK = sql<number>`(case when retries_hidden then coalesce(nullif(waited_ms, 0), -1)
  when attempt_count <= 1 then coalesce(waited_ms, 0) else coalesce(waited_ms, -1) end)`;

export const projects = pgTable("projects", {
  id: integer("id").primaryKey().generatedAlwaysAsIdentity(),
  /** Null once the project is deleted, while its rows are still being removed. */
  name: text("name").unique(),
  /** Tells the project from any other that had its name, on this server or another. */
  instance: uuid("instance").notNull().defaultRandom(),
  /** Null keeps everything. */
  retentionDays: integer("retention_days"),
  /** Retention deletes nothing before this time. A restore sets it, so that what came back is not deleted at once. */
  retentionHeldUntil: instant("retention_held_until"),
  /** The attributes of spans and logs that become tags, besides those that always do. */
  tagAttributes: jsonb("tag_attributes").$type<string[]>().notNull().default([]),
});

export const keys = pgTable(
  "keys",
  {
    projectId: projectId().references(() => projects.id),
    id: text("id").notNull(),
    name: text("name").notNull(),
    scope: text("scope").$type<KeyScope>().notNull(),
    /** SHA-256. A key is random and long, so a slow hash would add nothing. */
    hash: text("hash").notNull().unique(),
    lastFour: text("last_four").notNull(),
    createdAt: instant("created_at").notNull(),
    lastUsedAt: instant("last_used_at"),
    revokedAt: instant("revoked_at"),
  },
  (table) => [primaryKey({ columns: [table.projectId, table.id] })],
);

/** The revoked keys of projects that were deleted or replaced, so that an older backup cannot make them work again. */
export const revokedKeys = pgTable("revoked_keys", {
  hash: text("hash").primaryKey(),
  revokedAt: instant("revoked_at").notNull(),
});

/** The browsers that are logged in. A cookie holds an id, sealed, and is worth nothing once the row is gone. */
export const logins = pgTable("logins", {
  id: text("id").primaryKey(),
  /** The key that it was made with, whose access it has. Null for the password. */
  keyHash: text("key_hash"),
  expiresAt: instant("expires_at").notNull(),
});

/** Recent wrong passwords. They are here so that all processes throttle as one. */
export const guesses = pgTable(
  "guesses",
  {
    guesser: text("guesser").notNull(),
    mark: text("mark").notNull(),
    at: instant("at").notNull(),
  },
  (table) => [primaryKey({ columns: [table.guesser, table.mark] })],
);

/** When each piece of background work is next due. The process that moves the time on does the work. */
export const jobs = pgTable("chores", {
  name: text("name").primaryKey(),
  dueAt: instant("due_at").notNull(),
});

/** A receipt from Vakyartha's array, sent with its session. */
export const FROM_VAKYARTHA_ARRAY = sql`runtime = 'vakyartha' and group_key is null and session_id is not null`;

export const dispatches = pgTable(
  "dispatches",
  {
    projectId: projectId(),
    id: text("id").notNull(),
    digest: text("digest").notNull(),
    /** The group of records that it was assembled from. Null for a posted receipt. */
    groupKey: text("group_key"),
    receivedAt: instant("received_at").notNull(),
    sessionId: text("session_id"),
    runtime: text("runtime"),
    purpose: text("purpose"),
    tags: jsonb("tags").$type<Tags>().notNull(),
    startedAt: instant("started_at").notNull(),
    timeBasis: text("time_basis").$type<TimeBasis>().notNull(),
    outcome: text("outcome").$type<Outcome>().notNull(),
    stop: text("stop").$type<Stop>(),
    stopBasis: text("stop_basis").$type<Basis>(),
    attemptCount: smallint("attempt_count").notNull(),
    policy: jsonb("policy").$type<PolicyInput>(),
    deadlineAt: instant("deadline_at"),
    prefixDigest: text("prefix_digest"),
    prefixTokens: tokens("prefix_tokens"),
    retriesHidden: boolean("retries_hidden").notNull(),
    /** Only to order lists by: its attempts' known spend, the time to their last known end, and their recorded waits. */
    totalUsd: dollars("total_usd"),
    spanMs: doublePrecision("span_ms"),
    waitedMs: doublePrecision("waited_ms"),
    /** Its attempts went to more than one leg. */
    changedLeg: boolean("changed_leg").notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.projectId, table.id] }),
    index("dispatches_by_start").on(table.projectId, table.startedAt, table.id),
    index("dispatches_by_session").on(table.projectId, table.sessionId, table.startedAt),
    index("dispatches_by_group").on(table.projectId, table.groupKey).where(sql`group_key is not null`),
    index("dispatches_by_cost").on(table.projectId, asRank(table.totalUsd), table.startedAt),
    index("dispatches_by_span").on(table.projectId, asRank(table.spanMs), table.startedAt),
    index("dispatches_by_waiting").on(table.projectId, WAITING_RANK, table.startedAt),
    index("dispatches_by_attempts").on(table.projectId, table.attemptCount, table.startedAt),
    index("dispatches_unanswered").on(table.projectId, table.startedAt).where(sql`outcome <> 'ok' or stop is not null`),
    index("dispatches_across_legs").on(table.projectId, table.startedAt).where(sql`changed_leg`),
    index("dispatches_by_prefix").on(table.projectId, table.prefixDigest).where(sql`prefix_digest is not null`),
    index("dispatches_by_content").on(table.projectId, table.digest).where(FROM_VAKYARTHA_ARRAY),
    index("dispatches_by_tag").using("gin", table.tags.op("jsonb_path_ops")),
  ],
);

const DETAIL_COLUMNS = {
  name: (name: string) => text(name),
  duration: (name: string) => doublePrecision(name),
  limits: (name: string) => jsonb(name).$type<StatedLimits>(),
};
type DetailColumns = { [Kind in keyof typeof DETAIL_COLUMNS]: ReturnType<(typeof DETAIL_COLUMNS)[Kind]> };

/** Any attempt but a first one that was answered and priced. A filter that implies one term can use the index. */
const EVENTFUL = sql`settlement <> 'ok' or status <> 200 or billing <> 'priced' or reason <> 'initial'
  or domain is not null or error is not null or retry_after_ms is not null`;

export const attempts = pgTable(
  "attempts",
  {
    projectId: projectId(),
    dispatchId: text("dispatch_id").notNull(),
    ordinal: smallint("ordinal").notNull(),
    reason: text("reason").$type<Reason>().notNull(),
    /** In lower case. */
    provider: text("provider"),
    /** As it was spelled in the record, where that is otherwise. */
    providerAsSent: text("provider_as_sent"),
    /** As it was spelled in the record. */
    model: text("model"),
    /** In lower case, and without its date. With `provider`, this is the leg. */
    legModel: text("leg_model"),
    legBasis: text("leg_basis").$type<Basis>().notNull(),
    settlement: text("settlement").$type<Settlement>().notNull(),
    domain: text("domain").$type<Domain>(),
    fault: text("fault").$type<Fault>(),
    status: smallint("status"),
    transient: boolean("transient"),
    error: text("error"),
    startedAt: instant("started_at").notNull(),
    timeBasis: text("time_basis").$type<TimeBasis>().notNull(),
    latencyMs: doublePrecision("latency_ms"),
    latencyBasis: text("latency_basis").$type<Basis>(),
    delayMs: doublePrecision("delay_ms"),
    retryAfterMs: doublePrecision("retry_after_ms"),
    inputTokens: tokens("input_tokens"),
    cacheReadTokens: tokens("cache_read_tokens"),
    cacheWriteTokens: tokens("cache_write_tokens"),
    cacheWrite1hTokens: tokens("cache_write_1h_tokens"),
    outputTokens: tokens("output_tokens"),
    reasoningTokens: tokens("reasoning_tokens"),
    estimate: jsonb("estimate").$type<Estimate>(),
    reportedUsd: dollars("reported_usd"),
    reservedUsd: dollars("reserved_usd"),
    billing: text("billing").$type<Billing>().notNull(),
    /** The priced part. Null where there is none, as for a released attempt. */
    knownUsd: dollars("known_usd"),
    estimatedUsd: dollars("estimated_usd"),
    rateId: text("rate_id"),
    ...byKey<ByKey<DetailColumns>>(({ name, kind }) => DETAIL_COLUMNS[kind](name)),
    rawUsage: jsonb("raw_usage").$type<RawUsage>(),
    costDetails: jsonb("cost_details").$type<CostDetails>(),
  },
  (table) => [
    primaryKey({ columns: [table.projectId, table.dispatchId, table.ordinal] }),
    foreignKey({
      name: "attempts_dispatch",
      columns: [table.projectId, table.dispatchId],
      foreignColumns: [dispatches.projectId, dispatches.id],
    }).onDelete("cascade"),
    // Neither holds a time or an id, so Postgres stores each distinct key once and they stay small.
    index("attempts_by_leg").on(table.projectId, table.legModel, table.provider),
    index("attempts_eventful")
      .on(table.projectId, table.status, table.settlement, table.domain, table.billing, table.reason)
      .where(EVENTFUL),
    index("attempts_by_reply").on(table.projectId, table.replyId).where(sql`reply_id is not null`),
    index("attempts_by_request").on(table.projectId, table.requestId).where(sql`request_id is not null`),
  ],
);

export const events = pgTable(
  "events",
  {
    projectId: projectId(),
    id: text("id").notNull(),
    digest: text("digest").notNull(),
    event: text("event").notNull(),
    sessionId: text("session_id"),
    runtime: text("runtime"),
    tags: jsonb("tags").$type<Tags>().notNull(),
    at: instant("at").notNull(),
    timeBasis: text("time_basis").$type<TimeBasis>().notNull(),
    message: text("message"),
    fields: jsonb("fields").$type<EventFields>().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.projectId, table.id] }),
    index("events_by_time").on(table.projectId, table.at, table.id),
    index("events_by_session").on(table.projectId, table.sessionId, table.at),
  ],
);

/** Trace and ledger lines, cut down to the fields that Legwork keeps. Dispatches are assembled from these. */
export const records = pgTable(
  "records",
  {
    projectId: projectId(),
    source: text("source").notNull(),
    id: text("id").notNull(),
    digest: text("digest").notNull(),
    role: text("role").$type<PartRole>().notNull(),
    groupKey: text("group_key"),
    parentId: text("parent_id"),
    sessionId: text("session_id"),
    at: instant("at").notNull(),
    tags: jsonb("tags").$type<Tags>().notNull(),
    data: jsonb("data").notNull(),
    until: instant("until"),
    copyKey: text("copy_key"),
  },
  (table) => [
    primaryKey({ columns: [table.projectId, table.source, table.id] }),
    index("records_by_group")
      .on(table.projectId, table.groupKey, table.until, table.at)
      .where(sql`group_key is not null`),
    index("records_by_copy").on(table.projectId, table.copyKey).where(sql`copy_key is not null`),
    index("records_by_parent").on(table.projectId, table.parentId).where(sql`parent_id is not null`),
    index("records_by_time").on(table.projectId, table.at),
    index("records_spare").on(table.projectId, table.at).where(sql`role = 'spare'`),
    index("records_by_session").on(table.projectId, table.sessionId, table.role, table.at),
  ],
);

export const prices = pgTable(
  "prices",
  {
    projectId: projectId(),
    id: text("id").notNull(),
    provider: text("provider"),
    model: text("model").notNull(),
    effectiveFrom: instant("effective_from"),
    rates: jsonb("rates").$type<AllRates>().notNull(),
    tiers: jsonb("tiers").$type<readonly Tier[]>().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.projectId, table.id] }),
    unique("prices_one_per_date")
      .on(table.projectId, table.provider, table.model, table.effectiveFrom)
      .nullsNotDistinct(),
  ],
);

/** What the owner has said of the fields, tiers and sources that Legwork could not price. */
export const declarations = pgTable(
  "declarations",
  {
    projectId: projectId(),
    id: text("id").notNull(),
    provider: text("provider"),
    cause: text("cause").$type<DeclarableCause>().notNull(),
    subject: text("subject").notNull(),
    factor: dollars("factor"),
  },
  (table) => [primaryKey({ columns: [table.projectId, table.id] })],
);

/** A price catalogue that a project loaded from a file. */
export const catalogues = pgTable("catalogues", {
  projectId: projectId().primaryKey(),
  digest: text("digest").notNull(),
  loadedAt: instant("loaded_at").notNull(),
  /** JSON. As text it keeps its order of keys, and is never parsed by the database. */
  providers: text("providers").notNull(),
});

/** Why lines were lately refused or warned of. Only the latest are kept. */
export const ingestErrors = pgTable(
  "ingest_errors",
  {
    projectId: projectId(),
    id: bigint("id", { mode: "number" }).notNull().generatedAlwaysAsIdentity(),
    at: instant("at").notNull(),
    level: text("level").$type<"error" | "warning">().notNull(),
    line: integer("line").notNull(),
    lines: integer("lines").notNull(),
    path: text("path").notNull(),
    message: text("message").notNull(),
    sessionId: text("session_id"),
    runtime: text("runtime"),
  },
  (table) => [primaryKey({ columns: [table.projectId, table.id] })],
);

/** Every set of rates that has priced an attempt, by its digest. It outlives the price or catalogue it came from. */
export const rates = pgTable(
  "rates",
  {
    projectId: projectId(),
    id: text("id").notNull(),
    rate: jsonb("rate").$type<AppliedRate>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.projectId, table.id] })],
);

/** One row: the fingerprint of the format that `rollups` and `rollup_changes` are in. */
export const rollupFormat = pgTable("rollup_format", { fingerprint: text("fingerprint").primaryKey() });

/** Totals that are worked out ahead: a row holds one view's cells for one bucket of time. */
export const rollups = pgTable(
  "rollups",
  {
    projectId: projectId(),
    view: text("view").notNull(),
    /** The bucket's length and its start, in quarter hours; the start is counted from 1970. */
    span: smallint("span").notNull(),
    start: integer("start").notNull(),
    /** Null where they grew too many to keep, so that the rows must be read. */
    cells: text("cells"),
  },
  (table) => [primaryKey({ columns: [table.projectId, table.span, table.start, table.view] })],
);

/** Dispatches that were added or removed, and have yet to be folded into the rollups. */
export const rollupChanges = pgTable(
  "rollup_changes",
  {
    projectId: projectId(),
    id: bigint("id", { mode: "number" }).notNull().generatedAlwaysAsIdentity(),
    sign: smallint("sign").$type<1 | -1>().notNull(),
    facts: text("facts").notNull(),
    /** It comes of a deletion or a repricing, and not of traffic. */
    upkeep: boolean("upkeep").notNull().default(false),
  },
  (table) => [primaryKey({ columns: [table.projectId, table.id] })],
);

/** Queries that are answered ahead: a row holds one summary's rows for one bucket of time. */
export const summaries = pgTable(
  "summaries",
  {
    projectId: projectId(),
    name: text("name").notNull(),
    /** As in `rollups`. */
    span: smallint("span").notNull(),
    start: integer("start").notNull(),
    /** How many rows it has. */
    size: integer("size").notNull(),
    /** An array literal for each column. Null where the rows are too many to keep. */
    columns: text("columns").array(),
  },
  (table) => [
    primaryKey({ columns: [table.projectId, table.name, table.span, table.start] }),
    index("summaries_unkept").on(table.projectId, table.start).where(sql`columns is null`),
  ],
);

/** The quarter hours whose dispatches have changed since they were summarised. */
export const staleQuarters = pgTable(
  "stale_quarters",
  {
    projectId: projectId(),
    start: integer("start").notNull(),
    /** How many changes it has had, which says roughly what it costs to summarise. */
    changes: integer("changes").notNull(),
    changedAt: instant("changed_at").notNull(),
  },
  (table) => [primaryKey({ columns: [table.projectId, table.start] })],
);

/** What a backup holds, each table after any that it refers to. Rollups are made again from these. */
export const BACKED_UP_TABLES = [
  keys,
  prices,
  declarations,
  catalogues,
  rates,
  dispatches,
  attempts,
  events,
  records,
  ingestErrors,
  alerts,
  firings,
  policies,
] as const;

export const DERIVED_TABLES = [rollups, rollupChanges, summaries, staleQuarters] as const;

/** Every table that holds a project's data. Deletion goes by this list. */
export const PROJECT_TABLES = [...BACKED_UP_TABLES, ...DERIVED_TABLES, notices, counters] as const;
