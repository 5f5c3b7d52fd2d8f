import type { Database } from "@/lib/db/database";
import type { Totals } from "@/lib/wire/totals";
import { figuresBy } from "./figures";
import type { Scope } from "./scope";
import { totalsFrom } from "./totals-from";

export async function summary(db: Database, scope: Scope): Promise<Totals> {
  const [all] = await figuresBy(db, scope, []);
  return all?.totals ?? totalsFrom([]);
}
