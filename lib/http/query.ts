import { z } from "zod";
import { LegworkError } from "@/lib/errors";
import { parseFilter } from "@/lib/queries/filter";
import { type Scope, scopeOf } from "@/lib/queries/scope";
import { id, name, optional, tags, wholeBetween } from "@/lib/sources/fields";
import type { Defaults } from "@/lib/sources/source";
import { shown, validate } from "@/lib/sources/validate";
import { TAG_PREFIX } from "@/lib/wire/filter";
import type { Call } from "./route";

type Options<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

export const pageSize = wholeBetween(1, 1000).default(100);

/** A route's own parameters. Any other is refused. */
export function readOptions<Shape extends z.ZodRawShape>(query: URLSearchParams, shape: Shape): Options<Shape> {
  const unknown = [...query.keys()].find((key) => !Object.hasOwn(shape, key));
  if (unknown !== undefined) {
    const known = ["project", ...Object.keys(shape)].join(", ");
    throw new LegworkError("invalid", `Unknown parameter ${shown(unknown)}. This route takes ${known}.`);
  }
  return validate(z.object(shape), singleValues(query));
}

/** A read's own parameters, and the scope that all the others describe. */
export async function readScope<Shape extends z.ZodRawShape>(
  { db, project, query }: Call<unknown>,
  shape: Shape,
): Promise<{ scope: Scope; options: Options<Shape> }> {
  const [own, rest] = partition(query, (key) => Object.hasOwn(shape, key));
  const options = readOptions(own, shape);
  const filter = parseFilter(Object.fromEntries([...rest.keys()].map((key) => [key, rest.getAll(key)])));
  return { scope: await scopeOf(db, project, filter), options };
}

/** What an ingest request's query gives the records that lack it. */
export function readDefaults(query: URLSearchParams): Defaults {
  const [tagged, rest] = partition(query, (key) => key.startsWith(TAG_PREFIX) && key !== TAG_PREFIX);
  const shape = { session: optional(id), runtime: optional(name), [`${TAG_PREFIX}KEY`]: z.never().optional() };
  const { session = null, runtime = null } = readOptions(rest, shape);
  const given = Object.entries(singleValues(tagged)).map(([key, value]) => [key.slice(TAG_PREFIX.length), value]);
  return { sessionId: session, runtime, ...validate(z.object({ tags }), { tags: Object.fromEntries(given) }) };
}

function partition(query: URLSearchParams, isFirst: (key: string) => boolean): [URLSearchParams, URLSearchParams] {
  const entries = [...query];
  return [
    new URLSearchParams(entries.filter(([key]) => isFirst(key))),
    new URLSearchParams(entries.filter(([key]) => !isFirst(key))),
  ];
}

function singleValues(query: URLSearchParams): Record<string, string> {
  const repeated = [...query.keys()].find((key) => query.getAll(key).length > 1);
  if (repeated !== undefined) throw new LegworkError("invalid", `${shown(repeated)} may be given only once.`);
  return Object.fromEntries(query);
}
