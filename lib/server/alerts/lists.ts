import { group } from "d3-array";
import { and, asc, desc, eq, getTableColumns, isNull } from "drizzle-orm";
import { formatInstant } from "@/lib/base/units";
import type { Alert, Delivery, Episode, Firing } from "@/lib/contract/schemas/alert";
import { type Database, readTogether } from "@/lib/server/db/database";
import { alerts, firings, notices } from "@/lib/server/db/schema";
import type { AlertRow, FiringRow } from "./observe";
import { maskedUrl } from "./webhook";

const { body: _, ...OF_DELIVERY } = getTableColumns(notices);

/** The project's rules, oldest first, or the one with this id. No reply is made anywhere else, so none has a secret. */
export function listAlerts(db: Database, projectId: number, id?: string): Promise<Alert[]> {
  return readTogether(db, async (tx) => {
    const rows = await tx
      .select()
      .from(alerts)
      .where(and(eq(alerts.projectId, projectId), id === undefined ? undefined : eq(alerts.id, id)))
      .orderBy(asc(alerts.createdAt), asc(alerts.id));
    const open = await tx
      .select()
      .from(firings)
      .where(and(eq(firings.projectId, projectId), isNull(firings.resolvedAt)))
      .orderBy(asc(firings.firedAt));
    const tried = (await deliveriesOf(tx, projectId)).filter(
      ({ dueAt, problem }) => dueAt === null || problem !== null,
    );
    const problems = new Map(tried.map(({ webhookId, problem }) => [webhookId, problem]));

    return rows.map((row): Alert => {
      const { id, name, filter, when, paused, value, problem } = row;
      const firing = open.filter(({ alertId }) => alertId === id).map(episodeOf);
      const notify = row.notify.map(({ id, format, url }) => ({
        id,
        format,
        url: maskedUrl(url),
        problem: problems.get(id) ?? null,
      }));
      return {
        ...{ id, name, filter, when, notify, paused, state: stateOf(row, firing.length > 0), firing },
        ...{ value, at_least: row.atLeast, problem },
        ...{ checked_at: formatInstant(row.checkedAt), created_at: formatInstant(row.createdAt) },
      };
    });
  });
}

function stateOf({ paused, problem }: AlertRow, isFiring: boolean): Alert["state"] {
  if (paused) return "paused";
  if (isFiring) return "firing";
  return problem === null ? "ok" : "error";
}

/** Newest first. */
export function listFirings(db: Database, projectId: number): Promise<Firing[]> {
  return readTogether(db, async (tx) => {
    const rows = await tx
      .select({ firing: firings, name: alerts.name })
      .from(firings)
      .innerJoin(alerts, and(eq(alerts.projectId, firings.projectId), eq(alerts.id, firings.alertId)))
      .where(eq(firings.projectId, projectId))
      .orderBy(desc(firings.firedAt), asc(firings.id));
    const byFiring = group(await deliveriesOf(tx, projectId), ({ firingId }) => firingId);
    return rows.map(({ firing, name }) => {
      const deliveries = byFiring.get(firing.id)?.map(({ webhookId, status, dueAt, attempts, problem }): Delivery => {
        const ended = problem === null ? "delivered" : "failed";
        return { webhook_id: webhookId, status, state: dueAt === null ? ended : "pending", attempts, problem };
      });
      return { id: firing.id, alert_id: firing.alertId, name, ...episodeOf(firing), deliveries: deliveries ?? [] };
    });
  });
}

function deliveriesOf(db: Database, projectId: number) {
  return db.select(OF_DELIVERY).from(notices).where(eq(notices.projectId, projectId)).orderBy(asc(notices.id));
}

function episodeOf({ subject, firedAt, resolvedAt, value, sentence, filter }: FiringRow): Episode {
  return { subject, fired_at: formatInstant(firedAt), resolved_at: formatInstant(resolvedAt), value, sentence, filter };
}
