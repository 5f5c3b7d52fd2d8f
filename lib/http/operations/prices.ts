import { priceSchema } from "@/lib/prices/schema";
import { priceReplySchema, repricedSchema } from "@/lib/wire/schemas/price";
import { rowsOf } from "@/lib/wire/schemas/values";
import type { Operation } from "./operation";

export const getPrices = {
  method: "GET",
  path: "/api/v1/prices",
  access: "read",
  summary: "The project's own prices",
  reply: rowsOf(priceReplySchema),
} satisfies Operation;

export const addPrice = {
  method: "POST",
  path: "/api/v1/prices",
  access: "admin",
  summary: "Set a price, and reprice the attempts that it covers",
  description: "It replaces a price with the same provider, model and date.",
  body: priceSchema,
  reply: priceReplySchema.extend(repricedSchema.shape),
} satisfies Operation;

export const removePrice = {
  method: "DELETE",
  path: "/api/v1/prices/{id}",
  access: "admin",
  summary: "Undo a price",
  description: "Its attempts go to the next price in line, or become unpriced.",
  reply: repricedSchema,
  errors: { 404: "The project has no such price." },
} satisfies Operation;

export const reprice = {
  method: "POST",
  path: "/api/v1/prices/reprice",
  access: "admin",
  summary: "Price every attempt again, as after an upgrade with a newer catalogue",
  reply: repricedSchema,
} satisfies Operation;
