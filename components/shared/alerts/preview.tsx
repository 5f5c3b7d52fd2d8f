import { range } from "d3-array";
import { usePosted } from "@/components/shared/filter/use-api";
import { formatSpan } from "@/components/shared/format/times";
import { Loaded } from "@/components/shared/ui/loaded";
import { formatCount, formatDuration } from "@/lib/base/numbers";
import { DAY_MS } from "@/lib/base/units";
import { METRICS, subjectName, type When } from "@/lib/contract/alerts";
import type { Preview, Rule } from "@/lib/contract/schemas/alert";

const MOST_LISTED = 3;
const FIRED = ["not have fired", "have fired once", "have fired twice"];

/** When the rule in the editor would have fired over the last week. */
export function RulePreview({ rule }: { rule: Rule }) {
  const request = usePosted<Preview>("alerts/preview", rule);
  return (
    <section aria-label="Over the last week" className="rounded-md border bg-canvas">
      <Loaded
        request={request}
        what="the last week"
        height="min-h-24 grid p-2!"
        pendingText="Looking at the last week…"
      >
        {(preview) => <Week preview={preview} when={request.isLoading ? null : rule.when} />}
      </Loaded>
    </section>
  );
}

/** `when` is null while the preview is of an earlier rule. */
function Week({ preview: { from, to, count, episodes, nearest }, when }: { preview: Preview; when: When | null }) {
  const [fromMs, toMs] = [Date.parse(from), Date.parse(to)];
  const place = (ms: number) => `${(Math.max(0, ms - fromMs) / (toMs - fromMs)) * 100}%`;
  const period = toMs - fromMs > 6 * DAY_MS ? "week" : formatDuration(toMs - fromMs);
  const midnights = range(8).map((back) => new Date(toMs - back * DAY_MS).setHours(0, 0, 0, 0));
  return (
    <div className="grid min-h-24 content-start gap-1.5 px-3 py-2.5">
      <p aria-live="polite">
        <strong className="font-medium">
          It would {FIRED[count] ?? `have fired ${formatCount(count)} times`} in the last {period}.
        </strong>{" "}
        {when && "metric" in when && nearest !== null && (
          <span className="text-soft">
            The {when.above === undefined ? "lowest" : "highest"} was {METRICS[when.metric].format(nearest)}.
          </span>
        )}
      </p>
      <div aria-hidden className="relative h-8 overflow-hidden text-2xs text-faint">
        <span className="absolute inset-x-0 h-3.5 rounded-xs bg-line" />
        {midnights
          .filter((ms) => ms > fromMs)
          .map((ms) => (
            <span
              key={ms}
              style={{ left: place(ms) }}
              className="absolute inset-y-0 whitespace-nowrap border-edge border-l pt-4 pl-1"
            >
              {toMs - ms > 0.6 * DAY_MS && new Date(ms).toLocaleDateString("en-US", { weekday: "short" })}
            </span>
          ))}
        {episodes.map(({ fired_at, resolved_at, subject }) => (
          <span
            key={fired_at + subjectName(subject)}
            className="absolute h-3.5 min-w-0.5 bg-failed"
            style={{
              left: `min(${place(Date.parse(fired_at))}, 100% - 2px)`,
              right: `calc(100% - ${place(Date.parse(resolved_at ?? to))})`,
            }}
          />
        ))}
      </div>
      <ul className="text-soft text-xs">
        {episodes.slice(0, MOST_LISTED).map(({ fired_at, resolved_at, subject, sentence }) => (
          <li key={fired_at + subjectName(subject)} title={sentence} className="truncate">
            {formatSpan(fired_at, resolved_at ?? to)} <span className="text-faint">{subjectName(subject)}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}
