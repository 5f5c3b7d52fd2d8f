import { usePages } from "@/components/api/use-pages";
import { EventTable } from "@/components/sessions/event-table";
import { EmptyState } from "@/components/ui/empty-state";
import { LoadMore } from "@/components/ui/load-more";
import { Loaded } from "@/components/ui/loaded";
import { Panel } from "@/components/ui/panel";
import { NewRows } from "@/components/view/new-rows";
import { type EventReply, LIMIT_EVENTS } from "@/lib/wire/session";

const LIMITS = { event: [...LIMIT_EVENTS] };

export function LimitsPanel() {
  const pages = usePages<EventReply>("events", { ...LIMITS, limit: "10" });
  return (
    <Panel title="Limit events" aside={<NewRows pages={pages} path="events" params={LIMITS} timeOf={({ at }) => at} />}>
      <Loaded request={pages.request} what="the limit events" height="h-52">
        {() =>
          pages.rows.length === 0 ? (
            <EmptyState title="No limit was hit" detail="No session reported a limit, a spend ceiling or a deadline." />
          ) : (
            <EventTable label="Limits that sessions hit" events={pages.rows} withSession />
          )
        }
      </Loaded>
      <LoadMore pages={pages} />
    </Panel>
  );
}
