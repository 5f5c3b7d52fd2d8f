CREATE TABLE "alerts" (
	"project_id" integer NOT NULL,
	"id" text NOT NULL,
	"name" text NOT NULL,
	"filter" jsonb NOT NULL,
	"condition" jsonb NOT NULL,
	"notify" jsonb NOT NULL,
	"origin" text NOT NULL,
	"paused" boolean NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"saved_at" timestamp with time zone NOT NULL,
	"checked_at" timestamp with time zone,
	"value" double precision,
	"at_least" boolean NOT NULL,
	"problem" text,
	CONSTRAINT "alerts_project_id_id_pk" PRIMARY KEY("project_id","id")
);
--> statement-breakpoint
CREATE TABLE "counters" (
	"project_id" integer NOT NULL,
	"metric" text NOT NULL,
	"leg" text NOT NULL,
	"label" text NOT NULL,
	"held" numeric NOT NULL,
	"retired" numeric NOT NULL,
	"shown" numeric DEFAULT '0' NOT NULL,
	CONSTRAINT "counters_project_id_metric_leg_label_pk" PRIMARY KEY("project_id","metric","leg","label")
);
--> statement-breakpoint
CREATE TABLE "firings" (
	"project_id" integer NOT NULL,
	"id" text NOT NULL,
	"alert_id" text NOT NULL,
	"subject" jsonb NOT NULL,
	"fired_at" timestamp with time zone NOT NULL,
	"value" double precision,
	"sentence" text NOT NULL,
	"filter" jsonb NOT NULL,
	"clear_since" timestamp with time zone,
	"resolved_at" timestamp with time zone,
	CONSTRAINT "firings_project_id_id_pk" PRIMARY KEY("project_id","id")
);
--> statement-breakpoint
CREATE TABLE "notices" (
	"project_id" integer NOT NULL,
	"id" bigint GENERATED ALWAYS AS IDENTITY (sequence name "notices_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"firing_id" text NOT NULL,
	"alert_id" text NOT NULL,
	"webhook_id" text NOT NULL,
	"status" text NOT NULL,
	"body" text NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"attempts" integer DEFAULT 0 NOT NULL,
	"due_at" timestamp with time zone,
	"problem" text,
	CONSTRAINT "notices_project_id_id_pk" PRIMARY KEY("project_id","id")
);
--> statement-breakpoint
CREATE TABLE "policies" (
	"project_id" integer NOT NULL,
	"name" text NOT NULL,
	"version" integer NOT NULL,
	"policy" jsonb NOT NULL,
	"prediction" jsonb,
	"created_at" timestamp with time zone NOT NULL,
	CONSTRAINT "policies_project_id_name_version_pk" PRIMARY KEY("project_id","name","version")
);
--> statement-breakpoint
ALTER TABLE "logins" ADD COLUMN "key_hash" text;--> statement-breakpoint
ALTER TABLE "rollup_changes" ADD COLUMN "upkeep" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "firings" ADD CONSTRAINT "firings_alert" FOREIGN KEY ("project_id","alert_id") REFERENCES "public"."alerts"("project_id","id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "notices" ADD CONSTRAINT "notices_firing" FOREIGN KEY ("project_id","firing_id") REFERENCES "public"."firings"("project_id","id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "notices_due" ON "notices" USING btree ("due_at") WHERE due_at is not null;