import type { z } from "zod";
import type { Access } from "@/lib/contract/names";
import type { Tags } from "@/lib/core/ledger/dispatch";
import type { Caller } from "@/lib/server/access/keys";
import type { Context } from "@/lib/server/context";
import type { Database } from "@/lib/server/db/database";
import type { Scope } from "@/lib/server/filter/filter";

/** Bodies by media type. A string says what one holds where no schema can. */
export type Media = Record<string, z.ZodType | string>;

/** What a handler is given, once the caller is authorised. Nothing else hands a route the database. */
export interface Call {
  context: Context;
  request: Request;
  /** Where the request came from. */
  address: string;
  /** Null on an open route. */
  caller: Caller | null;
  db: Database;
  /** The project's name. */
  project: string;
  /** The project that the key, the path or the query names. Null where the owner names none. */
  namedProject: string | null;
  /** The `{id}` or `{name}` in the path, or in the option `id` where the route has that. */
  id: string;
  /** A handler that returns JSON may add to these. */
  replyHeaders: Record<string, string>;
}

/** The parts of a request that are read and checked as its route describes them. */
interface Input<Options extends z.ZodRawShape, Body, Filtered, Tagged> {
  options: z.output<z.ZodObject<Options>>;
  body: Body;
  scope: Filtered extends true ? Scope : undefined;
  tags: Tagged extends true ? Tags : undefined;
}

/** One method of one path. The router reads requests by it, and the OpenAPI document is made from it. */
export interface Route<
  Options extends z.ZodRawShape = z.ZodRawShape,
  Body = unknown,
  Reply = unknown,
  Filtered extends boolean = boolean,
  Tagged extends boolean = boolean,
> {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** Such as `/api/v1/prices/{id}`. */
  path: string;
  access: Access;
  summary: string;
  description?: string;
  /** Its own query parameters. One that is an optional array may be repeated. Any other parameter is refused. */
  options?: Options;
  /** It takes the filter, and gets a `scope`. */
  filter?: Filtered;
  /** It takes `tag.KEY` for the records that it is sent, and gets `tags`. */
  tags?: Tagged;
  /** Its JSON body. */
  body?: z.ZodType<Body>;
  maxBodyBytes?: number;
  /** Its body, where that is not just JSON. The handler reads such a body itself. */
  bodyMedia?: Media;
  /** Its JSON reply. */
  reply?: z.ZodType<Reply>;
  /** Its reply, where that is not just JSON. */
  replyMedia?: Media;
  /** When it answers with an error of its own. Those that follow from its access and its body need no entry. */
  errors?: Record<number, string>;
  /** Its errors' bodies, where they are not plain problems. */
  errorMedia?: Media;
  /** Rewrites a problem, for a protocol that has errors of its own. */
  asError?(request: Request, problem: Response): Promise<Response>;
  /** A probe may call it by any host name and with any query. */
  isProbe?: true;
  /** Returns the JSON reply, or a whole response. */
  handle(call: Call & Input<Options, Body, Filtered, Tagged>): Promise<NoInfer<Reply> | Response>;
}

/** Declares a route, so that its handler's types follow from its schemas. The exported name is its `operationId`. */
export function route<
  Options extends z.ZodRawShape,
  Body,
  Reply,
  Filtered extends boolean = false,
  Tagged extends boolean = false,
>(described: Route<Options, Body, Reply, Filtered, Tagged>): Route {
  return described as unknown as Route;
}
