import { sessionPath } from "@/components/shell/screens";
import { RowLink } from "@/components/ui/row-link";
import { useView } from "@/components/view/use-view";

export function SessionLink({ id }: { id: string }) {
  return (
    <RowLink href={useView().href(sessionPath(id))} title={id}>
      <span className="block truncate">{id}</span>
    </RowLink>
  );
}
