import type { Access } from "@/lib/contract/names";
import type { Route } from "@/lib/server/http/route";
import packageJson from "@/package.json" with { type: "json" };
import { type Convert, schemaCollector } from "./json-schema";
import { parametersOf, sharedParameters } from "./parameters";
import { contentOf, responsesOf, sharedResponses } from "./responses";

const ABOUT = `Times are RFC 3339, dollars are decimal strings, and null means unknown. Replies may gain fields.

Reads share one filter. Repeating a parameter means "or", an empty value matches a missing one, and an unknown \
parameter is a 400. The parameters about an attempt must all hold for one attempt: they select the dispatches that \
have such an attempt, and attempt figures then cover the matching attempts only.`;

const BEARER = `A key, or the admin password. A server that has no password asks for neither. Each operation names \
the scope that it needs: \`admin\` includes \`ingest\` and \`read\`, and \`owner\` is the password alone.`;

const CALLERS: Record<Access, string> = {
  open: "Needs no key.",
  key: "Needs a key of any scope.",
  ingest: "Needs the scope `ingest`.",
  read: "Needs the scope `read`.",
  admin: "Needs the scope `admin`.",
  owner: "Needs the admin password.",
};

/** The OpenAPI 3.1 document of every operation. */
export function openApiDocument(subjects: Record<string, Record<string, Route>>): object {
  const { named, convert } = schemaCollector();
  const paths: Record<string, object> = {};
  for (const [subject, operations] of Object.entries(subjects)) {
    for (const [operationId, operation] of Object.entries(operations)) {
      const entry = { operationId, tags: [subject], ...described(operation, convert) };
      paths[operation.path] = { ...paths[operation.path], [operation.method.toLowerCase()]: entry };
    }
  }
  return {
    openapi: "3.1.0",
    info: {
      title: "Legwork",
      version: packageJson.version,
      summary: packageJson.description,
      description: ABOUT,
      license: { name: packageJson.license, identifier: packageJson.license },
    },
    servers: [{ url: "/" }],
    tags: Object.keys(subjects).map((name) => ({ name })),
    paths,
    components: {
      securitySchemes: { bearer: { type: "http", scheme: "bearer", description: BEARER } },
      parameters: sharedParameters(convert),
      responses: sharedResponses(convert),
      schemas: named,
    },
  };
}

function described(operation: Route, convert: Convert): object {
  const { access, summary, description, body, bodyMedia } = operation;
  const content = contentOf(body, bodyMedia, convert);
  return {
    summary,
    description: [description, CALLERS[access]].filter(Boolean).join(" "),
    security: access === "open" ? [] : [{ bearer: [access] }],
    parameters: parametersOf(operation, convert),
    requestBody: content && { required: true, content },
    responses: responsesOf(operation, convert),
  };
}
