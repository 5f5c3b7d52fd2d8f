import { flag, name } from "@/lib/contract/schemas/fields";
import {
  catalogueReplySchema,
  declarationReplySchema,
  priceInForceSchema,
  priceReplySchema,
  repricedSchema,
} from "@/lib/contract/schemas/price";
import { declarationSchema, priceSchema } from "@/lib/contract/schemas/price-input";
import { rowsOf } from "@/lib/contract/schemas/values";
import { ensureProject, projectIdOf } from "@/lib/server/db/projects";
import { readJson } from "@/lib/server/http/body";
import { PROGRESS, stepwise } from "@/lib/server/http/progress";
import { type Call, route } from "@/lib/server/http/route";
import {
  catalogueFileSchema,
  catalogueReply,
  MAX_CATALOGUE_BYTES,
  setCatalogue,
} from "@/lib/server/prices/catalogue-file";
import {
  declare,
  deletePrice,
  editPrice,
  type Options,
  repriceAll,
  setPrice,
  withdraw,
} from "@/lib/server/prices/change";
import { priceInForce } from "@/lib/server/prices/in-force";
import { priceReply, projectDeclarations, projectPrices } from "@/lib/server/prices/store";

const REPRICING = { dry_run: flag.default(false).describe("Say what would change, and change nothing."), ...PROGRESS };

/** Runs a change that reprices. One that adds something makes the project, if there is none. */
async function repricing<Reply extends object>(
  call: Call & { options: { dry_run: boolean; progress: boolean } },
  change: (projectId: number, options: Options) => Promise<Reply>,
  adds = false,
) {
  const { dry_run: dryRun } = call.options;
  const projectId = await (adds && !dryRun ? ensureProject : projectIdOf)(call.db, call.project);
  return stepwise(call, (step) => change(projectId, { dryRun, step }));
}

export const getPrices = route({
  method: "GET",
  path: "/api/v1/prices",
  access: "read",
  summary: "The project's own prices",
  reply: rowsOf(priceReplySchema),
  handle: async ({ db, project }) => ({
    rows: (await projectPrices(db, await projectIdOf(db, project))).map(priceReply),
  }),
});

export const addPrice = route({
  method: "POST",
  path: "/api/v1/prices",
  access: "admin",
  summary: "Set a price, and reprice the attempts that it covers",
  options: {
    replace: flag.default(true).describe("Whether it replaces a price with the same provider, model and date."),
    ...REPRICING,
  },
  body: priceSchema,
  reply: priceReplySchema.extend(repricedSchema.shape),
  errors: { 409: "With `replace=false`, another price has that provider, model and date." },
  handle: (call) =>
    repricing(
      call,
      (projectId, options) => setPrice(call.db, projectId, call.body, { ...call.options, ...options }),
      true,
    ),
});

export const changePrice = route({
  method: "PUT",
  path: "/api/v1/prices/{id}",
  access: "admin",
  summary: "Edit a price, and reprice the attempts that it covered or covers",
  options: REPRICING,
  body: priceSchema,
  reply: priceReplySchema.extend(repricedSchema.shape),
  errors: { 404: "The project has no such price.", 409: "Another price has that provider, model and date." },
  handle: (call) => repricing(call, (projectId, options) => editPrice(call.db, projectId, call.id, call.body, options)),
});

export const getPriceInForce = route({
  method: "GET",
  path: "/api/v1/prices/in-force",
  access: "read",
  summary: "The rates to start from when setting a leg's price",
  description: "Those that served its first attempt that lacks a price or a rate, or if none does, today's.",
  options: { provider: name.optional(), model: name },
  reply: priceInForceSchema,
  handle: async ({ db, project, options: { provider = null, model } }) =>
    priceInForce(db, await projectIdOf(db, project), { provider, model }),
});

export const removePrice = route({
  method: "DELETE",
  path: "/api/v1/prices/{id}",
  access: "admin",
  summary: "Undo a price",
  description: "Its attempts go to the next price in line, or become unpriced.",
  options: REPRICING,
  reply: repricedSchema,
  errors: { 404: "The project has no such price." },
  handle: (call) => repricing(call, (projectId, options) => deletePrice(call.db, projectId, call.id, options)),
});

export const reprice = route({
  method: "POST",
  path: "/api/v1/prices/reprice",
  access: "admin",
  summary: "Price every attempt again, as after an upgrade with a newer catalogue",
  options: REPRICING,
  reply: repricedSchema,
  handle: (call) => repricing(call, (projectId, options) => repriceAll(call.db, projectId, options)),
});

export const getDeclarations = route({
  method: "GET",
  path: "/api/v1/declarations",
  access: "read",
  summary: "What the owner has declared of fields, tiers and sources that Legwork could not price",
  reply: rowsOf(declarationReplySchema),
  handle: async ({ db, project }) => ({ rows: await projectDeclarations(db, await projectIdOf(db, project)) }),
});

export const addDeclaration = route({
  method: "POST",
  path: "/api/v1/declarations",
  access: "admin",
  summary: "Close a gap, and reprice the attempts that had it",
  description: "`cause` and `subject` are those of an attempt's `gaps`, or of a row of `unknown` in `/spend`.",
  options: REPRICING,
  body: declarationSchema,
  reply: declarationReplySchema.extend(repricedSchema.shape),
  handle: (call) => repricing(call, (projectId, options) => declare(call.db, projectId, call.body, options), true),
});

export const removeDeclaration = route({
  method: "DELETE",
  path: "/api/v1/declarations/{id}",
  access: "admin",
  summary: "Undo a declaration",
  options: REPRICING,
  reply: repricedSchema,
  errors: { 404: "The project has no such declaration." },
  handle: (call) => repricing(call, (projectId, options) => withdraw(call.db, projectId, call.id, options)),
});

export const getCatalogue = route({
  method: "GET",
  path: "/api/v1/catalogue",
  access: "read",
  summary: "Which price catalogue the project uses, and its date",
  reply: catalogueReplySchema,
  handle: async ({ db, project }) => catalogueReply(db, await projectIdOf(db, project)),
});

export const loadCatalogue = route({
  method: "PUT",
  path: "/api/v1/catalogue",
  access: "admin",
  summary: "Load a newer price catalogue",
  description: "It prices new attempts. Stored ones keep their cost until `/prices/reprice`.",
  bodyMedia: { "application/json": "The `data.json` that pydantic/genai-prices publishes, up to 16 MiB." },
  reply: catalogueReplySchema,
  async handle(call) {
    const providers = await readJson(call, catalogueFileSchema, MAX_CATALOGUE_BYTES);
    return setCatalogue(call.db, await ensureProject(call.db, call.project), providers);
  },
});

export const removeCatalogue = route({
  method: "DELETE",
  path: "/api/v1/catalogue",
  access: "admin",
  summary: "Go back to the bundled price catalogue",
  reply: catalogueReplySchema,
  handle: async ({ db, project }) => setCatalogue(db, await projectIdOf(db, project), null),
});
