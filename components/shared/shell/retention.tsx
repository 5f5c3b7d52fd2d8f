import { CirclePause } from "lucide-react";
import { useState } from "react";
import { useProjects } from "@/components/shared/api/projects";
import { apiUrl, requestJson, withJson } from "@/components/shared/api/request";
import { Only } from "@/components/shared/api/viewer";
import { useApi } from "@/components/shared/filter/use-api";
import { useView } from "@/components/shared/filter/use-view";
import { formatDay, formatTime } from "@/components/shared/format/times";
import { Button } from "@/components/shared/ui/button";
import { Loaded } from "@/components/shared/ui/loaded";
import { ModalForm, ModalTrigger } from "@/components/shared/ui/modal";
import { plural } from "@/lib/base/numbers";
import { DAY_MS } from "@/lib/base/units";
import type { Totals } from "@/lib/contract/schemas/totals";

/** Sets the current project's retention, which also ends a restore's hold on it. Null keeps everything. */
export function useSaveRetention(): (days: number | null) => Promise<void> {
  const { name } = useView().project;
  const projects = useProjects({ revalidateOnMount: false });
  return async (days) => {
    await requestJson(apiUrl(`projects/${encodeURIComponent(name)}`), withJson("PATCH", { retention_days: days }));
    await projects.mutate();
  };
}

interface ConfirmRetentionProps {
  days: number;
  onConfirm: () => Promise<void>;
  onClose: () => void;
}

/** Nothing can be saved until the reader has been told how much it deletes. */
export function ConfirmRetention({ days, onConfirm, onClose }: ConfirmRetentionProps) {
  const [cutoff] = useState(() => new Date(Date.now() - days * DAY_MS).toISOString());
  const older = useApi<Totals>("summary", { to: cutoff }, { keepPreviousData: false, refreshInterval: 0 });
  const deletes = Boolean(older.data?.dispatches);
  return (
    <ModalForm
      title={`Keep data for ${plural(days, "day")}?`}
      detail="Starting within a minute, older dispatches and events are deleted for good, newly imported ones too."
      action={deletes ? "Save and delete" : "Save"}
      pendingText="Saving…"
      danger={deletes}
      disabled={older.data === undefined}
      onSubmit={onConfirm}
      onClose={onClose}
    >
      <div aria-live="polite" className="rounded-md border bg-canvas">
        <Loaded request={older} what="the count" height="min-h-15 grid p-1!" pendingText="Counting…">
          {({ dispatches }) => (
            <p className="px-3 py-2.5 text-soft">
              <strong className="block font-medium text-ink">
                {dispatches === 0
                  ? "No dispatch is that old yet."
                  : `This deletes ${plural(dispatches, "dispatch", "dispatches")}.`}
              </strong>
              Today the limit falls on {formatTime(cutoff)}.
            </p>
          )}
        </Loaded>
      </div>
    </ModalForm>
  );
}

/** The banner on every screen of a restored project, for as long as its retention is held. */
export function RetentionHold() {
  const { retention_days: days, retention_held_until: until } = useView().project;
  const save = useSaveRetention();
  if (days === null || until === null) return null;
  return (
    <section
      aria-label="Paused after a restore"
      className="flex flex-wrap items-center gap-x-4 gap-y-2 border-b bg-accent-wash px-4 py-2 lg:px-5"
    >
      <p className="flex min-w-0 flex-1 basis-72 gap-2 text-soft">
        <CirclePause aria-hidden className="mt-0.5 size-4 shrink-0 text-accent" />
        <span>
          <strong className="font-medium text-ink">Retention is paused until {formatDay(until)},</strong> because this
          project was restored. After that, data older than {plural(days, "day")} is deleted.
        </span>
      </p>
      <Only to="admin">
        <ModalTrigger trigger={<Button className="ml-6">Resume now</Button>}>
          {(close) => <ConfirmRetention days={days} onConfirm={() => save(days)} onClose={close} />}
        </ModalTrigger>
      </Only>
    </section>
  );
}
