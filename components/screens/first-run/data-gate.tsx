"use client";

import { Fragment, type ReactNode, useState } from "react";
import { hasData, useProjects } from "@/components/shared/api/projects";
import { Only } from "@/components/shared/api/viewer";
import { useNavigate, useView } from "@/components/shared/filter/use-view";
import { FilterBar } from "@/components/shared/shell/filter-bar";
import { TopBar } from "@/components/shared/shell/top-bar";
import { ErrorState } from "@/components/shared/ui/loaded";
import { useDroppedFiles } from "./drop-zone";
import { FirstRunScreen } from "./first-run-screen";
import { useUploads } from "./use-uploads";

interface DataGateProps {
  title: string;
  /** Whether the screen can follow new records. */
  live?: boolean;
  children: ReactNode;
}

/** Shows a screen under the filter bar once its project has data, and the first run until then. */
export function DataGate({ title, live = true, children }: DataGateProps) {
  const { ready, project } = useView();
  const { error, mutate } = useProjects({ revalidateOnMount: false });
  /** The project that stays on the first-run screen, so that the user can read an upload's errors. */
  const [heldProject, setHeldProject] = useState<string | null>(null);

  if (!ready) {
    return (
      <div aria-busy={!error}>
        <TopBar>
          <h1 className="font-semibold">{title}</h1>
        </TopBar>
        {error && <ErrorState what="the projects" error={error} onRetry={mutate} className="h-[70dvh]" />}
      </div>
    );
  }
  if (!hasData(project) || heldProject === project.name) {
    return <FirstRunScreen key={project.name} onHold={(held) => setHeldProject(held ? project.name : null)} />;
  }
  return (
    <Fragment key={project.name}>
      <FilterBar title={title} live={live} />
      <Only to="ingest">
        <ImportOnDrop />
      </Only>
      {children}
    </Fragment>
  );
}

/** A file that is dropped on a screen is imported, and Add data opens to show its report. */
function ImportOnDrop() {
  const { project, href } = useView();
  const navigate = useNavigate();
  const { busy, send } = useUploads(project.name);
  const over = useDroppedFiles(busy, (files) => {
    navigate(href("/import"));
    send(files, "");
  });
  if (!over) return null;
  return (
    <p className="pointer-events-none fixed inset-2 z-50 grid place-items-center rounded-lg border border-accent border-dashed bg-surface/90 font-medium">
      Drop to add to {project.name}
    </p>
  );
}
