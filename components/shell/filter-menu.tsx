import { Command } from "cmdk";
import { ListFilter } from "lucide-react";
import { useState } from "react";
import { Button } from "@/components/ui/button";
import { CommandBox } from "@/components/ui/command-box";
import { Flyout } from "@/components/ui/flyout";
import { FACETS } from "@/components/view/facets";
import { TAG_PREFIX } from "@/lib/wire/filter";
import { FilterValues } from "./filter-values";
import { useShortcut } from "./shortcuts";

export function FilterMenu() {
  const [open, setOpen] = useState(false);
  const [facet, setFacet] = useState<string | null>(null);
  const [search, setSearch] = useState("");
  const tag = search.trim();
  useShortcut("filter", () => reset(true));

  function reset(nowOpen: boolean) {
    setOpen(nowOpen);
    setFacet(null);
    setSearch("");
  }

  const trigger = (
    <Button variant="quiet">
      <ListFilter /> Filter
    </Button>
  );
  return (
    <Flyout label="Add a filter" trigger={trigger} open={open} onOpenChange={reset}>
      {facet === null ? (
        <CommandBox placeholder="Filter by a field or a tag's name" value={search} onValueChange={setSearch}>
          {Object.entries(FACETS).map(([key, { label }]) => (
            <Command.Item key={key} onSelect={() => setFacet(key)} className="menu-item">
              {label}
            </Command.Item>
          ))}
          {tag && (
            <Command.Item forceMount value="#" onSelect={() => setFacet(TAG_PREFIX + tag)} className="menu-item">
              <span className="truncate">The tag “{tag}”</span>
            </Command.Item>
          )}
        </CommandBox>
      ) : (
        <FilterValues facet={facet} onDone={() => reset(false)} />
      )}
    </Flyout>
  );
}
