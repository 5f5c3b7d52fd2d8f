import { Command } from "cmdk";
import { Check, ListFilter, X } from "lucide-react";
import { Switch } from "radix-ui";
import { useId, useState } from "react";
import { FACET_KEYS, facetOf, useFacetValues, valueLabel, valuesLabel } from "@/components/shared/filter/facets";
import { useApi } from "@/components/shared/filter/use-api";
import { useView } from "@/components/shared/filter/use-view";
import { toggled, without } from "@/components/shared/filter/view";
import { Button } from "@/components/shared/ui/button";
import { CommandBox, Flyout } from "@/components/shared/ui/menu";
import { useShortcut } from "@/components/shared/ui/shortcuts";
import { formatCount } from "@/lib/base/numbers";
import { TAG_PREFIX } from "@/lib/contract/filter";
import type { Rows } from "@/lib/contract/totals";
import { RangePicker } from "./range-picker";
import { TopBar } from "./top-bar";

export function FilterBar({ title, live }: { title: string; live: boolean }) {
  return (
    <TopBar>
      <h1 className="mr-3 font-semibold max-lg:sr-only">{title}</h1>
      <RangePicker />
      <FilterChips />
      {live && <LiveSwitch />}
    </TopBar>
  );
}

export function FilterChips() {
  return (
    <>
      {Object.entries(useView().view.filters).map(([key, values]) => (
        <FilterChip key={key} facet={key} values={values} />
      ))}
      <FilterMenu />
    </>
  );
}

function FilterChip({ facet, values }: { facet: string; values: string[] }) {
  const { view, change } = useView();
  const [open, setOpen] = useState(false);
  const { label } = facetOf(facet);
  const trigger = (
    <button type="button" className="h-full max-w-72 truncate rounded-l-md pr-1 pl-2">
      <span className="text-soft">{label}</span> <span className="font-medium">{valuesLabel(facet, values)}</span>
    </button>
  );
  return (
    <div className="flex h-7 items-center rounded-md bg-accent-wash text-xs">
      <Flyout label={label} trigger={trigger} open={open} onOpenChange={setOpen}>
        <FilterValues facet={facet} onDone={() => setOpen(false)} />
      </Flyout>
      <button
        type="button"
        aria-label={`Remove the filter on ${label}`}
        onClick={() => change({ filters: without(view.filters, facet) })}
        className="grid h-full w-6 place-items-center rounded-r-md text-faint hover:text-ink"
      >
        <X className="size-3" />
      </button>
    </div>
  );
}

function FilterMenu() {
  const [open, setOpen] = useState(false);
  const [facet, setFacet] = useState<string | null>(null);

  const { filter } = useView();
  const tags = useApi<Rows<{ key: string }>>("tags", open ? filter : null).data?.rows ?? [];
  const facets = [...FACET_KEYS, ...tags.map(({ key }) => TAG_PREFIX + key)];
  useShortcut("filter", () => reset(true));

  function reset(nowOpen: boolean) {
    setOpen(nowOpen);
    setFacet(null);
  }

  const trigger = (
    <Button variant="quiet">
      <ListFilter /> Filter
    </Button>
  );
  return (
    <Flyout label="Add a filter" trigger={trigger} open={open} onOpenChange={reset}>
      {facet === null ? (
        <CommandBox placeholder="Filter by…">
          {facets.map((key) => (
            <Command.Item key={key} onSelect={() => setFacet(key)} className="menu-item">
              <span className="truncate">{facetOf(key).label}</span>
            </Command.Item>
          ))}
          <Command.Empty className="p-2 text-faint">No such field or tag in this range.</Command.Empty>
        </CommandBox>
      ) : (
        <FilterValues facet={facet} onDone={() => reset(false)} />
      )}
    </Flyout>
  );
}

function FilterValues({ facet, onDone }: { facet: string; onDone: () => void }) {
  const { view, change } = useView();
  const { choices, request } = useFacetValues(facet);
  const [search, setSearch] = useState("");
  const typed = search.trim();
  const offerTyped =
    typed !== "" && facetOf(facet).values !== "closed" && !choices.some(({ value }) => value === typed);

  const idle = facetOf(facet).values === "closed" ? "Nothing in this range." : "Type a value.";

  function toggle(value: string) {
    onDone();
    change({ filters: toggled(view.filters, facet, value) });
  }

  return (
    <>
      <CommandBox placeholder={facetOf(facet).label} value={search} onValueChange={setSearch}>
        {choices.map(({ value, dispatches, chosen }) => (
          <Command.Item
            key={value}
            value={`${valueLabel(facet, value)} ${value}`}
            onSelect={() => toggle(value)}
            className="menu-item"
          >
            <span className="w-3.5 shrink-0">{chosen && <Check aria-label="chosen" className="size-3.5" />}</span>
            <span className="truncate">{valueLabel(facet, value)}</span>
            {dispatches !== null && (
              <span className="ml-auto text-faint text-xs tabular-nums">{formatCount(dispatches)}</span>
            )}
          </Command.Item>
        ))}
        {offerTyped && (
          <Command.Item forceMount value="#" onSelect={() => toggle(typed)} className="menu-item">
            <span className="truncate">Use “{typed}”</span>
          </Command.Item>
        )}
      </CommandBox>
      {choices.length === 0 && !offerTyped && (
        <p role="status" className="px-3 pb-3 text-faint">
          {request.error?.message ?? (request.isLoading ? "Counting…" : idle)}
        </p>
      )}
    </>
  );
}

function LiveSwitch() {
  const { view, change } = useView();
  const id = useId();
  return (
    <div className="ml-auto flex items-center gap-2 font-medium text-soft text-xs">
      <label htmlFor={id}>Live</label>
      <Switch.Root
        id={id}
        checked={view.live}
        onCheckedChange={(live) => change({ live })}
        className="h-4 w-7 rounded-full bg-cancelled p-0.5 data-[state=checked]:bg-accent"
      >
        <Switch.Thumb className="block size-3 rounded-full bg-surface transition-transform data-[state=checked]:translate-x-3" />
      </Switch.Root>
    </div>
  );
}
