import { Dialog, Slot } from "radix-ui";
import { type ReactElement, type ReactNode, useRef, useState } from "react";
import type { Watch } from "@/components/shared/api/request";
import { Button } from "./button";
import { useAction } from "./use-action";

interface ModalProps {
  title: string;
  onClose: () => void;
  /** Ignores a click outside it, for what cannot be shown again. */
  sticky?: boolean;
  children: ReactNode;
}

export function Modal({ title, onClose, sticky, children }: ModalProps) {
  // Radix hands the focus back only to a trigger of its own, and a shortcut has none.
  const [opener] = useState(() => document.activeElement);
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-50 bg-canvas/70" />
        <Dialog.Content
          aria-describedby={undefined}
          onInteractOutside={(event) => sticky && event.preventDefault()}
          onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
          className="floating fixed inset-x-3 top-[10dvh] mx-auto max-w-lg overflow-hidden outline-none"
        >
          <Dialog.Title className="sr-only">{title}</Dialog.Title>
          {children}
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

interface ModalFormProps {
  title: string;
  detail?: string;
  /** The button's label, and what it reads while the action runs. */
  action: string;
  pendingText: string;
  /** Whether the action cannot be undone. */
  danger?: boolean;
  disabled?: boolean;
  /** What it throws is shown in the dialog. */
  onSubmit: (watch: Watch) => Promise<unknown>;
  onClose: () => void;
  children?: ReactNode;
}

/** A dialog that asks before it acts. */
export function ModalForm({
  title,
  detail,
  action,
  pendingText,
  danger,
  disabled,
  onSubmit,
  onClose,
  children,
}: ModalFormProps) {
  const { submit, working, problem, progress, cancel } = useAction((_, watch) => onSubmit(watch));
  // Closing during the action would hide how it ended.
  const close = () => working || onClose();
  return (
    <Modal title={title} onClose={close}>
      <form onSubmit={submit} className="flex max-h-[80dvh] flex-col">
        <ModalBody title={title} detail={detail}>
          {children}
        </ModalBody>
        <ModalActions
          problem={problem}
          progress={progress}
          onCancel={working ? cancel : onClose}
          danger={danger}
          disabled={disabled || working}
        >
          {working ? pendingText : action}
        </ModalActions>
      </form>
    </Modal>
  );
}

export function ModalBody({ title, detail, children }: Pick<ModalFormProps, "title" | "detail" | "children">) {
  return (
    <div className="grid grid-cols-1 gap-4 overflow-y-auto p-4">
      <div className="wrap-anywhere">
        <p aria-hidden className="font-semibold">
          {title}
        </p>
        {detail && <p className="mt-1 text-soft">{detail}</p>}
      </div>
      {children}
    </div>
  );
}

interface ActionsProps extends Pick<ModalFormProps, "danger" | "disabled" | "children"> {
  problem: string | null;
  progress: string | null;
  onCancel: () => void;
}

/** The foot of a dialog's form. Its children label the button that submits. */
export function ModalActions({ problem, progress, onCancel, danger, disabled, children }: ActionsProps) {
  return (
    <div className="flex items-center justify-end gap-2 border-t px-4 py-3">
      <div className="wrap-anywhere mr-auto text-xs">
        <p role="alert" className="text-failed-ink">
          {problem}
        </p>
        {progress && (
          <p role="status" className="text-soft tabular-nums">
            {progress}…
          </p>
        )}
      </div>
      <Button onClick={onCancel}>Cancel</Button>
      <Button type="submit" variant={danger ? "danger" : "primary"} disabled={disabled}>
        {children}
      </Button>
    </div>
  );
}

interface ModalTriggerProps {
  /** The button that opens it. */
  trigger: ReactElement;
  children: (close: () => void) => ReactNode;
}

/** A button and its dialog, which starts afresh each time. */
export function ModalTrigger({ trigger, children }: ModalTriggerProps) {
  const [open, setOpen] = useState(false);
  const triggerRef = useRef<HTMLElement>(null);

  function close() {
    setOpen(false);
    // The dialog holds on to the focus until it has gone.
    setTimeout(() => triggerRef.current?.focus());
  }

  return (
    <>
      <Slot.Root ref={triggerRef} aria-haspopup="dialog" onClick={() => setOpen(true)}>
        {trigger}
      </Slot.Root>
      {open && children(close)}
    </>
  );
}

interface ConfirmButtonProps extends Omit<ModalFormProps, "onSubmit" | "onClose"> {
  trigger: ReactElement;
  onConfirm: (close: () => void, watch: Watch) => Promise<unknown>;
}

/** A button that asks for confirmation in a dialog before it acts. */
export function ConfirmButton({ trigger, onConfirm, ...form }: ConfirmButtonProps) {
  return (
    <ModalTrigger trigger={trigger}>
      {(close) => <ModalForm {...form} onSubmit={(watch) => onConfirm(close, watch)} onClose={close} />}
    </ModalTrigger>
  );
}
