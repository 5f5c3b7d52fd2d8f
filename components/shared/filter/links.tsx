import type { ReactNode } from "react";
import { searchParamsOf } from "@/components/shared/api/request";
import { LegName } from "@/components/shared/ledger/values";
import { Link, RowLink } from "@/components/shared/ui/link";
import { formatCount } from "@/lib/base/numbers";
import type { FilterInput } from "@/lib/contract/filter";
import type { Leg } from "@/lib/core/ledger/words";
import { type Period, periodChoice } from "./range";
import { useView } from "./use-view";
import { onLeg, readView } from "./view";

interface ListLinkProps {
  filters: FilterInput | null;
  /** The part of the range that the figure covers, if not all. */
  period?: Period | undefined;
  children: ReactNode;
}

/** Links a figure to the list of the dispatches that it counts. It stays clickable inside a linked row. */
export function ListLink({ filters, period, children }: ListLinkProps) {
  return (
    <Link href={useView().dispatchesHref(filters, period && periodChoice(period))} className="link relative">
      {children}
    </Link>
  );
}

export function SimulatorLink() {
  return (
    <Link href={useView().href("/simulator")} className="link text-accent">
      Try another policy
    </Link>
  );
}

/** A count that links to its dispatches. Zero is greyed and has no link. */
export function CountLink({ count, filters }: { count: number; filters: FilterInput | null }) {
  if (count === 0) return <span className="text-faint">0</span>;
  return <ListLink filters={filters}>{formatCount(count)}</ListLink>;
}

/** A row's heading: a leg, which leads to its dispatches. */
export function LegLink({ leg, filters }: { leg: Leg; filters?: FilterInput }) {
  return (
    <RowLink href={useView().dispatchesHref({ ...onLeg(leg), ...filters })}>
      <LegName leg={leg} />
    </RowLink>
  );
}

/** Makes a link, by default to the dispatch list, under a figure's own filter and range, in place of the view's. */
export function useEvidenceHref(): (filter: FilterInput, path?: string) => string {
  const { href } = useView();
  return (filter, path = "/dispatches") => {
    const { from, to, filters } = readView(searchParamsOf(filter));
    return href(path, { range: null, from, to, filters });
  };
}
