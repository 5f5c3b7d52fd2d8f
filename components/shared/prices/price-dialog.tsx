import { type ReactElement, useState } from "react";
import { useSWRConfig } from "swr";
import { Only } from "@/components/shared/api/viewer";
import { useApi } from "@/components/shared/filter/use-api";
import { DECLARATION_WORDS } from "@/components/shared/ledger/words";
import { Button } from "@/components/shared/ui/button";
import { TextField } from "@/components/shared/ui/fields";
import { Loaded } from "@/components/shared/ui/loaded";
import { Modal, ModalTrigger } from "@/components/shared/ui/modal";
import { plural } from "@/lib/base/numbers";
import type { DeclarationReply, PriceInForce, PriceReply, Repriced } from "@/lib/contract/schemas/price";
import { DECLARABLE_CAUSES } from "@/lib/core/ledger/gap";
import type { Leg } from "@/lib/core/ledger/words";
import { PriceForm, type PriceFormProps, type SavedPrice } from "./price-form";
import { ConfirmChange } from "./repricing";

interface PriceDialogProps {
  /** The button that opens it. */
  trigger: ReactElement;
  /** The price to edit. */
  price?: PriceReply;
  /** The leg whose rates in force to start from. With neither, it adds a price from nothing. */
  leg?: { provider: string | null; model: string };
  /** The missing rate, whose field gets the focus. */
  lacking?: string | null;
  onSaved?: (saved: SavedPrice) => void;
}

/** Adds or edits a price. Any figure may depend on it, so saving reads everything on the screen again. */
export function PriceDialog({ trigger, price, leg, lacking, onSaved }: PriceDialogProps) {
  const { mutate } = useSWRConfig();

  function handlers(close: () => void) {
    function finish(saved: SavedPrice) {
      close();
      mutate(() => true);
      onSaved?.(saved);
    }
    return { onSaved: finish, onCancel: close };
  }

  return (
    <Only to="admin">
      <ModalTrigger trigger={trigger}>
        {(close) => (
          <Modal title={price ? "Edit the price" : "Set a price"} onClose={close}>
            {leg ? (
              <FromRatesInForce leg={leg} lacking={lacking} {...handlers(close)} />
            ) : (
              <PriceForm initial={price ?? {}} {...handlers(close)} />
            )}
          </Modal>
        )}
      </ModalTrigger>
    </Only>
  );
}

function FromRatesInForce({
  leg,
  ...handlers
}: Required<Pick<PriceDialogProps, "leg">> & Omit<PriceFormProps, "initial">) {
  const params = { model: leg.model, ...(leg.provider !== null && { provider: leg.provider }) };
  const request = useApi<PriceInForce>("prices/in-force", params, { keepPreviousData: false });
  return (
    <Loaded request={request} what="the rates in force" height="min-h-80">
      {(initial) => <PriceForm key={JSON.stringify(initial)} initial={initial} {...handlers} />}
    </Loaded>
  );
}

interface DeclareButtonProps extends Pick<DeclarationReply, "provider" | "cause" | "subject"> {
  onSaved: (result: Repriced) => void;
}

/** Lets the owner declare how a usage field, a service tier or a source is billed. */
function DeclareButton({ provider, cause, subject, onSaved }: DeclareButtonProps) {
  const [factor, setFactor] = useState("");
  const { action, claim } = DECLARATION_WORDS[cause];
  const isTier = cause === "unknown_tier";

  const body = { provider, cause, subject, factor: isTier ? factor.trim() : null };

  return (
    <ConfirmChange
      trigger={<Button className="relative text-ink">{action}</Button>}
      question={`Declare that “${subject}” ${claim}?`}
      detail={`This holds for every model at ${provider ?? "any provider"}, in past and future attempts. You can undo it in Settings.`}
      action="Declare"
      method="POST"
      path="declarations"
      body={body}
      incomplete={body.factor === ""}
      onDone={onSaved}
    >
      {isTier && (
        <TextField
          label="Times the standard price"
          required
          inputMode="decimal"
          placeholder="0.5 for half price"
          value={factor}
          onChange={setFactor}
        />
      )}
    </ConfirmChange>
  );
}

interface GapButtonProps {
  leg: Leg;
  cause: string;
  subject: string | null;
  onSaved?: (notice: string) => void;
}

/** Offers the price or the declaration that would close a gap, if there is one. */
export function GapButton({ leg: { provider, model: asked }, cause, subject, onSaved }: GapButtonProps) {
  const report = (done: string, repriced: number) => onSaved?.(`${done}: ${plural(repriced, "attempt")} repriced.`);
  const declarable = DECLARABLE_CAUSES.find((each) => each === cause);
  if (declarable && subject !== null) {
    const gap = { provider, cause: declarable, subject };
    return <DeclareButton {...gap} onSaved={({ repriced }) => report("Declared", repriced)} />;
  }
  const model = cause === "no_price" ? (subject ?? asked) : asked;
  if ((cause !== "no_price" && cause !== "no_rate") || model === null) return null;
  return (
    <PriceDialog
      leg={{ provider, model }}
      lacking={cause === "no_rate" ? subject : null}
      onSaved={(saved) => report(`Priced ${saved.model}`, saved.repriced)}
      trigger={<Button className="relative text-ink">Set a price</Button>}
    />
  );
}
