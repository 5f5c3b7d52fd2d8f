import type { ReactElement } from "react";
import { useSWRConfig } from "swr";
import { Modal } from "@/components/ui/modal";
import { ModalTrigger } from "@/components/ui/modal-trigger";
import type { InitialPrice } from "./price-draft";
import { PriceForm, type SavedPrice } from "./price-form";

interface Props extends InitialPrice {
  /** The button that opens it. */
  trigger: ReactElement;
  onSaved?: (saved: SavedPrice) => void;
}

/** Sets a price. Any figure may depend on it, so saving reads everything on the screen again. */
export function PriceDialog({ trigger, onSaved, ...initial }: Props) {
  const { mutate } = useSWRConfig();

  function finish(saved: SavedPrice, close: () => void) {
    close();
    mutate(() => true);
    onSaved?.(saved);
  }

  return (
    <ModalTrigger trigger={trigger}>
      {(close) => (
        <Modal title="Set a price" onClose={close}>
          <PriceForm initial={initial} onSaved={(saved) => finish(saved, close)} onCancel={close} />
        </Modal>
      )}
    </ModalTrigger>
  );
}
