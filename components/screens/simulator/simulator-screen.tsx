"use client";

import { Plus, RefreshCw, X } from "lucide-react";
import { parseAsIndex, useQueryState } from "nuqs";
import { useRef, useState } from "react";
import { formatTime } from "@/components/shared/format/times";
import { CHEAPEST_POLICY, POLICY_NAMES, usePolicies } from "@/components/shared/policy/policies";
import { PolicyEditor, PolicyProblem } from "@/components/shared/policy/policy-editor";
import { NoMatches } from "@/components/shared/shell/panel-screen";
import { Button, IconButton } from "@/components/shared/ui/button";
import { EmptyState, ErrorState, Loaded } from "@/components/shared/ui/loaded";
import { NO_RETRIES } from "@/lib/contract/names";
import type { SimulateReply, Snapshot } from "@/lib/contract/schemas/simulate";
import { type Policy, resolvePolicy } from "@/lib/core/retry";
import { ConfigurationPanel } from "./configuration";
import { verdictOf } from "./metrics";
import { SlowProgress } from "./progress";
import { RateLimitsPanel } from "./rate-limits";
import {
  newSnapshotName,
  type PolicyResult,
  SnapshotName,
  startingTerms,
  useGivenLimits,
  useSearch,
  useSimulation,
} from "./requests";
import { Results } from "./results";
import { SearchPanel } from "./search-panel";
import { useKeptTrial } from "./trial";

export function SimulatorScreen() {
  const [name, setName] = useState(newSnapshotName);
  return (
    <SnapshotName value={name}>
      <SnapshotSimulator onReadAgain={() => setName(newSnapshotName())} />
    </SnapshotName>
  );
}

function SnapshotSimulator({ onReadAgain }: { onReadAgain: () => void }) {
  const { data, error, mutate } = useSimulation(CHEAPEST_POLICY);
  if (error) return <ErrorState what="the simulation" error={error} onRetry={mutate} className="h-[60dvh]" />;
  if (!data) {
    return (
      <div aria-busy>
        <EmptyState
          title="Reading the record…"
          detail="The first run on a range learns each leg's health. Later ones reuse it."
          className="h-[60dvh]"
        />
        <SlowProgress />
      </div>
    );
  }
  return data.dispatches === 0 ? (
    <NoMatches className="h-[60dvh]" />
  ) : (
    <Workbench record={data} onReadAgain={onReadAgain} />
  );
}

