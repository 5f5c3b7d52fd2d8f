import { z } from "zod";
import { projectIdOf } from "@/lib/server/db/projects";
import { refuseNewer, versionWithin } from "@/lib/server/db/version";
import { openApiDocument } from "@/lib/server/http/openapi/document";
import { type Route, route } from "@/lib/server/http/route";
import { scrape } from "@/lib/server/reads/metrics";
import * as access from "./access";
import * as alerts from "./alerts";
import * as analysis from "./analysis";
import * as ingest from "./ingest";
import * as ledger from "./ledger";
import * as policies from "./policies";
import * as prices from "./prices";
import * as projects from "./projects";
import * as simulate from "./simulate";
import * as totals from "./totals";
import * as upkeep from "./upkeep";

const HEALTH_TIMEOUT_MS = 10_000;

const getHealth = route({
  method: "GET",
  path: "/api/health",
  access: "open",
  isProbe: true,
  summary: "Whether the server and its database answer",
  reply: z.object({ status: z.literal("ok") }),
  async handle({ db }) {
    refuseNewer(await versionWithin(db, HEALTH_TIMEOUT_MS));
    return { status: "ok" as const };
  },
});

const getMetrics = route({
  method: "GET",
  path: "/metrics",
  access: "read",
  summary: "The project's counters and the server's health, for Prometheus",
  replyMedia: { "text/plain": "Prometheus's text format. docs/prometheus.md lists the metrics." },
  async handle({ context, project }) {
    const text = await scrape(context, await projectIdOf(context.databases.primary, project));
    return new Response(text, { headers: { "content-type": "text/plain; version=0.0.4; charset=utf-8" } });
  },
});

let document: object | undefined;

const getOpenApi: Route = route({
  method: "GET",
  path: "/api/v1/openapi.json",
  access: "read",
  summary: "This document",
  reply: z.looseObject({ openapi: z.string() }),
  async handle() {
    document ??= openApiDocument(SUBJECTS);
    return Response.json(document);
  },
});

/** Every route, under the heading that the OpenAPI document gives it. These files export nothing else. */
export const SUBJECTS: Record<string, Record<string, Route>> = {
  Ingest: ingest,
  Totals: totals,
  Ledger: ledger,
  Analysis: analysis,
  Simulator: simulate,
  Policies: policies,
  Alerts: alerts,
  Prices: prices,
  Projects: projects,
  Access: access,
  Upkeep: upkeep,
  Server: { getHealth, getMetrics, getOpenApi },
};

export const ROUTES = Object.values(SUBJECTS).flatMap((routes) => Object.values(routes));
