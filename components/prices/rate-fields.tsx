import { TextField } from "@/components/ui/text-field";
import type { Bucket } from "@/lib/pricing/price";
import type { RatesDraft } from "./price-draft";

export const RATE_FIELDS: { bucket: Bucket; label: string; required?: boolean }[] = [
  { bucket: "input", label: "Input", required: true },
  { bucket: "output", label: "Output", required: true },
  { bucket: "cache_read", label: "Cache read" },
  { bucket: "cache_write", label: "Cache write" },
  { bucket: "cache_write_1h", label: "1 h write" },
];

interface Props {
  rates: RatesDraft;
  /** Puts the cursor in the first rate. */
  focused?: boolean;
  onChange: (changed: Partial<RatesDraft>) => void;
}

export function RateFields({ rates, focused = false, onChange }: Props) {
  return (
    <div className="grid grid-cols-3 gap-2 sm:grid-cols-5">
      {RATE_FIELDS.map(({ bucket, label, required }) => (
        <TextField
          key={bucket}
          label={label}
          value={rates[bucket]}
          required={required}
          autoFocus={focused && bucket === "input"}
          inputMode="decimal"
          pattern="\s*(\d+\.?\d*|\.\d+)\s*"
          title="Dollars per million tokens, such as 0.25"
          placeholder={required ? undefined : "no rate"}
          onChange={(text) => onChange({ [bucket]: text })}
        />
      ))}
    </div>
  );
}
