import { BellPlus } from "lucide-react";
import type { ReactElement } from "react";
import { Only } from "@/components/shared/api/viewer";
import { useView } from "@/components/shared/filter/use-view";
import { without } from "@/components/shared/filter/view";
import { Button } from "@/components/shared/ui/button";
import { ModalTrigger } from "@/components/shared/ui/modal";
import type { When } from "@/lib/contract/alerts";
import type { FilterInput } from "@/lib/contract/filter";
import { AlertEditor } from "./editor";

interface AlertButtonProps {
  when: When;
  /** Left out, the screen's own. */
  filter?: FilterInput;
  trigger?: ReactElement;
}

const ALERT_ME = (
  <Button variant="quiet" className="-mr-2">
    <BellPlus /> Alert me
  </Button>
);

/** Opens the editor on a new rule. */
export function AlertButton({ when, filter, trigger = ALERT_ME }: AlertButtonProps) {
  const shown = without(useView().view.filters, "finding");
  return (
    <Only to="admin">
      <ModalTrigger trigger={trigger}>
        {(close) => <AlertEditor start={{ when, filter: filter ?? shown }} onClose={close} />}
      </ModalTrigger>
    </Only>
  );
}
