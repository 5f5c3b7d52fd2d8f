import { isDeepStrictEqual } from "node:util";
import { and, asc, desc, eq, lte } from "drizzle-orm";
import { LegworkError } from "@/lib/base/errors";
import { formatInstant, MINUTE_MS } from "@/lib/base/units";
import type { NamedPolicy, PolicyChange, PolicyVersion } from "@/lib/contract/schemas/named-policy";
import { shown } from "@/lib/contract/schemas/validate";
import { masked } from "@/lib/core/ledger/masked";
import { isPolicyName, POLICY_NAME_RULE, versionTag } from "@/lib/core/named-policy";
import { parsePolicyInput } from "@/lib/core/retry";
import type { Database } from "@/lib/server/db/database";
import { writeProject } from "@/lib/server/db/locks";
import { policies } from "@/lib/server/db/schema";
import { log } from "@/lib/server/process/log";

export const POLICY_LIMITS = { names: 100, versions: 100 };

type Row = typeof policies.$inferSelect;

/** Adds a version, unless the policy is the current one and brings no prediction. */
export async function savePolicy(
  db: Database,
  projectId: number,
  name: string,
  given: PolicyChange,
  nowMs = Date.now(),
) {
  if (!isPolicyName(name)) throw new LegworkError("invalid", `name: expected ${POLICY_NAME_RULE}, got ${shown(name)}.`);
  const [policy, prediction] = [masked(parsePolicyInput(given.policy)), masked(given.prediction ?? null)];
  return writeProject(db, projectId, "alone", async (tx): Promise<NamedPolicy> => {
    const all = await listPolicies(tx, projectId);
    const current = all.find((other) => other.name === name);
    if (current && !prediction && isDeepStrictEqual(current.policy, policy)) return current;
    if (!current && all.length >= POLICY_LIMITS.names) {
      throw new LegworkError("conflict", `A project may have ${POLICY_LIMITS.names} named policies; delete one first.`);
    }
    const version = current ? current.version + 1 : 1;
    const row = { projectId, name, version, policy, prediction, createdAt: nowMs };
    await tx.insert(policies).values(row);
    await tx
      .delete(policies)
      .where(and(named(projectId, name), lte(policies.version, version - POLICY_LIMITS.versions)));
    log.info({ project_id: projectId, policy: name, version }, "policy saved");
    return policyReply(row);
  });
}

/** Each policy's current version. */
export async function listPolicies(db: Database, projectId: number): Promise<NamedPolicy[]> {
  const rows = await db
    .selectDistinctOn([policies.name])
    .from(policies)
    .where(eq(policies.projectId, projectId))
    .orderBy(asc(policies.name), desc(policies.version));
  return rows.map(policyReply);
}

/** Newest first. */
export async function versionsOf(db: Database, projectId: number, name: string, limit = POLICY_LIMITS.versions) {
  const rows = await db
    .select()
    .from(policies)
    .where(named(projectId, name))
    .orderBy(desc(policies.version))
    .limit(limit);
  if (rows.length === 0) {
    throw new LegworkError("not_found", `This project has no policy ${shown(name)}; GET /api/v1/policies lists them.`);
  }
  const versions = rows.map((row) => ({
    ...policyReply(row),
    prediction: row.prediction,
    // Earlier receipts with this tag are of a deleted policy that had the name. A sender's clock may be a little behind.
    filter: { "tag.policy": versionTag(row).policy, from: formatInstant(row.createdAt - MINUTE_MS) },
  }));
  return versions as PolicyVersion[] as [PolicyVersion, ...PolicyVersion[]];
}

export async function currentPolicy(db: Database, projectId: number, name: string): Promise<NamedPolicy> {
  const [{ version, policy, created_at }] = await versionsOf(db, projectId, name, 1);
  return { name, version, policy, created_at };
}

export async function deletePolicy(db: Database, projectId: number, name: string): Promise<NamedPolicy> {
  const deleted = await currentPolicy(db, projectId, name);
  await db.delete(policies).where(named(projectId, name));
  log.info({ project_id: projectId, policy: name }, "policy deleted");
  return deleted;
}

function named(projectId: number, name: string) {
  return and(eq(policies.projectId, projectId), eq(policies.name, name));
}

function policyReply({ name, version, policy, createdAt }: Row): NamedPolicy {
  return { name, version, policy, created_at: formatInstant(createdAt) };
}
