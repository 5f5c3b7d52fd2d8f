import { sql } from "drizzle-orm";
import { STARTED_MS, selectedDispatches } from "@/lib/server/filter/conditions";
import type { Summary } from "./summary";

// Sessions, prefixes and tags can have as many values as there are dispatches, which is too many for the rollups' cells.

export const SESSIONS: Summary = {
  name: "sessions",
  keys: { session_id: "text" },
  sums: { dispatches: "int", failed: "int", uncosted: "int", usd: "numeric", spend_ceiling: "int", deadline: "int" },
  highest: { last_ms: "bigint" },
  rows: (scope) => sql`
    select started_at, session_id, 1 as dispatches, (outcome = 'failed')::int as failed, (total_usd is null)::int as uncosted,
      total_usd as usd, (stop = 'spend_ceiling')::int as spend_ceiling, (stop = 'deadline')::int as deadline,
      ${STARTED_MS}::bigint as last_ms
    from dispatches where ${selectedDispatches(scope)}`,
};

export const PREFIXES: Summary = {
  name: "prefixes",
  keys: { session_id: "text", prefix_digest: "text" },
  sums: { dispatches: "int", usd: "numeric" },
  rows: (scope) => sql`
    select started_at, session_id, prefix_digest, 1 as dispatches, total_usd as usd
    from dispatches where ${selectedDispatches(scope)}`,
};

export const TAGS: Summary = {
  name: "tags",
  keys: { key: "text", value: "text" },
  sums: { dispatches: "int", usd: "numeric" },
  rows: (scope) => sql`
    select started_at, key, value, 1 as dispatches, total_usd as usd
    from dispatches, jsonb_each_text(tags) where ${selectedDispatches(scope)}`,
};

export const TAG_KEYS: Summary = { ...TAGS, name: "tag keys", keys: { key: "text" } };
