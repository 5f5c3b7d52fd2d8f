import { Plus } from "lucide-react";
import { useState } from "react";
import { apiUrl, changeSlowly, withJson } from "@/components/shared/api/request";
import { useView } from "@/components/shared/filter/use-view";
import { RATE_WORDS } from "@/components/shared/ledger/words";
import { Button } from "@/components/shared/ui/button";
import { TextField } from "@/components/shared/ui/fields";
import { ModalActions } from "@/components/shared/ui/modal";
import { useAction } from "@/components/shared/ui/use-action";
import type { PriceReply, Repriced } from "@/lib/contract/schemas/price";
import { EXTRAS } from "@/lib/core/ledger/usage";
import { type Bucket, isFee } from "@/lib/core/pricing/price";
import {
  draftOf,
  type InitialPrice,
  isComplete,
  priceBody,
  type RatesDraft,
  type TierDraft,
  withNewTier,
} from "./price-draft";
import { Repricing } from "./repricing";

export type SavedPrice = PriceReply & Repriced;

export interface PriceFormProps {
  initial: InitialPrice;
  /** The rate to put the cursor in. */
  lacking?: string | null;
  onSaved: (saved: SavedPrice) => void;
  onCancel: () => void;
}

export function PriceForm({ initial, lacking, onSaved, onCancel }: PriceFormProps) {
  const { project } = useView();
  const [draft, setDraft] = useState(() => draftOf(initial));
  const focused = initial.model ? (lacking ?? "input") : undefined;
  const method = initial.id ? "PUT" : "POST";
  const url = initial.id
    ? apiUrl(`prices/${encodeURIComponent(initial.id)}`, { project: project.name })
    : apiUrl("prices", { project: project.name, replace: "false" });
  const { submit, working, problem, progress, cancel } = useAction(async (_, watch) => {
    onSaved(await changeSlowly<SavedPrice>(url, withJson(method, priceBody(draft)), watch));
  });

  function changeRates(changed: Partial<RatesDraft>) {
    setDraft({ ...draft, rates: { ...draft.rates, ...changed } });
  }

  function changeTier(key: number, changed: Partial<TierDraft>) {
    setDraft({ ...draft, tiers: draft.tiers.map((tier) => (tier.key === key ? { ...tier, ...changed } : tier)) });
  }

  return (
    <form onSubmit={submit} className="flex max-h-[80dvh] flex-col">
      <div className="grid grid-cols-1 gap-4 overflow-y-auto p-4">
        <div>
          <p aria-hidden className="font-semibold">
            {initial.id ? "Edit the price" : "Set a price"}
          </p>
          <p className="text-faint text-xs">
            {initial.source === "catalogue"
              ? "These are the catalogue's rates. Your price will take their place."
              : "It comes before the catalogue's, and reprices the attempts it covers."}
          </p>
        </div>
        <div className="grid grid-cols-[1fr_2fr] gap-2">
          <TextField
            label="Provider"
            placeholder="any"
            value={draft.provider}
            onChange={(provider) => setDraft({ ...draft, provider })}
          />
          <TextField label="Model" required value={draft.model} onChange={(model) => setDraft({ ...draft, model })} />
        </div>
        <fieldset className="min-w-0">
          <legend className="mb-1.5 font-medium text-xs">US dollars per million tokens</legend>
          <RateFields rates={draft.rates} focused={focused} onChange={changeRates} />
          <p className="mt-1.5 text-faint text-xs">Tokens with no rate stay unpriced. Enter 0 where they are free.</p>
          <ExtraRateFields focused={focused} rates={draft.rates} onChange={changeRates} />
        </fieldset>
        {draft.tiers.map((tier) => (
          <fieldset key={tier.key} aria-label="Long-context tier" className="grid min-w-0 gap-2 border-t pt-3">
            <div className="flex items-end justify-between gap-2">
              <TextField
                label="For prompts above, in tokens"
                required
                inputMode="numeric"
                pattern="\d+"
                title="A whole number, such as 200000"
                value={tier.above_tokens}
                onChange={(text) => changeTier(tier.key, { above_tokens: text })}
              />
              <Button
                variant="quiet"
                onClick={() => setDraft({ ...draft, tiers: draft.tiers.filter((other) => other !== tier) })}
              >
                Remove the tier
              </Button>
            </div>
            <RateFields rates={tier} onChange={(changed) => changeTier(tier.key, changed)} />
            <ExtraRateFields rates={tier} onChange={(changed) => changeTier(tier.key, changed)} />
          </fieldset>
        ))}
        <div className="flex items-end justify-between gap-2">
          <TextField
            label="In force from (UTC; blank for always)"
            placeholder="YYYY-MM-DD"
            value={draft.effectiveFrom}
            onChange={(effectiveFrom) => setDraft({ ...draft, effectiveFrom })}
          />
          <Button variant="quiet" onClick={() => setDraft(withNewTier(draft))}>
            <Plus /> Add a tier
          </Button>
        </div>
      </div>
      <div className="border-t px-4 py-3">
        <Repricing
          url={isComplete(draft) && !working ? url : null}
          method={method}
          body={priceBody(draft)}
          shownProblem={problem}
        />
      </div>
      <ModalActions problem={problem} progress={progress} onCancel={working ? cancel : onCancel} disabled={working}>
        {working ? "Repricing…" : "Save the price"}
      </ModalActions>
    </form>
  );
}

export const RATE_FIELDS: { bucket: Bucket; label: string; required?: boolean }[] = [
  { bucket: "input", label: "Input", required: true },
  { bucket: "output", label: "Output", required: true },
  { bucket: "cache_read", label: "Cache read" },
  { bucket: "cache_write", label: "Cache write" },
  { bucket: "cache_write_1h", label: "1 h write" },
];

const DOLLARS = {
  inputMode: "decimal",
  pattern: "\\s*(\\d+\\.?\\d*|\\.\\d+)\\s*",
  title: "Dollars, such as 0.25",
} as const;

interface RateFieldsProps {
  rates: RatesDraft;
  /** The rate to put the cursor in. */
  focused?: string;
  onChange: (changed: Partial<RatesDraft>) => void;
}

function RateFields({ rates, focused, onChange }: RateFieldsProps) {
  return (
    <div className="grid grid-cols-3 gap-2 sm:grid-cols-5">
      {RATE_FIELDS.map(({ bucket, label, required }) => (
        <TextField
          key={bucket}
          label={label}
          value={rates[bucket]}
          required={required}
          autoFocus={bucket === focused}
          {...DOLLARS}
          placeholder={required ? undefined : "no rate"}
          onChange={(text) => onChange({ [bucket]: text })}
        />
      ))}
    </div>
  );
}

/** The rates that few models have. They are folded away unless one is wanted, or is for audio, images or video. */
function ExtraRateFields({ rates, focused, onChange }: RateFieldsProps) {
  const [open, setOpen] = useState(() =>
    EXTRAS.some((extra) => extra === focused || (!isFee(extra) && rates[extra] !== "")),
  );
  return (
    <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)} className="mt-2">
      <summary className="cursor-pointer text-soft text-xs">Audio, images, video and searches</summary>
      <div className="mt-2 grid grid-cols-2 gap-2 sm:grid-cols-3">
        {open &&
          EXTRAS.map((extra) => (
            <TextField
              key={extra}
              label={isFee(extra) ? `${RATE_WORDS[extra]}, per 1,000` : RATE_WORDS[extra]}
              value={rates[extra]}
              autoFocus={extra === focused}
              {...DOLLARS}
              onChange={(text) => onChange({ [extra]: text })}
            />
          ))}
      </div>
    </details>
  );
}
