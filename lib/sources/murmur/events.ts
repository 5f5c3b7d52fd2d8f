import type { SessionEvent } from "@/lib/ledger/event";
import type { LineData } from "./lines";

type Told = Pick<SessionEvent, "event" | "message" | "fields">;

/** What a line tells of its session, or null for a line that is part of a dispatch. */
export function eventIn(line: LineData): Told | null {
  switch (line.event_type) {
    case "inference":
    case "inference_retry":
      return null;
    case "session_start":
      return told("session_start", [line.capsule_name, line.capsule_version].filter(Boolean).join(" "));
    case "session_end":
    case "task_end":
      return told(line.event_type, line.exit_status);
    case "task_start":
      return told("task_start", line.task_id);
    case "task_failed":
      return told("task_failed", line.cause);
    case "task_canceled":
      return told("task_cancelled", line.phase);
    case "deadline_reached":
      return told("deadline", undefined);
    case "harness_retry":
      return told("harness_retry", line.reason);
    case "harness_session":
      return told("harness_session", line.model);
    case "control_applied":
      return told("driver_switch", line.value);
    case "spend_ceiling_reached": {
      const { ceiling = null, used = null, requested = null } = line;
      return { ...told("spend_ceiling", line.limit), fields: { ceiling, used, requested, unit: "tokens" } };
    }
  }
}

function told(event: string, message: string | undefined): Told {
  return { event, message: message || null, fields: {} };
}
