CREATE TABLE "attempts" (
	"project_id" integer NOT NULL,
	"dispatch_id" text NOT NULL,
	"ordinal" smallint NOT NULL,
	"reason" text NOT NULL,
	"provider" text,
	"model" text,
	"leg_model" text,
	"leg_basis" text NOT NULL,
	"settlement" text NOT NULL,
	"domain" text,
	"fault" text,
	"status" smallint,
	"transient" boolean,
	"error" text,
	"started_at" timestamp with time zone NOT NULL,
	"time_basis" text NOT NULL,
	"latency_ms" double precision,
	"latency_basis" text,
	"delay_ms" double precision,
	"retry_after_ms" double precision,
	"input_tokens" bigint,
	"cache_read_tokens" bigint,
	"cache_write_tokens" bigint,
	"cache_write_1h_tokens" bigint,
	"output_tokens" bigint,
	"reasoning_tokens" bigint,
	"estimate" jsonb,
	"reported_usd" numeric(38, 12),
	"reserved_usd" numeric(38, 12),
	"billing" text NOT NULL,
	"known_usd" numeric(38, 12),
	"estimated_usd" numeric(38, 12),
	"rate_id" text,
	CONSTRAINT "attempts_project_id_dispatch_id_ordinal_pk" PRIMARY KEY("project_id","dispatch_id","ordinal")
);
--> statement-breakpoint
CREATE TABLE "chores" (
	"name" text PRIMARY KEY NOT NULL,
	"due_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "dispatches" (
	"project_id" integer NOT NULL,
	"id" text NOT NULL,
	"digest" text NOT NULL,
	"group_key" text,
	"received_at" timestamp with time zone NOT NULL,
	"session_id" text,
	"runtime" text,
	"purpose" text,
	"tags" jsonb NOT NULL,
	"started_at" timestamp with time zone NOT NULL,
	"time_basis" text NOT NULL,
	"outcome" text NOT NULL,
	"stop" text,
	"stop_basis" text,
	"attempt_count" smallint NOT NULL,
	"policy" jsonb,
	"deadline_at" timestamp with time zone,
	"prefix_digest" text,
	"prefix_tokens" bigint,
	"retries_hidden" boolean NOT NULL,
	"total_usd" numeric(38, 12),
	"span_ms" double precision,
	"waited_ms" double precision,
	"changed_leg" boolean NOT NULL,
	CONSTRAINT "dispatches_project_id_id_pk" PRIMARY KEY("project_id","id")
);
--> statement-breakpoint
CREATE TABLE "events" (
	"project_id" integer NOT NULL,
	"id" text NOT NULL,
	"digest" text NOT NULL,
	"event" text NOT NULL,
	"session_id" text,
	"runtime" text,
	"tags" jsonb NOT NULL,
	"at" timestamp with time zone NOT NULL,
	"time_basis" text NOT NULL,
	"message" text,
	"fields" jsonb NOT NULL,
	CONSTRAINT "events_project_id_id_pk" PRIMARY KEY("project_id","id")
);
--> statement-breakpoint
CREATE TABLE "guesses" (
	"guesser" text NOT NULL,
	"mark" text NOT NULL,
	"at" timestamp with time zone NOT NULL,
	CONSTRAINT "guesses_guesser_mark_pk" PRIMARY KEY("guesser","mark")
);
--> statement-breakpoint
CREATE TABLE "ingest_errors" (
	"project_id" integer NOT NULL,
	"id" bigint GENERATED ALWAYS AS IDENTITY (sequence name "ingest_errors_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"at" timestamp with time zone NOT NULL,
	"level" text NOT NULL,
	"line" integer NOT NULL,
	"lines" integer NOT NULL,
	"path" text NOT NULL,
	"message" text NOT NULL,
	"session_id" text,
	"runtime" text,
	CONSTRAINT "ingest_errors_project_id_id_pk" PRIMARY KEY("project_id","id")
);
--> statement-breakpoint
CREATE TABLE "keys" (
	"project_id" integer NOT NULL,
	"id" text NOT NULL,
	"name" text NOT NULL,
	"scope" text NOT NULL,
	"hash" text NOT NULL,
	"last_four" text NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"last_used_at" timestamp with time zone,
	"revoked_at" timestamp with time zone,
	CONSTRAINT "keys_project_id_id_pk" PRIMARY KEY("project_id","id"),
	CONSTRAINT "keys_hash_unique" UNIQUE("hash")
);
--> statement-breakpoint
CREATE TABLE "logins" (
	"id" text PRIMARY KEY NOT NULL,
	"expires_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "prices" (
	"project_id" integer NOT NULL,
	"id" text NOT NULL,
	"provider" text,
	"model" text NOT NULL,
	"effective_from" timestamp with time zone,
	"rates" jsonb NOT NULL,
	"tiers" jsonb NOT NULL,
	CONSTRAINT "prices_project_id_id_pk" PRIMARY KEY("project_id","id"),
	CONSTRAINT "prices_one_per_date" UNIQUE NULLS NOT DISTINCT("project_id","provider","model","effective_from")
);
--> statement-breakpoint
CREATE TABLE "projects" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "projects_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"name" text,
	"retention_days" integer,
	CONSTRAINT "projects_name_unique" UNIQUE("name")
);
--> statement-breakpoint
CREATE TABLE "rates" (
	"project_id" integer NOT NULL,
	"id" text NOT NULL,
	"rate" jsonb NOT NULL,
	CONSTRAINT "rates_project_id_id_pk" PRIMARY KEY("project_id","id")
);
--> statement-breakpoint
CREATE TABLE "records" (
	"project_id" integer NOT NULL,
	"source" text NOT NULL,
	"id" text NOT NULL,
	"digest" text NOT NULL,
	"role" text NOT NULL,
	"group_key" text,
	"parent_id" text,
	"session_id" text,
	"at" timestamp with time zone NOT NULL,
	"tags" jsonb NOT NULL,
	"data" jsonb NOT NULL,
	CONSTRAINT "records_project_id_source_id_pk" PRIMARY KEY("project_id","source","id")
);
--> statement-breakpoint
CREATE TABLE "rollup_changes" (
	"project_id" integer NOT NULL,
	"id" bigint GENERATED ALWAYS AS IDENTITY (sequence name "rollup_changes_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"sign" smallint NOT NULL,
	"facts" text NOT NULL,
	CONSTRAINT "rollup_changes_project_id_id_pk" PRIMARY KEY("project_id","id")
);
--> statement-breakpoint
CREATE TABLE "rollups" (
	"project_id" integer NOT NULL,
	"view" text NOT NULL,
	"span" smallint NOT NULL,
	"start" integer NOT NULL,
	"cells" text,
	CONSTRAINT "rollups_project_id_span_start_view_pk" PRIMARY KEY("project_id","span","start","view")
);
--> statement-breakpoint
ALTER TABLE "attempts" ADD CONSTRAINT "attempts_dispatch" FOREIGN KEY ("project_id","dispatch_id") REFERENCES "public"."dispatches"("project_id","id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "keys" ADD CONSTRAINT "keys_project_id_projects_id_fk" FOREIGN KEY ("project_id") REFERENCES "public"."projects"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "attempts_by_leg" ON "attempts" USING btree ("project_id","leg_model","provider");--> statement-breakpoint
CREATE INDEX "attempts_eventful" ON "attempts" USING btree ("project_id","status","settlement","domain","billing","reason") WHERE settlement <> 'ok' or status <> 200 or billing <> 'priced' or reason <> 'initial'
  or domain is not null or error is not null or retry_after_ms is not null;--> statement-breakpoint
CREATE INDEX "dispatches_by_start" ON "dispatches" USING btree ("project_id","started_at","id");--> statement-breakpoint
CREATE INDEX "dispatches_by_session" ON "dispatches" USING btree ("project_id","session_id","started_at");--> statement-breakpoint
CREATE INDEX "dispatches_by_group" ON "dispatches" USING btree ("project_id","group_key") WHERE group_key is not null;--> statement-breakpoint
CREATE INDEX "dispatches_by_cost" ON "dispatches" USING btree ("project_id",coalesce("total_usd"::float8, -1),"started_at");--> statement-breakpoint
CREATE INDEX "dispatches_by_span" ON "dispatches" USING btree ("project_id",coalesce("span_ms"::float8, -1),"started_at");--> statement-breakpoint
CREATE INDEX "dispatches_by_waiting" ON "dispatches" USING btree ("project_id",coalesce("waited_ms"::float8, -1),"started_at");--> statement-breakpoint
CREATE INDEX "dispatches_by_attempts" ON "dispatches" USING btree ("project_id","attempt_count","started_at");--> statement-breakpoint
CREATE INDEX "dispatches_unanswered" ON "dispatches" USING btree ("project_id","started_at") WHERE outcome <> 'ok' or stop is not null;--> statement-breakpoint
CREATE INDEX "dispatches_across_legs" ON "dispatches" USING btree ("project_id","started_at") WHERE changed_leg;--> statement-breakpoint
CREATE INDEX "dispatches_by_prefix" ON "dispatches" USING btree ("project_id","prefix_digest") WHERE prefix_digest is not null;--> statement-breakpoint
CREATE INDEX "dispatches_by_tag" ON "dispatches" USING gin ("tags" jsonb_path_ops);--> statement-breakpoint
CREATE INDEX "events_by_time" ON "events" USING btree ("project_id","at","id");--> statement-breakpoint
CREATE INDEX "events_by_session" ON "events" USING btree ("project_id","session_id","at");--> statement-breakpoint
CREATE INDEX "records_by_group" ON "records" USING btree ("project_id","group_key") WHERE group_key is not null;--> statement-breakpoint
CREATE INDEX "records_by_parent" ON "records" USING btree ("project_id","parent_id") WHERE parent_id is not null;--> statement-breakpoint
CREATE INDEX "records_by_time" ON "records" USING btree ("project_id","at");--> statement-breakpoint
CREATE INDEX "records_spare" ON "records" USING btree ("project_id","at") WHERE role = 'spare';--> statement-breakpoint
CREATE INDEX "records_by_session" ON "records" USING btree ("project_id","session_id","role","at");--> statement-breakpoint
-- These are rewritten several times a second, and the default compression is slow. Not every build has lz4.
DO $$ BEGIN
	ALTER TABLE "rollups" ALTER COLUMN "cells" SET COMPRESSION lz4;
	ALTER TABLE "rollup_changes" ALTER COLUMN "facts" SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$;
