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
