import { openApiDocument } from "@/lib/http/openapi/document";
import { getOpenApi } from "@/lib/http/operations/server";
import { readOptions } from "@/lib/http/query";
import { route } from "@/lib/http/route";

let document: object | undefined;

export const GET = route(getOpenApi, async ({ query }) => {
  readOptions(query, getOpenApi);
  document ??= openApiDocument();
  return Response.json(document);
});
