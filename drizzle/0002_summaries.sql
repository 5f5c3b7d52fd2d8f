CREATE TABLE "stale_quarters" (
	"project_id" integer NOT NULL,
	"start" integer NOT NULL,
	"changes" integer NOT NULL,
	"changed_at" timestamp with time zone NOT NULL,
	CONSTRAINT "stale_quarters_project_id_start_pk" PRIMARY KEY("project_id","start")
);
--> statement-breakpoint
CREATE TABLE "summaries" (
	"project_id" integer NOT NULL,
	"name" text NOT NULL,
	"span" smallint NOT NULL,
	"start" integer NOT NULL,
	"size" integer NOT NULL,
	"columns" text[],
	CONSTRAINT "summaries_project_id_name_span_start_pk" PRIMARY KEY("project_id","name","span","start")
);
--> statement-breakpoint
DROP INDEX "dispatches_by_waiting";--> statement-breakpoint
CREATE INDEX "summaries_unkept" ON "summaries" USING btree ("project_id","start") WHERE columns is null;--> statement-breakpoint
CREATE INDEX "dispatches_by_waiting" ON "dispatches" USING btree ("project_id",(case when retries_hidden then coalesce(nullif(waited_ms, 0), -1)
  when attempt_count <= 1 then coalesce(waited_ms, 0) else coalesce(waited_ms, -1) end),"started_at");