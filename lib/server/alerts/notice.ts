import { formatInstant } from "@/lib/base/units";
import { listPath } from "@/lib/contract/alerts";
import type { Webhook } from "@/lib/contract/schemas/alert";
import type { Context } from "@/lib/server/context";
import type { AlertRow, Observation } from "./observe";

/** A rule, with what its notices need to link back. */
export type Sender = AlertRow & { project: string };

export function senderOf({ publicUrl }: Pick<Context, "publicUrl">, project: string, alert: AlertRow): Sender {
  return { ...alert, project, origin: publicUrl ?? alert.origin };
}

export interface Notice extends Omit<Observation, "verdict"> {
  alert: Sender;
  status: "firing" | "resolved";
  atMs: number;
  isTest?: true;
}

/** Slack refuses a message whose block has more than 3,000 characters. */
const BLOCK_CHARACTERS = 2900;

export function noticeBody(format: Webhook["format"], notice: Notice): string {
  const { alert, status, sentence, value, subject } = notice;
  const { project } = alert;
  const link = alert.origin + listPath(project, notice.filter);
  if (format === "json") {
    const about = { alert_id: alert.id, project, subject, at: formatInstant(notice.atMs), test: notice.isTest };
    return JSON.stringify({ status, name: alert.name, value, at_least: notice.atLeast, sentence, link, ...about });
  }

  // Escaping leaves no way to write a mention or a link, and `plain_text` and `mrkdwn: false` none to write styles.
  const said = `${status === "firing" ? "Firing" : "Resolved"} in ${project}: ${alert.name}\n${sentence}`;
  const text = escaped(said).slice(0, BLOCK_CHARACTERS).toWellFormed();
  const fits = escaped(link).length <= BLOCK_CHARACTERS;
  const target = escaped(fits ? link : `${alert.origin}/alerts?${new URLSearchParams({ project })}`);
  return JSON.stringify({
    text: `${text}\n${target}`,
    mrkdwn: false,
    unfurl_links: false,
    blocks: [
      { type: "section", text: { type: "plain_text", text, emoji: false } },
      { type: "section", text: { type: "mrkdwn", text: `<${target}|See the dispatches>` } },
    ],
  });
}

function escaped(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
