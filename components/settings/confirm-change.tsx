import { Slot } from "radix-ui";
import { type ReactElement, useRef, useState } from "react";
import { useSWRConfig } from "swr";
import { apiUrl, requestJson } from "@/components/api/request";
import { Button } from "@/components/ui/button";
import { Modal } from "@/components/ui/modal";
import { useView } from "@/components/view/use-view";
import type { Repriced } from "@/lib/wire/price";

interface Props {
  trigger: ReactElement;
  question: string;
  detail: string;
  action: string;
  method: "POST" | "DELETE";
  path: string;
  onDone: (result: Repriced) => void;
}

/** Asks before a request that reprices what is stored, and then reads everything on the screen again. */
export function ConfirmChange({ trigger, question, detail, action, method, path, onDone }: Props) {
  const { project } = useView();
  const { mutate } = useSWRConfig();
  const triggerRef = useRef<HTMLElement>(null);
  const [step, setStep] = useState<"closed" | "asking" | "working">("closed");
  const [problem, setProblem] = useState<string | null>(null);

  function close() {
    setStep("closed");
    setProblem(null);
    // The dialog holds on to the focus until it has gone.
    setTimeout(() => triggerRef.current?.focus());
  }

  async function confirm() {
    setStep("working");
    try {
      const result = await requestJson<Repriced>(apiUrl(path, { project: project.name }), { method });
      close();
      mutate(() => true);
      onDone(result);
    } catch (error) {
      setProblem(error instanceof Error ? error.message : String(error));
      setStep("asking");
    }
  }

  return (
    <>
      <Slot.Root ref={triggerRef} aria-haspopup="dialog" onClick={() => setStep("asking")}>
        {trigger}
      </Slot.Root>
      {step !== "closed" && (
        <Modal title={question} onClose={close}>
          <div className="p-4">
            <p aria-hidden className="wrap-anywhere font-semibold">
              {question}
            </p>
            <p className="mt-1 text-soft">{detail}</p>
          </div>
          <div className="flex items-center justify-end gap-2 border-t px-4 py-3">
            <p role="alert" className="wrap-anywhere mr-auto text-failed-ink text-xs">
              {problem}
            </p>
            <Button onClick={close}>Cancel</Button>
            <Button variant="primary" disabled={step === "working"} onClick={confirm}>
              {step === "working" ? "Repricing…" : action}
            </Button>
          </div>
        </Modal>
      )}
    </>
  );
}
