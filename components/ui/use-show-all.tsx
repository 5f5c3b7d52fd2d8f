import { parseAsBoolean, useQueryState } from "nuqs";
import { formatCount } from "@/components/format/numbers";
import { Button } from "./button";

/** How many of a long list's rows to show, and the button that changes it. `name` keeps the choice in the URL. */
export function useShowAll(name: string, total: number, most: number) {
  const [all, setAll] = useQueryState(`${name}.all`, parseAsBoolean.withDefault(false));
  const button = total > most && (
    <div className="border-t px-2 py-1">
      <Button variant="quiet" aria-expanded={all} onClick={() => setAll(!all)}>
        {all ? `Show the first ${most}` : `Show all ${formatCount(total)}`}
      </Button>
    </div>
  );
  return { count: all ? total : most, button };
}
