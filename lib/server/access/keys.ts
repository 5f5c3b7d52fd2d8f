import { createHash, randomBytes } from "node:crypto";
import { and, desc, eq, isNull, sql } from "drizzle-orm";
import { LegworkError } from "@/lib/base/errors";
import { formatInstant } from "@/lib/base/units";
import type { KeyScope } from "@/lib/contract/names";
import type { KeyReply, NewKeyReply } from "@/lib/contract/schemas/project";
import { masked } from "@/lib/core/ledger/masked";
import type { Database } from "@/lib/server/db/database";
import { writeProject } from "@/lib/server/db/locks";
import { keys, projects } from "@/lib/server/db/schema";
import { gathering } from "@/lib/server/process/gather";
import { log } from "@/lib/server/process/log";

type KeyRow = typeof keys.$inferSelect;

export interface KeyHolder {
  project: string;
  scope: KeyScope;
  keyId: string;
}

/** The owner has the password, or has reached a server that asks for none. */
export type Caller = "owner" | KeyHolder;

const PREFIX = "lwk_";
const SHAPE = new RegExp(`^${PREFIX}[0-9a-f]{48}$`);

/** Writing the time of each use would make every read a write. */
const USE_NOTED_EVERY_MS = 60_000;

export function isKeyShaped(text: string): boolean {
  return SHAPE.test(text);
}

/** The reply is the only place where the key itself ever appears. */
export async function createKey(
  db: Database,
  projectId: number,
  { name, scope }: Pick<KeyRow, "name" | "scope">,
): Promise<NewKeyReply> {
  const key = PREFIX + randomBytes(24).toString("hex");
  const row: KeyRow = {
    projectId,
    id: randomBytes(6).toString("hex"),
    name: masked(name),
    scope,
    hash: hashOf(key),
    lastFour: key.slice(-4),
    createdAt: Date.now(),
    lastUsedAt: null,
    revokedAt: null,
  };
  await writeProject(db, projectId, "shared", (tx) => tx.insert(keys).values(row));
  log.info({ project_id: projectId, key_id: row.id, scope }, "key created");
  return { ...keyReply(row), key };
}

export async function listKeys(db: Database, projectId: number): Promise<KeyReply[]> {
  const rows = await db.select().from(keys).where(eq(keys.projectId, projectId)).orderBy(desc(keys.createdAt));
  return rows.map(keyReply);
}

/** The key stays in the list. Revoking it again changes nothing. */
export async function revokeKey(db: Database, projectId: number, id: string): Promise<KeyReply> {
  const [row] = await db
    .update(keys)
    .set({ revokedAt: sql`coalesce(${keys.revokedAt}, now())` })
    .where(and(eq(keys.projectId, projectId), eq(keys.id, id)))
    .returning();
  // The id is not quoted, in case the key itself was given in its place.
  if (!row) throw new LegworkError("not_found", "This project has no key with that id; `legwork keys` lists them.");
  log.info({ project_id: projectId, key_id: id }, "key revoked");
  return keyReply(row);
}

/** Deletes a project's keys. The hashes of the revoked ones are kept, since an older backup has them as working. */
export async function deleteKeys(tx: Database, projectId: number): Promise<void> {
  // It is one statement so that a key that is being revoked at this moment cannot be missed.
  await tx.execute(sql`
    with deleted as (delete from keys where project_id = ${projectId} returning hash, revoked_at)
    insert into revoked_keys (hash, revoked_at) select hash, revoked_at from deleted where revoked_at is not null
    on conflict do nothing`);
}

/** Revokes again those of a restored project's keys that `deleteKeys` found revoked. */
export async function keepRevoked(tx: Database, projectId: number): Promise<void> {
  await tx.execute(sql`
    update keys set revoked_at = known.revoked_at from revoked_keys as known
    where keys.project_id = ${projectId} and keys.hash = known.hash and keys.revoked_at is null`);
}

/** Never cached, so that a revoked key stops at once in every process. Requests that come together share a look-up. */
export function holderOf(db: Database, keyHash: string): Promise<KeyHolder | null> {
  return sharedLookUp(db, keyHash, null);
}

const sharedLookUp = gathering(async (db: Database, keyHash: string, callers: null[]) => {
  const value = await lookUp(db, keyHash);
  return callers.map(() => ({ status: "fulfilled" as const, value }));
});

async function lookUp(db: Database, keyHash: string): Promise<KeyHolder | null> {
  const isIt = and(eq(keys.hash, keyHash), isNull(keys.revokedAt));
  const [found] = await db
    .select({ project: projects.name, scope: keys.scope, keyId: keys.id, lastUsedAt: keys.lastUsedAt })
    .from(keys)
    .innerJoin(projects, eq(projects.id, keys.projectId))
    .where(isIt);
  if (!found || found.project === null) return null;

  const now = Date.now();
  if (found.lastUsedAt === null || now - found.lastUsedAt > USE_NOTED_EVERY_MS) {
    const noting = db.update(keys).set({ lastUsedAt: now }).where(isIt);
    await noting.catch((error) => log.warn({ error }, "noting a key's use failed"));
  }
  return { project: found.project, scope: found.scope, keyId: found.keyId };
}

export function hashOf(key: string): string {
  return createHash("sha256").update(key).digest("hex");
}

function keyReply(row: KeyRow): KeyReply {
  return {
    id: row.id,
    name: row.name,
    scope: row.scope,
    last_four: row.lastFour,
    created_at: formatInstant(row.createdAt),
    last_used_at: formatInstant(row.lastUsedAt),
    revoked_at: formatInstant(row.revokedAt),
  };
}
