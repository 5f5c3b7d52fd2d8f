"use client";

import { Trash2 } from "lucide-react";
import { useQueryState } from "nuqs";
import { apiUrl, requestJson, withJson } from "@/components/shared/api/request";
import { Only, useViewer } from "@/components/shared/api/viewer";
import { useApi } from "@/components/shared/filter/use-api";
import { useView } from "@/components/shared/filter/use-view";
import { TopBar } from "@/components/shared/shell/top-bar";
import { useShowAll } from "@/components/shared/tables/rows";
import { Button, buttonStyle, CopyLine } from "@/components/shared/ui/button";
import { Segmented } from "@/components/shared/ui/fields";
import { Link } from "@/components/shared/ui/link";
import { EmptyState, Loaded } from "@/components/shared/ui/loaded";
import { ConfirmButton } from "@/components/shared/ui/modal";
import { plural } from "@/lib/base/numbers";
import { DEFAULT_PROJECT, DEFAULT_URL } from "@/lib/contract/names";
import type { NamedPolicy, PolicyVersion } from "@/lib/contract/schemas/named-policy";
import type { Rows } from "@/lib/contract/totals";
import { VersionCard } from "./version-card";

export function PoliciesScreen() {
  const { ready, href, project } = useView();
  const request = useApi<Rows<NamedPolicy>>("policies", ready ? {} : null, { keepPreviousData: false });
  const [asked, setAsked] = useQueryState("name");
  const names = request.data?.rows.map(({ name }) => name) ?? [];
  const name = names.find((each) => each === asked) ?? names[0];
  const detail = "Adopt one in the simulator. Programs follow it by name, and this screen shows whether it helped.";
  return (
    <>
      <TopBar>
        <h1 className="mr-3 font-semibold">Policies</h1>
        {name && (
          <Segmented
            label="Policy"
            value={name}
            options={names.map((value) => ({ value, label: value }))}
            onChange={setAsked}
          />
        )}
      </TopBar>
      <div className="mx-auto max-w-300 p-4 lg:p-5">
        <Loaded request={request} what="the policies" height="h-[60dvh]">
          {() =>
            name ? (
              <Versions key={project.name + name} name={name} onDeleted={request.mutate} />
            ) : (
              <EmptyState title="No named policies yet" detail={detail} className="h-[60dvh]">
                <Link href={href("/simulator")} className={buttonStyle("primary")}>
                  Open the simulator
                </Link>
              </EmptyState>
            )
          }
        </Loaded>
      </div>
    </>
  );
}

/** Each open version costs a simulation, so the older ones start closed. */
const OPEN_AT_FIRST = 3;

function Versions({ name, onDeleted }: { name: string; onDeleted: () => Promise<unknown> }) {
  const project = useView().project.name;
  const request = useApi<Rows<PolicyVersion>>(`policies/${name}/versions`, {}, { keepPreviousData: false });
  const url = apiUrl(`policies/${name}`, { project });
  const { count, button } = useShowAll("versions", request.data?.rows.length ?? 0, OPEN_AT_FIRST);
  const server = location.origin === DEFAULT_URL ? "" : ` --url '${location.origin}'`;
  const inProject = useViewer().hasPassword || project === DEFAULT_PROJECT ? "" : ` --project '${project}'`;
  const goBack = ({ policy }: PolicyVersion) =>
    requestJson(url, withJson("PUT", { policy })).then(() => request.mutate());
  return (
    <Loaded request={request} what="the versions" height="h-[60dvh]">
      {({ rows }) => (
        <div className="grid grid-cols-1 gap-4">
          {rows.slice(0, count).map((version) => (
            <VersionCard key={version.version} version={version} all={rows} onGoBack={goBack} />
          ))}
          {button}
          <div className="grid grid-cols-1 gap-4 lg:grid-cols-2">
            <CopyLine
              label="To follow it from any program"
              text={`legwork run --policy ${name}${server}${inProject} -- python app.py`}
            />
            <CopyLine label="From the client" text={`await legwork.run("${name}", { provider, model }, call)`} />
          </div>
          <Only to="admin">
            <ConfirmButton
              trigger={
                <Button variant="quiet" className="-ml-2 justify-self-start">
                  <Trash2 /> Delete the policy
                </Button>
              }
              title={`Delete the policy “${name}”?`}
              detail={`This deletes its ${plural(rows.length, "version")}. Running programs keep the one that they have, and legwork run will refuse the name.`}
              action="Delete the policy"
              pendingText="Deleting…"
              danger
              onConfirm={() => requestJson(url, { method: "DELETE" }).then(onDeleted)}
            />
          </Only>
        </div>
      )}
    </Loaded>
  );
}
