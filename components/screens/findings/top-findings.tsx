import { useEvidenceHref } from "@/components/shared/filter/links";
import { useView } from "@/components/shared/filter/use-view";
import { Link, RowLink } from "@/components/shared/ui/link";
import { Panel } from "@/components/shared/ui/panel";
import { formatCount } from "@/lib/base/numbers";
import { countOf, coverageOf, FindingTime, SeverityMark } from "./findings";
import { LoadedFindings, useFindings } from "./use-findings";

const MOST_SHOWN = 3;

/** `paused` lets quicker panels have the database first. */
export function TopFindings({ paused }: { paused: boolean }) {
  const request = useFindings(paused);
  const evidenceHref = useEvidenceHref();
  const { href } = useView();
  const count = request.data ? countOf(request.data) : 0;
  const listed = request.data?.rows.length ?? 0;
  const which = listed < count ? `${listed} of` : "All";
  const aside = (
    <>
      {request.data?.truncated && <span>In {coverageOf(request.data)}</span>}
      <Link href={href("/findings")} className="link text-accent">
        {count > MOST_SHOWN ? `${which} ${formatCount(count)}, with fixes` : "Costs and fixes"}
      </Link>
    </>
  );
  return (
    <Panel title="Top findings" aside={count > 0 && aside}>
      <LoadedFindings request={request} height="min-h-27.75 grid">
        {(reply) => (
          <ol>
            {reply.rows.slice(0, MOST_SHOWN).map((finding) => (
              <li
                key={finding.id}
                className="relative flex gap-2.5 border-t px-4 py-2 last:rounded-b-lg hover:bg-canvas"
              >
                <SeverityMark severity={finding.severity} />
                <div className="wrap-anywhere min-w-0 grow items-baseline justify-between gap-6 md:flex">
                  <RowLink href={evidenceHref(finding.evidence.filter)}>{finding.sentence}</RowLink>
                  <span className="shrink-0 text-faint text-xs">
                    <FindingTime finding={finding} />
                  </span>
                </div>
              </li>
            ))}
            {count === 0 && <li className="border-t px-4 py-2 text-faint">No findings in {coverageOf(reply)}.</li>}
          </ol>
        )}
      </LoadedFindings>
    </Panel>
  );
}
