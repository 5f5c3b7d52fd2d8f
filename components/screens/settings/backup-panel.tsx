import { Download, Upload } from "lucide-react";
import { type ChangeEvent, useId, useRef, useState } from "react";
import useSWR, { useSWRConfig } from "swr";
import { apiUrl, changeSlowly, type Watch } from "@/components/shared/api/request";
import { useViewer } from "@/components/shared/api/viewer";
import { projectHref } from "@/components/shared/filter/paths";
import { Button, buttonStyle, CopyLine } from "@/components/shared/ui/button";
import { Link } from "@/components/shared/ui/link";
import { Loaded } from "@/components/shared/ui/loaded";
import { Modal, ModalBody, ModalForm } from "@/components/shared/ui/modal";
import { ActionPanel } from "@/components/shared/ui/panel";
import { Badge } from "@/components/shared/ui/text";
import { discardsInWords, holdInWords, holdingsInWords, pauseInWords } from "@/lib/contract/restore-wording";
import type { RestoredProject } from "@/lib/contract/schemas/project";
import type { Rows } from "@/lib/contract/totals";

export function BackupPanel({ onChosen }: { onChosen: (backup: File) => void }) {
  const chooser = useRef<HTMLInputElement>(null);
  const label = `To restore every project${useViewer().hasPassword ? ", with the server's password in LEGWORK_KEY" : ""}`;

  function choose({ target }: ChangeEvent<HTMLInputElement>) {
    if (target.files?.[0]) onChosen(target.files[0]);
    // Otherwise choosing the same file again would do nothing.
    target.value = "";
  }

  return (
    <ActionPanel
      title="Backup"
      detail="One file with every project's records, prices, keys, alerts, policies and settings."
      control={
        <div className="flex flex-wrap gap-2">
          <a download href={apiUrl("backup")} className={buttonStyle()}>
            <Download /> Download a backup
          </a>
          <Button onClick={() => chooser.current?.click()}>
            <Upload /> Restore a project
          </Button>
          <input ref={chooser} type="file" hidden onChange={choose} />
        </div>
      }
    >
      <CopyLine label={label} text={`legwork restore legwork.backup.gz --url '${location.origin}'`} />
    </ActionPanel>
  );
}

async function send(backup: File, query: Record<string, string>, watch: Watch): Promise<RestoredProject[]> {
  const url = apiUrl("restore", query);
  return (await changeSlowly<Rows<RestoredProject>>(url, { method: "POST", body: backup }, watch)).rows;
}

/** Lists a backup's projects, and restores the one that is chosen. */
export function RestoreDialog({ backup, onClose }: { backup: File; onClose: () => void }) {
  const [restored, setRestored] = useState<RestoredProject>();
  const { mutate } = useSWRConfig();
  if (restored) return <RestoreResult project={restored} onClose={onClose} />;
  return (
    <ChooseProject
      backup={backup}
      onClose={onClose}
      onRestored={(project) => {
        setRestored(project);
        mutate((key) => typeof key === "string");
      }}
    />
  );
}

interface ChooseProps {
  backup: File;
  onRestored: (project: RestoredProject | undefined) => void;
  onClose: () => void;
}

