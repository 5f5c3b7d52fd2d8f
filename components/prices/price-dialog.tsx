import { Slot } from "radix-ui";
import { type ReactElement, useRef, useState } from "react";
import { useSWRConfig } from "swr";
import { Modal } from "@/components/ui/modal";
import type { InitialPrice } from "./price-draft";
import { PriceForm, type SavedPrice } from "./price-form";

interface Props extends InitialPrice {
  /** The button that opens it. */
  trigger: ReactElement;
  onSaved?: (saved: SavedPrice) => void;
}

/** Sets a price. Any figure may depend on it, so saving reads everything on the screen again. */
export function PriceDialog({ trigger, onSaved, ...initial }: Props) {
  const [open, setOpen] = useState(false);
  const triggerRef = useRef<HTMLElement>(null);
  const { mutate } = useSWRConfig();

  function close() {
    setOpen(false);
    // The dialog holds on to the focus until it has gone.
    setTimeout(() => triggerRef.current?.focus());
  }

  function finish(saved: SavedPrice) {
    close();
    mutate(() => true);
    onSaved?.(saved);
  }

  return (
    <>
      <Slot.Root ref={triggerRef} aria-haspopup="dialog" onClick={() => setOpen(true)}>
        {trigger}
      </Slot.Root>
      {open && (
        <Modal title="Set a price" onClose={close}>
          <PriceForm initial={initial} onSaved={finish} onCancel={close} />
        </Modal>
      )}
    </>
  );
}
