import { Pause, Pencil, Play, Trash2 } from "lucide-react";
import { AlertEditor } from "@/components/shared/alerts/editor";
import { filterInWords, whenInWords } from "@/components/shared/alerts/rules";
import { SendTest } from "@/components/shared/alerts/send-test";
import { apiUrl, requestJson, withJson } from "@/components/shared/api/request";
import { Only } from "@/components/shared/api/viewer";
import { useView } from "@/components/shared/filter/use-view";
import { LocalTime, Unknown } from "@/components/shared/ledger/values";
import { IconButton } from "@/components/shared/ui/button";
import { Link } from "@/components/shared/ui/link";
import { ConfirmButton, ModalTrigger } from "@/components/shared/ui/modal";
import { Swatch } from "@/components/shared/ui/text";
import { useAction } from "@/components/shared/ui/use-action";
import { listPath, subjectName, valueInWords } from "@/lib/contract/alerts";
import type { Alert } from "@/lib/contract/schemas/alert";

const STATES: Record<Alert["state"], { label: string; swatch: string }> = {
  ok: { label: "OK", swatch: "bg-ok" },
  firing: { label: "Firing", swatch: "bg-failed" },
  paused: { label: "Paused", swatch: "bg-cancelled" },
  error: { label: "Error", swatch: "hatched" },
};

interface RuleRowProps {
  alert: Alert;
  onChanged: () => Promise<unknown>;
}

export function RuleRow({ alert, onChanged }: RuleRowProps) {
  const { project } = useView();
  const { name, when, filter, notify, state, value, firing, problem } = alert;
  const refusing = notify.filter((webhook) => webhook.problem);
  const extreme = "metric" in when && when.per && (when.above === undefined ? "lowest " : "highest ");
  return (
    <li aria-label={name} className="flex flex-wrap items-start gap-x-4 gap-y-2 border-t px-4 py-3">
      <span
        className={`flex w-16 items-center gap-1.5 font-medium ${state === "firing" ? "text-failed-ink" : "text-soft"}`}
      >
        <Swatch className={STATES[state].swatch} /> {STATES[state].label}
      </span>
      <div className="wrap-anywhere grid min-w-0 flex-1 basis-48 gap-0.5">
        <h3 className="font-medium">{name}</h3>
        <p className="text-soft">
          {[whenInWords(when), ...filterInWords(filter)].join(" · ")}
          {"metric" in when && state !== "paused" && (
            <span className="text-faint">
              {" · "}
              {value === null ? (
                <Unknown>no figure now</Unknown>
              ) : (
                `${extreme || ""}now ${valueInWords(when, value, alert.at_least)}`
              )}
            </span>
          )}
        </p>
        <p className="text-faint text-xs">
          {notify.length === 0 ? "Notifies nobody" : `Notifies ${notify.map(({ url }) => url).join(", ")}`}
        </p>
        {state === "firing" &&
          firing.map((episode) => (
            <Link
              key={subjectName(episode.subject)}
              href={listPath(project.name, episode.filter)}
              className="link mt-1 text-accent"
            >
              <LocalTime at={episode.fired_at} />: {episode.sentence}
            </Link>
          ))}
        {problem && <p className="text-failed-ink text-xs">It could not be checked. {problem}</p>}
        {refusing.map(({ id, url, problem }) => (
          <p key={id} className="text-failed-ink text-xs">
            The last notice to {url} did not arrive. {problem}
          </p>
        ))}
      </div>
      <Only to="admin">
        <RuleActions alert={alert} onChanged={onChanged} />
      </Only>
    </li>
  );
}

function RuleActions({ alert, onChanged }: RuleRowProps) {
  const { id, name, paused } = alert;
  const url = apiUrl(`alerts/${id}`, { project: useView().project.name });
  const toggle = useAction(() => requestJson(url, withJson("PATCH", { paused: !paused })).then(onChanged));
  const pauseLabel = paused ? "Resume" : "Pause";
  return (
    <div className="-mr-1.5 ml-auto flex w-52 flex-wrap items-center justify-end gap-1 text-right">
      <SendTest alert={alert} />
      <IconButton
        icon={paused ? Play : Pause}
        label={`${pauseLabel} ${name}`}
        title={pauseLabel}
        onClick={toggle.submit}
      />
      <ModalTrigger trigger={<IconButton icon={Pencil} label={`Edit ${name}`} title="Edit" />}>
        {(close) => <AlertEditor start={alert} onClose={close} />}
      </ModalTrigger>
      <ConfirmButton
        trigger={<IconButton icon={Trash2} label={`Delete ${name}`} title="Delete" />}
        title={`Delete the alert “${name}”?`}
        detail={`Its history, its webhooks and any unsent notices go with it.${alert.state === "firing" ? " To tell its webhooks that it is over, pause it first." : ""}`}
        action="Delete the alert"
        pendingText="Deleting…"
        danger
        onConfirm={() => requestJson(url, { method: "DELETE" }).then(onChanged)}
      />
      <p role="alert" className="w-full text-failed-ink text-xs empty:hidden">
        {toggle.problem}
      </p>
    </div>
  );
}
