import { LIMIT_EVENTS, type SessionRow } from "@/lib/wire/session";
import { EventBadge } from "./event-badge";

export function LimitBadges({ limits }: Pick<SessionRow, "limits">) {
  return (
    <span className="flex gap-1">
      {LIMIT_EVENTS.filter((event) => limits[event]).map((event) => (
        <EventBadge key={event} event={event} limit count={limits[event]} />
      ))}
    </span>
  );
}
