import { useRouter } from "next/navigation";
import { type FormEvent, useState } from "react";
import { LocalTime } from "@/components/ledger/local-time";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { type Column, DataTable, FIGURE_COLUMN, NAME_COLUMN } from "@/components/ui/data-table";
import { Panel } from "@/components/ui/panel";
import { RowLink } from "@/components/ui/row-link";
import { useView } from "@/components/view/use-view";
import { DEMO_PROJECT, PROJECT_NAME, PROJECT_NAME_RULE, type ProjectReply } from "@/lib/wire/project";

const COLUMNS: Column<ProjectReply>[] = [
  { id: "name", header: "Project", style: NAME_COLUMN, cell: ({ name }) => <ProjectName name={name} /> },
  {
    id: "first",
    header: "First dispatch",
    style: `${FIGURE_COLUMN} max-sm:hidden`,
    cell: (row) => timeOrNone(row.first_started_at),
  },
  { id: "last", header: "Last dispatch", style: FIGURE_COLUMN, cell: (row) => timeOrNone(row.last_started_at) },
];

export function ProjectsPanel() {
  const { project, projects } = useView();
  const rows = [project, ...projects.filter(({ name }) => name !== project.name)];
  return (
    <Panel title="Projects" aside="Each has its own records and prices">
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

/** A project comes to be with its first record, so a new one opens on the ways to send that. */
function NewProject() {
  const router = useRouter();
  const [name, setName] = useState("");
  const [refused, setRefused] = useState(false);

  function start(event: FormEvent) {
    event.preventDefault();
    if (PROJECT_NAME.test(name.trim())) router.push(`/import?${new URLSearchParams({ project: name.trim() })}`);
    else setRefused(true);
  }

  return (
    <form onSubmit={start} className="flex flex-wrap items-center gap-2 border-t px-4 py-2.5">
      <input
        aria-label="A new project's name"
        placeholder="A new project's name"
        aria-invalid={refused}
        autoComplete="off"
        className="field w-44 aria-invalid:border-failed"
        value={name}
        onChange={(event) => {
          setName(event.target.value);
          setRefused(false);
        }}
      />
      <Button type="submit">Add data to it</Button>
      {refused && (
        <p role="alert" className="text-failed-ink text-xs">
          A name has {PROJECT_NAME_RULE}.
        </p>
      )}
    </form>
  );
}

function timeOrNone(at: string | null) {
  return at === null ? <span className="text-faint">none yet</span> : <LocalTime at={at} />;
}
