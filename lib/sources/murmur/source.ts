import { digestOf } from "../digest";
import type { Part, PartRole, Source } from "../source";
import { RecordError, validate } from "../validate";
import { assembleTurn, MURMUR } from "./assemble";
import { eventIn } from "./events";
import { envelopeSchema, KEPT_TYPES, type LineData, lineSchema } from "./lines";

/** Lines of `trace.jsonl`. A group is one turn of one task. */
export const murmurSource: Source = {
  name: MURMUR,
  recognises: (record) => typeof record.event_type === "string",

  read(record, body) {
    const type = String(record.event_type).trim().toLowerCase();
    const otherControl = type === "control_applied" && record.name !== "inference.driver";
    if (!KEPT_TYPES.has(type) || otherControl) return { kind: "skip" };

    const envelope = validate(envelopeSchema, record);
    const sessionId = envelope.session_id ?? body.defaults.sessionId;
    if (sessionId === null) throw new RecordError("session_id", "missing: add it to the line, or send ?session=");

    const data: LineData = validate(lineSchema, { ...record, event_type: type });
    const digest = digestOf([envelope.session_id, envelope.timestamp, data]);
    if (envelope.event_id === undefined) data.early = true;

    const role = roleOf(data);
    const turn = data as { task_id?: string; turn?: number };
    const groupKey = role === "member" ? `${MURMUR}/${digestOf([sessionId, turn.task_id, turn.turn])}` : null;
    const id = envelope.event_id ?? body.identify(sessionId, digest);
    const shared = { id, sessionId, at: envelope.timestamp, tags: body.defaults.tags };
    const told = eventIn(data);
    return {
      kind: "part",
      part: { ...shared, source: MURMUR, role, groupKey, parentId: null, data },
      event: told && { ...shared, ...told, runtime: MURMUR, timeBasis: "reported" },
      digest,
      affectsFrom: data.event_type === "control_applied" ? envelope.timestamp : undefined,
    };
  },

  assemble: (parts, context) => assembleTurn(parts as Part<LineData>[], context as Part<LineData>[]),
};

function roleOf(line: LineData): PartRole {
  switch (line.event_type) {
    case "inference":
    case "inference_retry":
    case "spend_ceiling_reached":
      return "member";
    case "task_canceled":
      // With no turn, it may close a call in any turn of its task.
      return line.turn === undefined ? "context" : "member";
    case "session_start":
    case "harness_session":
    case "control_applied":
      return "context";
    default:
      return "note";
  }
}
