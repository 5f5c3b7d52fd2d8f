import { sql } from "drizzle-orm";
import { digestOf } from "@/lib/base/digest";
import { COUNTER_FORMAT } from "./counters";
import { ATTEMPT_FIELDS, DISPATCH_FIELDS } from "./facts";
import { LEDGER_SERIES } from "./metrics";
import { tagView, VIEWS } from "./views";

/** Raise this with any change to the columns or the meaning of a summary. */
const SUMMARY_VERSION = 2;

/**
 * A fingerprint of all that stored rollups depend on: the views, the order of facts, what each counter means, and each
 * word's place in its list. When it changes, the next start makes the rollups again.
 */
export const ROLLUP_FORMAT = digestOf([
  VIEWS,
  tagView("tag"),
  DISPATCH_FIELDS,
  ATTEMPT_FIELDS,
  COUNTER_FORMAT,
  SUMMARY_VERSION,
  LEDGER_SERIES,
]);

/** False once a process with another format has started. This one then neither reads rollups nor adds to them. */
export const IS_OUR_FORMAT = sql`exists (select from rollup_format where fingerprint = ${ROLLUP_FORMAT})`;