/** `record` describes the recorded dispatches. Until the URL names a policy, the editor has the recorded one. */
function Workbench({ record, onReadAgain }: { record: SimulateReply; onReadAgain: () => void }) {
  const recorded = record.recorded_policy?.policy ?? null;
  const { policies: chosen, problem, setPolicies } = usePolicies();
  const [edit, setEdit] = useQueryState("edit", parseAsIndex.withDefault(0));
  const active = chosen[edit] ? edit : 0;
  const policy = chosen[active] ?? recorded ?? resolvePolicy(NO_RETRIES);
  const policies = chosen.length > 0 ? chosen : [policy];

  const [given] = useGivenLimits();
  const requests = [
    useSimulation(policies[0], given),
    useSimulation(policies[1], given),
    useSimulation(policies[2], given),
  ] as const;
  const results = POLICY_NAMES.flatMap((name, index): PolicyResult[] => {
    const request = requests[index];
    return request?.data && !request.error ? [{ name, reply: request.data, active: index === active }] : [];
  });
  const request = requests[active] ?? requests[0];
  // A policy that was just added has no answer yet, and the others stay on the screen meanwhile.
  const shown = { ...request, data: results.find((result) => result.active) ?? results[0] };

  const search = useSearch();
  useKeptTrial(search.terms !== null);
  const suggested = startingTerms(record.recorded);
  const replies = [...results.map(({ reply }) => reply), search.request.data];
  const searchPanel = useRef<HTMLDivElement>(null);

  function select(next: readonly Policy[], index: number) {
    setPolicies(next, "push");
    return setEdit(index);
  }

  function take(found: Policy) {
    window.scrollTo({ top: 0 });
    return select(policies.with(active, found), active);
  }

  async function startSearch() {
    await search.start(search.terms ?? suggested);
    searchPanel.current?.scrollIntoView();
  }

  return (
    <div className="grid grid-cols-1 md:grid-cols-[18.5rem_minmax(0,1fr)]">
      <section
        aria-label="Policy"
        className="max-md:border-b md:sticky md:top-0 md:h-dvh md:overflow-y-auto md:border-r lg:top-12 lg:h-[calc(100dvh-3rem)]"
      >
        {/* On a phone the results are a screen away from the controls. */}
        <p aria-hidden className="sticky top-0 z-10 min-h-9 border-b bg-accent-wash px-4 py-2 font-medium md:hidden">
          {shown.data && verdictOf(shown.data.reply)}
        </p>
        <PolicyTabs
          count={policies.length}
          active={active}
          onSelect={setEdit}
          onAdd={() => select([...policies, policy], policies.length)}
          onRemove={() => select(policies.toSpliced(active, 1), 0)}
        />
        <PolicyEditor
          key={active}
          policy={policy}
          recorded={recorded}
          inferred={record.recorded_policy?.inferred}
          legs={record.legs}
          onChange={(next) => setPolicies(policies.with(active, next))}
        />
      </section>
      <div className="mx-auto grid w-full max-w-320 grid-cols-1 content-start gap-4 p-4 lg:p-5">
        {[...requests, search.request].some(({ isLoading }) => isLoading) && <SlowProgress />}
        <PolicyProblem problem={problem} />
        <SnapshotNotice snapshots={replies.map((reply) => reply?.snapshot)} onReadAgain={onReadAgain} />
        <Loaded request={shown} what="the simulation" height="h-[70dvh]">
          {(result) => (
            <Results active={result} results={results} onSearch={startSearch}>
              <RateLimitsPanel reply={result.reply} policy={policy} onChange={take} />
            </Results>
          )}
        </Loaded>
        <ConfigurationPanel policy={policy} record={record} onChange={take} />
        <div ref={searchPanel}>
          <SearchPanel suggested={suggested} onTake={take} />
        </div>
      </div>
    </div>
  );
}

interface PolicyTabsProps {
  count: number;
  active: number;
  onSelect: (index: number) => void;
  onAdd: () => void;
  onRemove: () => void;
}

function PolicyTabs({ count, active, onSelect, onAdd, onRemove }: PolicyTabsProps) {
  return (
    <div className="flex h-11 items-center gap-1 border-b pr-2 pl-4">
      <h2 className="mr-1 font-medium">Policy</h2>
      {POLICY_NAMES.slice(0, count).map((name, index) => (
        <Button
          key={name}
          variant="icon"
          aria-label={`Edit policy ${name}`}
          aria-pressed={index === active}
          onClick={() => onSelect(index)}
          className="aria-pressed:bg-accent-wash aria-pressed:text-accent"
        >
          {name}
        </Button>
      ))}
      <span className="mr-auto" />
      {count < POLICY_NAMES.length && (
        <Button variant="quiet" onClick={onAdd}>
          <Plus /> Compare
        </Button>
      )}
      {count > 1 && <IconButton icon={X} label={`Remove policy ${POLICY_NAMES[active]}`} onClick={onRemove} />}
    </div>
  );
}

interface SnapshotNoticeProps {
  snapshots: readonly (Snapshot | undefined)[];
  onReadAgain: () => void;
}

function SnapshotNotice({ snapshots, onReadAgain }: SnapshotNoticeProps) {
  const behind = snapshots.find((snapshot) => snapshot?.is_current === false);
  if (!behind) return null;
  return (
    <div role="status" className="flex flex-wrap items-center justify-between gap-2 rounded-lg border px-4 py-2">
      <p className="text-soft">
        These figures are for the record as it stood on {formatTime(behind.read_at)}. It has changed since.
      </p>
      <Button onClick={onReadAgain}>
        <RefreshCw /> Read it again
      </Button>
    </div>
  );
}
