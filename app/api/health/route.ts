import { sql } from "drizzle-orm";
import { servedDatabase } from "@/lib/db/database";
import { problemFor } from "@/lib/http/problem";

export const dynamic = "force-dynamic";

export async function GET(): Promise<Response> {
  try {
    await servedDatabase().execute(sql`select 1`);
    return Response.json({ status: "ok" });
  } catch (error) {
    return problemFor(error);
  }
}
