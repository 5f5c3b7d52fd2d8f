import { periodFilter } from "@/components/shared/filter/range";
import { useApi } from "@/components/shared/filter/use-api";
import { useView } from "@/components/shared/filter/use-view";
import { RULE_LABELS } from "@/components/shared/ledger/words";
import { IN_SECONDS, NumberField, SelectField } from "@/components/shared/ui/fields";
import { formatDuration } from "@/lib/base/numbers";
import {
  durationOf,
  isCalendar,
  METRIC_NAMES,
  METRICS,
  type MetricName,
  type Threshold,
  thresholdOf,
  type When,
} from "@/lib/contract/alerts";
import { TAG_PREFIX } from "@/lib/contract/filter";
import { FINDING_RULES } from "@/lib/contract/names";
import type { Rows } from "@/lib/contract/totals";
import { localZone, STARTS } from "./rules";

interface Props<Value> {
  when: Value;
  onChange: (when: When) => void;
}

const WATCHED = Object.fromEntries([
  ...METRIC_NAMES.map((name) => [name, METRICS[name].label]),
  ...FINDING_RULES.map((rule) => [rule, `Finding: ${RULE_LABELS[rule]}`]),
]);

export function ConditionFields({ when, onChange }: Props<When>) {
  function watch(name: string) {
    const finding = FINDING_RULES.find((rule) => rule === name);
    onChange(finding ? { finding } : STARTS[name as MetricName]);
  }

  return (
    <div className="grid grid-cols-2 gap-x-3 gap-y-2.5 sm:grid-cols-3 [&_.setting]:grid-cols-1 [&_.setting]:content-start [&_label]:text-xs">
      <div className="col-span-full">
        <SelectField
          label="Watch"
          value={"finding" in when ? when.finding : when.metric}
          options={WATCHED}
          onChange={watch}
        />
      </div>
      {"metric" in when && <ThresholdFields key={when.metric} when={when} onChange={onChange} />}
    </div>
  );
}

const IN_PERCENT = { unit: "%", per: 0.01 };
const UNITS: Record<MetricName, { unit?: string; per?: number }> = {
  failure_rate: IN_PERCENT,
  attempt_failure_rate: IN_PERCENT,
  spend_usd: { unit: "USD" },
  spend_growth: { unit: "×" },
  p95_ms: IN_SECONDS,
  dispatches: {},
};

const WINDOWS = ["1m", "5m", "15m", "1h", "6h", "1d", "7d", "day", "month"];

function ThresholdFields({ when, onChange }: Props<Threshold>) {
  const tags = useApi<Rows<{ key: string }>>("tags", periodFilter(useView().range)).data?.rows ?? [];
  const { above, below, ...rest } = when;
  const side = above === undefined ? "below" : "above";
  const overs = [...new Set([...(when.metric === "spend_growth" ? ["1h", "6h", "1d"] : WINDOWS), when.over])];
  const overLabel = (over: string) =>
    isCalendar(over) ? `Calendar ${over}` : `Last ${formatDuration(durationOf(over))}`;
  const keys = [...tags.map(({ key }) => TAG_PREFIX + key), ...(when.per?.startsWith(TAG_PREFIX) ? [when.per] : [])];
  const pers = Object.fromEntries(keys.map((key) => [key, `Each ${key.slice(TAG_PREFIX.length)}`]));
  const zone = when.tz ?? "UTC";
  return (
    <>
      <SelectField
        label="Fire when it is"
        value={side}
        options={{ above: "Above", below: "Below" }}
        onChange={(next) => onChange({ ...rest, [next]: thresholdOf(when) })}
      />
      <NumberField
        label="Threshold"
        value={thresholdOf(when)}
        {...UNITS[when.metric]}
        onChange={(value) => onChange({ ...rest, [side]: value })}
      />
      <SelectField
        label="Over"
        value={when.over}
        options={Object.fromEntries(overs.map((over) => [over, overLabel(over)]))}
        onChange={(over) => onChange({ ...when, over, tz: isCalendar(over) ? (when.tz ?? localZone()) : undefined })}
      />
      <SelectField<string>
        label="Judge"
        value={when.per ?? ""}
        options={{ "": "All together", leg: "Each leg", ...pers }}
        onChange={(per) => onChange({ ...when, per: per || undefined })}
      />
      {when.metric !== "dispatches" && (
        <NumberField
          label="Fewest dispatches"
          whole
          blank="any"
          value={when.min_dispatches ?? null}
          onChange={(least) => onChange({ ...when, min_dispatches: least ?? undefined })}
        />
      )}
      {isCalendar(when.over) && (
        <SelectField
          label="Time zone"
          value={zone}
          options={Object.fromEntries([zone, "UTC", ...Intl.supportedValuesOf("timeZone")].map((name) => [name, name]))}
          onChange={(tz) => onChange({ ...when, tz })}
        />
      )}
    </>
  );
}
