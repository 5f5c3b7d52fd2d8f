import { Undo2 } from "lucide-react";
import { Only } from "@/components/shared/api/viewer";
import { useApi } from "@/components/shared/filter/use-api";
import { useView } from "@/components/shared/filter/use-view";
import { LocalTime } from "@/components/shared/ledger/values";
import { policySummary, policyText, samePolicy } from "@/components/shared/policy/policies";
import { Button } from "@/components/shared/ui/button";
import { Link } from "@/components/shared/ui/link";
import { Loaded } from "@/components/shared/ui/loaded";
import { Disclosure, Panel } from "@/components/shared/ui/panel";
import { Badge } from "@/components/shared/ui/text";
import { useAction } from "@/components/shared/ui/use-action";
import { formatCount, formatDuration, formatPercent, plural } from "@/lib/base/numbers";
import { listPath } from "@/lib/contract/alerts";
import type { HelpVerdict } from "@/lib/contract/names";
import type { PolicyOutcome, PolicyVersion } from "@/lib/contract/schemas/named-policy";
import { resolvePolicy } from "@/lib/core/retry";
import { OutcomeTable } from "./outcome-table";

interface VersionCardProps {
  version: PolicyVersion;
  /** Newest first. */
  all: readonly PolicyVersion[];
  onGoBack: (version: PolicyVersion) => Promise<unknown>;
}

export function VersionCard({ version, all, onGoBack }: VersionCardProps) {
  const { project } = useView();
  const params = { version: String(version.version) };
  const request = useApi<PolicyOutcome>(`policies/${version.name}/outcome`, params, { revalidateOnFocus: true });
  const policy = resolvePolicy(version.policy);
  const same = all.filter((other) => samePolicy(resolvePolicy(other.policy), policy));
  const original = same.find((other) => other.version < version.version);
  const isCurrent = version === all[0];
  const goBack = useAction(() => onGoBack(version));

  const title = (
    <span className="flex flex-wrap items-center gap-x-2">
      Version {version.version} {isCurrent && <Badge>current</Badge>}
      {original && <Badge>as version {original.version}</Badge>}
    </span>
  );
  const aside = (
    <>
      <LocalTime at={version.created_at} />
      {isCurrent && request.data?.observed && (
        <Link href={listPath(project.name, version.filter, "/simulator")} className="link text-accent">
          Try another policy
        </Link>
      )}
      {same[0] !== all[0] && (
        <Only to="admin">
          <Button className="text-ink" disabled={goBack.working} onClick={goBack.submit}>
            <Undo2 /> Go back to version {version.version}
          </Button>
        </Only>
      )}
      <span role="alert" className="text-failed-ink empty:hidden">
        {goBack.problem}
      </span>
    </>
  );
  return (
    <Panel title={title} aside={aside} className="overflow-hidden">
      <Loaded
        request={request}
        what="what came of it"
        height="h-64"
        pendingText="Replaying its traffic under the former policy…"
      >
        {(outcome) => (
          <>
            <div className="px-4 pb-3">
              <p className="text-faint text-xs">Did it help?</p>
              <h3 className="font-medium text-lg tracking-tight">
                {outcome.observed && !outcome.former
                  ? "There is no earlier policy to compare it with."
                  : HEADLINES[outcome.verdict]}
              </h3>
              <p className="text-soft">{explanationOf(outcome, version)}</p>
            </div>
            <OutcomeTable
              outcome={outcome}
              prediction={version.prediction}
              href={listPath(project.name, version.filter)}
            />
            {outcome.warnings.length > 0 && (
              <Disclosure title="How the former policy was replayed" summary={plural(outcome.warnings.length, "note")}>
                {outcome.warnings.map((warning) => (
                  <p key={warning} className="text-soft text-xs">
                    {warning}
                  </p>
                ))}
              </Disclosure>
            )}
          </>
        )}
      </Loaded>
      <Disclosure title="Policy" summary={policySummary(policy)}>
        <code className="wrap-anywhere font-mono text-soft text-xs">{policyText(policy)}</code>
      </Disclosure>
    </Panel>
  );
}

const HEADLINES: Record<HelpVerdict, string> = {
  helped: "Yes. Fewer dispatches fail.",
  hurt: "No. More dispatches fail.",
  no_difference: "It made no difference to failures.",
  too_little_traffic: "There is too little traffic to tell.",
  cannot_tell: "The record cannot say.",
};

const AGAINST = {
  as_predicted: "That is as predicted",
  better: "That is better than predicted",
  worse: "That is worse than predicted",
};

/** Fewer failures are often bought with time, so a p95 that has changed by this factor is mentioned. */
const NOTABLY = 1.25;

function explanationOf(
  { dispatches, observed, former, against_prediction }: PolicyOutcome,
  { prediction }: PolicyVersion,
) {
  if (!observed) return "No dispatch has run under this version.";
  const share = formatPercent(observed.failed / dispatches);
  const sentences = [
    `${formatCount(observed.failed)} of ${plural(dispatches, "dispatch", "dispatches")} failed, or ${share}.`,
  ];
  if (against_prediction && prediction) {
    sentences.push(
      `${AGAINST[against_prediction]} (${formatPercent(prediction.simulated.failed / prediction.dispatches)}).`,
    );
  }
  if (!former) return sentences.join(" ");
  const { failed, failed_interval } = former.simulated;
  const isUnsupported = former.unsupported_figures.includes("failed");
  const counts = (isUnsupported ? failed_interval : [failed]).map((count) => formatCount(Math.round(count)));
  const name = former.version === null ? "the policy before it" : `version ${former.version}`;
  sentences.push(`On the same traffic, ${name} would have failed about ${counts.join(" to ")}.`);
  const [now, before] = [observed.duration_ms.p95, former.simulated.duration_ms.p95];
  if (now && before && Math.max(now / before, before / now) > NOTABLY) {
    sentences.push(`The p95 duration is ${formatDuration(now)}, against ${formatDuration(before)}.`);
  }
  return sentences.join(" ");
}
