"use client";

import { ArrowRight, KeyRound } from "lucide-react";
import { useState } from "react";
import useSWRMutation from "swr/mutation";
import { hasData, useProjects } from "@/components/shared/api/projects";
import { apiUrl, requestJson } from "@/components/shared/api/request";
import { Only, useMay, useViewer } from "@/components/shared/api/viewer";
import { projectHref } from "@/components/shared/filter/paths";
import { useNavigate, useView } from "@/components/shared/filter/use-view";
import { Button, buttonStyle } from "@/components/shared/ui/button";
import { TextField } from "@/components/shared/ui/fields";
import { Link } from "@/components/shared/ui/link";
import { EmptyState, ErrorState } from "@/components/shared/ui/loaded";
import { Code } from "@/components/shared/ui/text";
import { DEMO_PROJECT } from "@/lib/contract/names";
import { DropZone } from "./drop-zone";
import type { PickedFile } from "./picked-files";
import { needsAttention } from "./upload";
import { UploadList } from "./upload-list";
import { useUploads } from "./use-uploads";
import { Ways } from "./ways";

const WATCH_INTERVAL_MS = 2000;

/** `onHold(true)` keeps this screen open after data arrives, so that an upload's errors can be read. */
export function FirstRunScreen({ onHold }: { onHold?: (held: boolean) => void }) {
  const { project, ready } = useView();
  const withKey = useViewer().hasPassword;
  const maySend = useMay("ingest");
  const empty = !hasData(project);
  const { error, mutate } = useProjects({ refreshInterval: empty ? WATCH_INTERVAL_MS : 0, shouldRetryOnError: true });
  const [session, setSession] = useState("");
  const { uploads, busy, send, stop } = useUploads(project.name);

  async function importFiles(files: PickedFile[]) {
    onHold?.(true);
    const sent = await send(files, session.trim());
    onHold?.(sent.some(needsAttention));
    await mutate();
  }

  if (!ready) return error && <ErrorState what="the projects" error={error} onRetry={mutate} className="h-[70dvh]" />;
  if (!maySend) {
    const title = empty ? `“${project.name}” has no records yet` : "This login cannot add data";
    return (
      <EmptyState title={title} detail="Sending records takes an ingest key or an admin key." className="h-[70dvh]" />
    );
  }
  return (
    <div className="mx-auto grid max-w-176 grid-cols-1 gap-4 px-4 py-8 lg:pt-[5dvh]">
      <div className="mb-2">
        <h1 className="wrap-anywhere font-semibold text-xl tracking-tight">
          {empty ? "Send your first dispatch" : `Add data to ${project.name}`}
        </h1>
        <p className="mt-1.5 text-soft">
          Legwork keeps a ledger of every attempt that your agents make: which model failed, what the retries cost, why
          they stopped, and what another policy would have done.
        </p>
      </div>
      {withKey && <KeyNote />}
      <Ways to={{ origin: location.origin, project: project.name, withKey }} />
      <DropZone disabled={busy} onFiles={importFiles} />
      <TextField
        label="Session for dropped files that name none"
        value={session}
        onChange={setSession}
        placeholder="Optional, such as a xeno trial's folder"
      />
      {uploads && (
        <UploadList
          uploads={uploads}
          onStop={stop}
          next={
            !empty && (
              <Link href={projectHref(project.name)} onClick={() => onHold?.(false)} className={buttonStyle("primary")}>
                Open the overview <ArrowRight />
              </Link>
            )
          }
        />
      )}
      <Only to="owner">
        <DemoCard />
      </Only>
      {empty && !busy && (
        <p role="status" className="mt-2 flex items-center justify-center gap-2 text-faint text-xs">
          <span className="size-1.5 shrink-0 animate-pulse rounded-full bg-accent" />
          {error ? error.message : `Waiting for the first record in the project “${project.name}”`}
        </p>
      )}
    </div>
  );
}

function KeyNote() {
  const { href } = useView();
  return (
    <div className="flex flex-wrap items-center justify-between gap-3 rounded-lg bg-accent-wash px-4 py-3">
      <p className="min-w-0 flex-1 basis-64 text-soft">
        This server asks programs for a key. The snippets read it from <Code>LEGWORK_KEY</Code>.
      </p>
      <Link href={href("/settings")} className={buttonStyle()}>
        <KeyRound /> Make a key in Settings
      </Link>
    </div>
  );
}

function DemoCard() {
  const navigate = useNavigate();
  const projects = useProjects({ revalidateOnMount: false });
  const loaded = projects.data?.rows.some((project) => project.name === DEMO_PROJECT && hasData(project));

  async function open(url: string) {
    if (!loaded) await requestJson(url, { method: "POST" });
    await projects.mutate();
    navigate(projectHref(DEMO_PROJECT));
  }

  const { trigger, isMutating, error } = useSWRMutation<void, Error, string>(apiUrl("demo"), open);
  const label = loaded ? "Open the demo" : "Load the demo";
  return (
    <div className="flex flex-wrap items-center justify-between gap-3 rounded-lg border px-4 py-3">
      <div className="min-w-0 flex-1 basis-64">
        <h2 className="font-medium">Look around first</h2>
        <p className="text-faint">A synthetic week with an outage and a costly fallback, in its own project.</p>
        {error && (
          <p role="alert" className="text-failed-ink">
            {error.message}
          </p>
        )}
      </div>
      <Button variant="primary" disabled={isMutating} onClick={() => trigger(null, { throwOnError: false })}>
        {isMutating ? "Loading the demo…" : label}
      </Button>
    </div>
  );
}
