import { Trash2 } from "lucide-react";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { useSWRConfig } from "swr";
import { useProjects } from "@/components/shared/api/projects";
import { apiUrl, postJson, requestJson } from "@/components/shared/api/request";
import { useNavigate, useView } from "@/components/shared/filter/use-view";
import { LocalTime } from "@/components/shared/ledger/values";
import { type Column, DataTable, FIGURE_COLUMN, NAME_COLUMN } from "@/components/shared/tables/data-table";
import { Button } from "@/components/shared/ui/button";
import { TextField } from "@/components/shared/ui/fields";
import { RowLink } from "@/components/shared/ui/link";
import { ModalForm, ModalTrigger } from "@/components/shared/ui/modal";
import { ActionPanel, Panel } from "@/components/shared/ui/panel";
import { Badge } from "@/components/shared/ui/text";
import { useAction } from "@/components/shared/ui/use-action";
import { DEMO_PROJECT, PROJECT_NAME, PROJECT_NAME_RULE } from "@/lib/contract/names";
import type { ProjectReply } from "@/lib/contract/schemas/project";

const COLUMNS: Column<ProjectReply>[] = [
  { id: "name", header: "Project", style: NAME_COLUMN, cell: ({ name }) => <ProjectName name={name} /> },
  {
    id: "first",
    header: "First dispatch",
    style: `${FIGURE_COLUMN} max-sm:hidden`,
    cell: (row) => timeOrNone(row.first_started_at),
  },
  { id: "last", header: "Last dispatch", cell: (row) => timeOrNone(row.last_started_at) },
];

export function ProjectsPanel() {
  const { project, projects } = useView();
  const rows = [project, ...projects.filter(({ name }) => name !== project.name)];
  return (
    <Panel title="Projects" aside="Each has its own records, keys and prices">
      <DataTable
        name="projects"
        label="Project list"
        columns={COLUMNS}
        rows={rows}
        rowId={({ name }) => name}
        most={10}
      />
      <NewProject />
    </Panel>
  );
}

function ProjectName({ name }: { name: string }) {
  const { project } = useView();
  return (
    <span className="flex items-center gap-2">
      <span className="min-w-0">
        <RowLink href={`/settings?${new URLSearchParams({ project: name })}`}>
          <span className="block truncate">{name}</span>
        </RowLink>
      </span>
      {name === DEMO_PROJECT && <Badge>synthetic</Badge>}
      {name === project.name && <Badge>current</Badge>}
    </span>
  );
}

/** A new project is empty, so it opens on the ways to add data. */
function NewProject() {
  const navigate = useNavigate();
  const [name, setName] = useState("");
  const projects = useProjects({ revalidateOnMount: false });
  const { submit, working, problem, forget } = useAction(async () => {
    const project = name.trim();
    if (!PROJECT_NAME.test(project)) throw new Error(`A name has ${PROJECT_NAME_RULE}.`);
    await postJson(apiUrl("projects"), { name: project });
    await projects.mutate();
    navigate(`/import?${new URLSearchParams({ project })}`);
  });

  return (
    <form onSubmit={submit} className="flex flex-wrap items-center gap-2 border-t px-4 py-2.5">
      <input
        aria-label="A new project's name"
        placeholder="A new project's name"
        aria-invalid={problem !== null}
        autoComplete="off"
        className="field w-44 aria-invalid:border-failed"
        value={name}
        onChange={(event) => {
          setName(event.target.value);
          forget();
        }}
      />
      <Button type="submit" disabled={working}>
        Make a project
      </Button>
      {problem && (
        <p role="alert" className="wrap-anywhere text-failed-ink text-xs">
          {problem}
        </p>
      )}
    </form>
  );
}

function timeOrNone(at: string | null) {
  return at === null ? <span className="text-faint">none yet</span> : <LocalTime at={at} />;
}

type OnDeleted = (name: string) => void;

export function DeleteProject({ onDeleted }: { onDeleted: OnDeleted }) {
  const { project, projects } = useView();
  // A project can be open before anything has made it.
  if (!projects.some(({ name }) => name === project.name)) return null;
  const trigger = (
    <Button className="text-failed-ink">
      <Trash2 /> Delete the project
    </Button>
  );
  return (
    <ActionPanel
      title="Delete this project"
      detail={`Removes “${project.name}” with its records, prices, keys, alerts and policies.`}
      control={
        <ModalTrigger trigger={trigger}>
          {(close) => <ConfirmDeletion name={project.name} onDeleted={onDeleted} onClose={close} />}
        </ModalTrigger>
      }
    />
  );
}

function ConfirmDeletion({ name, onDeleted, onClose }: { name: string; onDeleted: OnDeleted; onClose: () => void }) {
  const router = useRouter();
  const { mutate } = useSWRConfig();
  const [typed, setTyped] = useState("");

  async function remove() {
    await requestJson(apiUrl(`projects/${encodeURIComponent(name)}`), { method: "DELETE" });
    onClose();
    onDeleted(name);
    router.replace("/settings");
    mutate(() => true);
  }

  return (
    <ModalForm
      title={`Delete the project “${name}”?`}
      detail="Its records, prices, alerts and policies are deleted, and its keys stop working. Only a backup can bring it back."
      action="Delete the project"
      pendingText="Deleting…"
      danger
      disabled={typed.trim() !== name.trim()}
      onSubmit={remove}
      onClose={onClose}
    >
      <TextField label="Type its name to confirm" autoCapitalize="off" value={typed} onChange={setTyped} />
    </ModalForm>
  );
}
