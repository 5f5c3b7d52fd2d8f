import { ensureProject, projectIdOf } from "@/lib/db/projects";
import { readJson } from "@/lib/http/body";
import { readOptions } from "@/lib/http/query";
import { route } from "@/lib/http/route";
import { setPrice } from "@/lib/prices/change";
import { priceSchema } from "@/lib/prices/schema";
import { priceReply, projectPrices } from "@/lib/prices/store";

export const GET = route({ access: "read" }, async ({ db, project, query }) => {
  readOptions(query, {});
  const prices = await projectPrices(db, await projectIdOf(db, project));
  return Response.json({ rows: prices.map(priceReply) });
});

export const POST = route({ access: "admin" }, async ({ request, db, project, query }) => {
  readOptions(query, {});
  const price = await readJson(request, priceSchema);
  return Response.json(await setPrice(db, await ensureProject(db, project), price));
});
