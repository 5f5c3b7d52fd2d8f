import { useApi } from "@/components/api/use-api";
import { Button } from "@/components/ui/button";
import { levelled } from "@/lib/pricing/price";
import type { PriceReply } from "@/lib/wire/price";
import type { Rows } from "@/lib/wire/totals";
import { PriceDialog } from "./price-dialog";
import type { SavedPrice } from "./price-form";

interface Props {
  provider: string | null;
  model: string;
  onSaved?: (saved: SavedPrice) => void;
}

/** Starts from the project's own price where the leg has one, so that adding a rate does not lose the others. */
export function PriceButton({ provider, model, onSaved }: Props) {
  const { data, isLoading } = useApi<Rows<PriceReply>>("prices", {});
  const latestFirst = (data?.rows ?? [])
    .filter((price) => levelled(price.model) === levelled(model))
    .toSorted((a, b) => (b.effective_from ?? "").localeCompare(a.effective_from ?? ""));
  const own = latestFirst.find(
    (price) => price.provider && provider && levelled(price.provider) === levelled(provider),
  );
  const price = own ?? latestFirst.find((general) => general.provider === null);
  return (
    <PriceDialog
      {...(price ? { price } : { provider, model })}
      onSaved={onSaved}
      trigger={
        <Button disabled={isLoading} className="relative text-ink">
          Set a price
        </Button>
      }
    />
  );
}
