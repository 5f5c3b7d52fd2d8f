import { LegName } from "@/components/ledger/leg-name";
import { RowLink } from "@/components/ui/row-link";
import type { Leg } from "@/lib/ledger/words";
import { onLeg } from "./leg-filter";
import { useView } from "./use-view";
import type { Filters } from "./view";

/** A row's heading: a leg, which leads to its dispatches. */
export function LegLink({ leg, filters }: { leg: Leg; filters?: Filters }) {
  return (
    <RowLink href={useView().dispatchesHref({ ...onLeg(leg), ...filters })}>
      <LegName leg={leg} />
    </RowLink>
  );
}