function ChooseProject({ backup, onRestored, onClose }: ChooseProps) {
  // Each opening of the dialog has its own cache key, so that an earlier backup's figures never show.
  const key = [useId()];
  const [reading] = useState(() => new AbortController());
  const [progress, onProgress] = useState("Reading the backup");
  const read = () => send(backup, { dry_run: "true" }, { signal: reading.signal, onProgress });
  const plan = useSWR<RestoredProject[], Error>(key, read, { revalidateOnReconnect: false });
  const [name, setName] = useState<string | null>(null);
  const chosen = plan.data?.find((project) => project.name === name);
  const replaces = Boolean(chosen?.discards);

  async function restore(watch: Watch) {
    if (chosen) onRestored((await send(backup, { project: chosen.name, replace: String(replaces) }, watch))[0]);
  }

  return (
    <ModalForm
      title="Restore a project"
      detail={`Choose one from ${backup.name}. No other project is changed.`}
      action={replaces ? "Replace the project" : "Restore the project"}
      pendingText="Restoring…"
      danger={replaces}
      disabled={!chosen}
      onSubmit={restore}
      onClose={() => {
        reading.abort();
        onClose();
      }}
    >
      <div className="rounded-md border bg-canvas">
        <Loaded request={plan} what="the backup" height="min-h-28 grid p-1!" pendingText={`${progress}…`}>
          {(projects) => (
            <div
              role="radiogroup"
              aria-label="Projects in the backup"
              className="max-h-[40dvh] divide-y overflow-y-auto"
            >
              {projects.length === 0 && <p className="px-3 py-2.5 text-soft">The backup holds no project.</p>}
              {projects.map((project) => (
                <Choice key={project.name} project={project} checked={project === chosen} onChoose={setName} />
              ))}
            </div>
          )}
        </Loaded>
      </div>
      <p role="status" className="wrap-anywhere text-soft empty:hidden">
        {chosen?.discards && (
          <span className={holdingsInWords(chosen.discards) ? "font-medium text-failed-ink" : undefined}>
            {discardsInWords(chosen.name, chosen.discards)}
          </span>
        )}
      </p>
    </ModalForm>
  );
}

interface ChoiceProps {
  project: RestoredProject;
  checked: boolean;
  onChoose: (name: string) => void;
}

function Choice({ project, checked, onChoose }: ChoiceProps) {
  return (
    <label className="flex cursor-pointer items-start gap-2.5 px-3 py-2 hover:bg-wash">
      <input
        type="radio"
        name="project"
        checked={checked}
        onChange={() => onChoose(project.name)}
        className="mt-0.75 size-3.5 shrink-0 accent-accent"
      />
      <span className="min-w-0 flex-1">
        <span className="wrap-anywhere block font-medium">{project.name}</span>
        <span className="text-faint text-xs">{holdingsInWords(project) ?? "Empty"}</span>
      </span>
      {project.discards && <Badge>already here</Badge>}
    </label>
  );
}

/** What a restore brought back, with each of its keys. */
function RestoreResult({ project, onClose }: { project: RestoredProject; onClose: () => void }) {
  const { name, key_list: keys, retention_days: days } = project;
  const title = `Restored “${name}”`;
  return (
    <Modal title={title} onClose={onClose} sticky>
      <div className="flex max-h-[80dvh] flex-col">
        <ModalBody title={title} detail={`It has ${holdingsInWords(project) ?? "no records"}.`}>
          {keys.length > 0 && (
            <div>
              <p className="mb-1.5 text-soft text-xs">If a key should not work, revoke it in the project's Settings.</p>
              <ul aria-label="Restored keys" className="divide-y rounded-md border bg-canvas">
                {keys.map((key) => (
                  <li key={key.id} className="flex items-center gap-2 px-3 py-2">
                    <span className="min-w-0 truncate">{key.name || <span className="text-faint">no name</span>}</span>
                    <code className="shrink-0 font-mono text-faint text-xs">…{key.last_four}</code>
                    <Badge>{key.scope}</Badge>
                    <span className={`ml-auto shrink-0 text-xs ${key.revoked ? "text-faint" : "font-medium"}`}>
                      {key.revoked ? "Stays revoked" : "Works"}
                    </span>
                  </li>
                ))}
              </ul>
            </div>
          )}
          {project.alerts > 0 && <p className="wrap-anywhere text-soft">{pauseInWords(name)}</p>}
          {days !== null && <p className="wrap-anywhere text-soft">{holdInWords("It", days)}</p>}
        </ModalBody>
        <div className="flex justify-end gap-2 border-t px-4 py-3">
          <Button onClick={onClose}>Close</Button>
          <Link href={projectHref(name)} className={buttonStyle("primary")}>
            Open the project
          </Link>
        </div>
      </div>
    </Modal>
  );
}
