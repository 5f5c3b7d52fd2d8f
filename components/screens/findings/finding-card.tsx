import { ArrowRight, FlaskConical } from "lucide-react";
import { comparing } from "@/components/screens/spend/comparison";
import { AlertButton } from "@/components/shared/alerts/alert-button";
import { useEvidenceHref } from "@/components/shared/filter/links";
import { dispatchPath } from "@/components/shared/filter/paths";
import { periodChoice } from "@/components/shared/filter/range";
import { useView } from "@/components/shared/filter/use-view";
import { onLeg } from "@/components/shared/filter/view";
import { Duration, Money } from "@/components/shared/ledger/values";
import { RULE_LABELS } from "@/components/shared/ledger/words";
import { withPolicy } from "@/components/shared/policy/policies";
import { GapButton } from "@/components/shared/prices/price-dialog";
import { buttonStyle } from "@/components/shared/ui/button";
import { Link } from "@/components/shared/ui/link";
import { Fact } from "@/components/shared/ui/text";
import { formatCount, formatDuration, plural } from "@/lib/base/numbers";
import type { Finding, OutageSpell } from "@/lib/contract/schemas/finding";
import { resolvePolicy } from "@/lib/core/retry";
import { FindingTime, SeverityMark, Span } from "./findings";

export function FindingCard({ finding }: { finding: Finding }) {
  const { href } = useView();
  const { rule, severity, sentence, fix, spells = [], evidence } = finding;
  return (
    <li className="grid grid-cols-1 overflow-hidden rounded-lg border lg:grid-cols-[minmax(0,1fr)_19rem]">
      <div className="flex gap-2.5 p-4">
        <SeverityMark severity={severity} />
        <div className="grid min-w-0 max-w-3xl grid-cols-1 content-start gap-3">
          <div>
            <div className="flex flex-wrap items-baseline gap-x-2.5">
              <h2 className="font-semibold">{RULE_LABELS[rule]}</h2>
              <span className="text-faint text-xs">
                <FindingTime finding={finding} />
              </span>
            </div>
            <p className="wrap-anywhere mt-1">{sentence}</p>
          </div>
          <dl className="grid grid-cols-1 items-baseline gap-x-2 text-soft sm:grid-cols-[4rem_minmax(0,1fr)] sm:gap-y-1 max-sm:[&>dd+dt]:mt-2 [&>dt]:text-faint [&>dt]:text-xs">
            <dt>Fix</dt>
            <dd className="wrap-anywhere">{fix}</dd>
            {spells.length > 1 && (
              <>
                <dt>The worst</dt>
                <dd>
                  <SpellList spells={spells} />
                </dd>
              </>
            )}
            <dt>Examples</dt>
            <dd className="flex flex-wrap gap-x-4">
              {evidence.dispatch_ids.map((id) => (
                <Link
                  key={id}
                  href={href(dispatchPath(id))}
                  title={id}
                  className="link max-w-[min(100%,14rem)] truncate py-1 font-mono text-accent text-xs"
                >
                  {id}
                </Link>
              ))}
            </dd>
          </dl>
          <FindingActions finding={finding} />
        </div>
      </div>
      <FindingFigures finding={finding} />
    </li>
  );
}

function FindingFigures({ finding: { dispatches, cost } }: { finding: Finding }) {
  const { spend, time, failed_dispatches: failed, note } = cost;
  return (
    <div className="grid content-start gap-2.5 border-t bg-canvas p-4 lg:border-t-0 lg:border-l">
      <dl className="grid grid-cols-2 gap-x-4 gap-y-2.5 tabular-nums sm:max-lg:grid-cols-4 [&_dd]:font-medium">
        <Fact label="Dispatches">{formatCount(dispatches)}</Fact>
        <Fact label={spend.basis === "estimate" ? "Spend, estimated" : "Spend"}>
          <Money usd={spend.usd} atLeast={spend.basis === "at_least"} />
        </Fact>
        {failed !== undefined && <Fact label="Ended in failure">{formatCount(failed)}</Fact>}
        {time && (
          <Fact label="Time lost">
            <Duration ms={time.ms} atLeast={time.basis === "at_least"} />
          </Fact>
        )}
      </dl>
      <p className="text-faint text-xs">{note}</p>
    </div>
  );
}

function FindingActions({ finding }: { finding: Finding }) {
  const { rule, leg, dispatches, evidence, suggested_policy, change } = finding;
  const { href, view } = useView();
  const evidenceHref = useEvidenceHref();
  const runtime = evidence.filter.runtime;
  // The suggestion is one runtime's policy, so it is tried on that runtime's traffic.
  const filters = { ...view.filters, ...(runtime && { runtime: [runtime].flat() }) };
  // A pace would hold back the other legs too, which have limits of their own.
  const simulator = href("/simulator", { filters: { ...filters, ...(suggested_policy?.pace && leg && onLeg(leg)) } });
  return (
    <div className="flex flex-wrap gap-2">
      <Link data-row-link href={evidenceHref(evidence.filter)} className={buttonStyle()}>
        See {plural(dispatches, "dispatch", "dispatches")} <ArrowRight />
      </Link>
      {suggested_policy && (
        <Link href={withPolicy(simulator, resolvePolicy(suggested_policy))} className={buttonStyle()}>
          <FlaskConical /> Simulate the fix
        </Link>
      )}
      {change && (
        <Link href={evidenceHref(...comparing(change))} className={buttonStyle()}>
          Why did spend change?
        </Link>
      )}
      {rule === "unpriced_model" && leg && <GapButton leg={leg} cause="no_price" subject={null} />}
      <AlertButton when={{ finding: rule }} />
    </div>
  );
}

const MOST_SHOWN = 4;

/** The worst of a finding's outages, each leading to all the traffic around it. */
function SpellList({ spells }: { spells: readonly OutageSpell[] }) {
  const { href } = useView();
  return (
    <ul>
      {spells.slice(0, MOST_SHOWN).map(({ began_at, ended_at, dispatches }) => {
        const [fromMs, toMs] = [Date.parse(began_at), Date.parse(ended_at)];
        const around = periodChoice({ fromMs: fromMs - 60_000, toMs: toMs + 60_000 });
        return (
          <li key={began_at}>
            <Link href={href("/dispatches", around)} className="link inline-block py-0.5 text-accent">
              <Span from={began_at} to={ended_at} />
              <span className="text-faint">
                {` · ${formatDuration(toMs - fromMs)} · ${plural(dispatches, "dispatch", "dispatches")}`}
              </span>
            </Link>
          </li>
        );
      })}
    </ul>
  );
}
