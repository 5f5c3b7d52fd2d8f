"use client";

import { useState } from "react";
import { useProjects } from "@/components/shared/api/projects";
import { Only } from "@/components/shared/api/viewer";
import { useView } from "@/components/shared/filter/use-view";
import { TopBar } from "@/components/shared/shell/top-bar";
import { useRowLinkKeys } from "@/components/shared/ui/link";
import { Loaded } from "@/components/shared/ui/loaded";
import { BackupPanel, RestoreDialog } from "./backup-panel";
import { IngestErrorsPanel } from "./ingest-errors-panel";
import { KeysPanel } from "./keys-panel";
import { PricesPanel } from "./prices-panel";
import { DeleteProject, ProjectsPanel } from "./projects-panel";
import { RetentionPanel } from "./retention-panel";
import { TagAttributesPanel } from "./tag-attributes-panel";

/** Settings also opens for a project with no data, since it shows why records were refused. */
export function SettingsScreen() {
  const { project, ready } = useView();
  const projects = useProjects({ revalidateOnMount: false });
  const [deleted, setDeleted] = useState<string | null>(null);
  // It is kept here because a restore can change the current project, and with it every panel.
  const [backup, setBackup] = useState<File | null>(null);
  useRowLinkKeys();
  return (
    <>
      <TopBar>
        <h1 className="font-semibold">Settings</h1>
        {ready && <span className="min-w-0 truncate text-faint">{project.name}</span>}
        <p role="status" className="ml-auto min-w-0 truncate font-medium text-xs">
          {deleted !== null &&
            !projects.data?.rows.some(({ name }) => name === deleted) &&
            `Deleted the project “${deleted}”.`}
        </p>
      </TopBar>
      <div className="mx-auto max-w-300 p-4 lg:p-5">
        <Loaded request={projects} what="the projects" height="h-[60dvh]">
          {() => (
            <div key={project.name} className="grid grid-cols-1 gap-4">
              <Only to="admin">
                <KeysPanel />
              </Only>
              <PricesPanel />
              <IngestErrorsPanel />
              <Only to="admin">
                <TagAttributesPanel />
                <RetentionPanel />
                <Only to="owner">
                  <ProjectsPanel />
                  <BackupPanel onChosen={setBackup} />
                </Only>
                <DeleteProject onDeleted={setDeleted} />
              </Only>
            </div>
          )}
        </Loaded>
      </div>
      {backup && <RestoreDialog backup={backup} onClose={() => setBackup(null)} />}
    </>
  );
}
