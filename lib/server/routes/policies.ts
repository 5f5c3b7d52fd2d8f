import { optional, wholeBetween } from "@/lib/contract/schemas/fields";
import {
  namedPolicySchema,
  policyChangeSchema,
  policyOutcomeSchema,
  policyVersionSchema,
} from "@/lib/contract/schemas/named-policy";
import { rowsOf } from "@/lib/contract/schemas/values";
import { ensureProject, projectIdOf } from "@/lib/server/db/projects";
import { route } from "@/lib/server/http/route";
import { outcomeOf } from "@/lib/server/policies/outcome";
import * as store from "@/lib/server/policies/store";

const NO_SUCH_POLICY = { 404: "The project has no such policy." };

export const getPolicies = route({
  method: "GET",
  path: "/api/v1/policies",
  access: "read",
  summary: "The current version of each named policy",
  reply: rowsOf(namedPolicySchema),
  handle: async ({ db, project }) => ({ rows: await store.listPolicies(db, await projectIdOf(db, project)) }),
});

export const getPolicy = route({
  method: "GET",
  path: "/api/v1/policies/{name}",
  access: "key",
  summary: "A named policy's current version",
  reply: namedPolicySchema,
  errors: NO_SUCH_POLICY,
  handle: async ({ db, project, id }) => store.currentPolicy(db, await projectIdOf(db, project), id),
});

export const putPolicy = route({
  method: "PUT",
  path: "/api/v1/policies/{name}",
  access: "admin",
  summary: "Save a new version of a named policy",
  description: `The latest ${store.POLICY_LIMITS.versions} are kept. The current policy again, with no prediction, adds none.`,
  body: policyChangeSchema,
  reply: namedPolicySchema,
  errors: { 409: `The project has ${store.POLICY_LIMITS.names} named policies already.` },
  handle: async ({ db, project, id, body }) => store.savePolicy(db, await ensureProject(db, project), id, body),
});

export const removePolicy = route({
  method: "DELETE",
  path: "/api/v1/policies/{name}",
  access: "admin",
  summary: "Delete a named policy, with all its versions",
  reply: namedPolicySchema,
  errors: NO_SUCH_POLICY,
  handle: async ({ db, project, id }) => store.deletePolicy(db, await projectIdOf(db, project), id),
});

export const getPolicyVersions = route({
  method: "GET",
  path: "/api/v1/policies/{name}/versions",
  access: "read",
  summary: "A named policy's versions, newest first, each with its prediction",
  reply: rowsOf(policyVersionSchema),
  errors: NO_SUCH_POLICY,
  handle: async ({ db, project, id }) => ({ rows: await store.versionsOf(db, await projectIdOf(db, project), id) }),
});

export const getPolicyOutcome = route({
  method: "GET",
  path: "/api/v1/policies/{name}/outcome",
  access: "read",
  summary: "Whether a version helped",
  options: { version: optional(wholeBetween(1, 1e9)).describe("Left out, the current one.") },
  reply: policyOutcomeSchema,
  errors: { 404: "The project has no such policy or version." },
  handle: ({ context, db, project, request, id, options }) =>
    outcomeOf({ simulator: context.simulator, db, project, signal: request.signal }, id, options.version),
});
