import { Pencil, Plus, Trash2, Upload } from "lucide-react";
import { type ChangeEvent, useRef, useState } from "react";
import { apiUrl, requestJson } from "@/components/shared/api/request";
import { Only, useMay } from "@/components/shared/api/viewer";
import { useApi } from "@/components/shared/filter/use-api";
import { useView } from "@/components/shared/filter/use-view";
import { formatUtc } from "@/components/shared/format/times";
import { LegName, Unknown } from "@/components/shared/ledger/values";
import { DECLARATION_WORDS, RATE_WORDS } from "@/components/shared/ledger/words";
import { PriceDialog } from "@/components/shared/prices/price-dialog";
import { RATE_FIELDS } from "@/components/shared/prices/price-form";
import { ConfirmChange } from "@/components/shared/prices/repricing";
import { type Column, DataTable, FIGURE_COLUMN, NAME_COLUMN, TEXT_COLUMN } from "@/components/shared/tables/data-table";
import { Button, IconButton } from "@/components/shared/ui/button";
import { EmptyState, Loaded } from "@/components/shared/ui/loaded";
import { Panel } from "@/components/shared/ui/panel";
import { useAction } from "@/components/shared/ui/use-action";
import { formatCount, formatExactUsd, plural } from "@/lib/base/numbers";
import type { CatalogueReply, DeclarationReply, PriceReply, Repriced } from "@/lib/contract/schemas/price";
import type { Rows } from "@/lib/contract/totals";
import { legName } from "@/lib/core/ledger/leg";
import { EXTRAS } from "@/lib/core/ledger/usage";
import { type AllRates, isFee, type Tier } from "@/lib/core/pricing/price";

export function PricesPanel() {
  const request = useApi<Rows<PriceReply>>("prices", {}, { keepPreviousData: false });
  const [notice, setNotice] = useState("");
  const noticeRef = useRef<HTMLParagraphElement>(null);

  function report(done: string, { repriced }: Repriced) {
    setNotice(`${done} ${repriced === 0 ? "No cost changed." : `The cost of ${plural(repriced, "attempt")} changed.`}`);
  }

  function reportDeleted(result: Repriced, done = "Deleted the price.") {
    report(done, result);
    // The button that had the focus goes with its row.
    setTimeout(() => noticeRef.current?.focus());
  }

  const add = (
    <Button variant="primary">
      <Plus /> Add a price
    </Button>
  );
  const controls = (
    <span className="flex gap-2 text-ink">
      <ConfirmChange
        trigger={<Button>Reprice all</Button>}
        question="Reprice every attempt?"
        detail="Stored attempts keep the rates that priced them. This applies the project's prices and the current catalogue to all of them, so past totals may change."
        action="Reprice"
        method="POST"
        path="prices/reprice"
        onDone={(result) => report("Repriced the project.", result)}
      />
      <PriceDialog trigger={add} onSaved={(saved) => report("Saved the price.", saved)} />
    </span>
  );

  return (
    <Panel title="Prices" aside={controls}>
      <Loaded request={request} what="the prices" height="min-h-32 grid">
        {({ rows }) =>
          rows.length === 0 ? (
            <EmptyState
              title="No prices of its own"
              detail="The catalogue prices this project. Add a price for a model that it lacks, or for a rate that you have negotiated."
              className="min-h-32 pt-0"
            />
          ) : (
            <PriceTable prices={rows} onSaved={report} onDeleted={reportDeleted} />
          )
        }
      </Loaded>
      <DeclarationList onDeleted={(result) => reportDeleted(result, "Undid the declaration.")} />
      <CatalogueLine onChanged={setNotice} />
      <div className="flex flex-wrap justify-between gap-x-4 gap-y-1 border-t px-4 py-2.5 text-xs">
        <p className="text-faint">In US dollars per million tokens. A project's prices come before the catalogue's.</p>
        <p ref={noticeRef} role="status" tabIndex={-1} className="font-medium outline-none">
          {notice}
        </p>
      </div>
    </Panel>
  );
}

interface Handlers {
  onSaved: (done: string, result: Repriced) => void;
  onDeleted: (result: Repriced) => void;
}

/** A price has a row, and one more for each of its tiers. */
interface Row {
  price: PriceReply;
  rates: AllRates;
  tier?: Tier;
}

const COLUMNS: Column<Row>[] = [
  {
    id: "model",
    header: "Model",
    style: NAME_COLUMN,
    cell: ({ price, rates, tier }) => (
      <span className={tier ? "block truncate py-1.5 pl-4 text-faint" : "block py-1.5"}>
        {tier ? `above ${formatCount(tier.above_tokens)} tokens` : <LegName leg={price} />}
        <span className="block whitespace-normal text-faint text-xs">{extrasInWords(rates)}</span>
      </span>
    ),
  },
  ...RATE_FIELDS.map(({ bucket, label }): Column<Row> => {
    const cell = ({ rates: { [bucket]: rate } }: Row) =>
      rate === null ? <Unknown>no rate</Unknown> : formatExactUsd(rate);
    return { id: bucket, header: label, cell };
  }),
  { id: "from", header: "In force from", style: TEXT_COLUMN, cell: ({ price, tier }) => !tier && inForceFrom(price) },
];

function PriceTable({ prices, ...handlers }: Handlers & { prices: PriceReply[] }) {
  const rows = prices.flatMap((price): Row[] => [
    { price, rates: price },
    ...price.tiers.map((tier) => ({ price, rates: tier, tier })),
  ]);
  const actions: Column<Row> = {
    id: "actions",
    header: "Change",
    // Stays in reach on a phone, where the rates scroll.
    style: `${FIGURE_COLUMN} right-0 max-md:sticky max-md:bg-surface max-md:shadow-[inset_1px_0_var(--color-line)]`,
    cell: ({ price, tier }) => !tier && <PriceActions price={price} {...handlers} />,
  };
  const rowId = ({ price, tier }: Row) => `${price.id} ${tier?.above_tokens}`;
  return (
    <DataTable
      name="prices"
      label="Price list"
      columns={useMay("admin") ? [...COLUMNS, actions] : COLUMNS}
      rows={rows}
      rowId={rowId}
    />
  );
}

function PriceActions({ price, onSaved, onDeleted }: Handlers & { price: PriceReply }) {
  const name = legName(price);
  return (
    <span className="-mr-1.5 flex justify-end">
      <PriceDialog
        price={price}
        onSaved={(saved) => onSaved("Saved the price.", saved)}
        trigger={<IconButton icon={Pencil} label={`Edit the price of ${name}`} />}
      />
      <ConfirmChange
        question={`Delete the price of ${name}?`}
        detail="Its attempts take the next price in line, or the catalogue's. With neither, they become unpriced."
        action="Delete"
        method="DELETE"
        path={`prices/${encodeURIComponent(price.id)}`}
        onDone={onDeleted}
        trigger={<IconButton icon={Trash2} label={`Delete the price of ${name}`} />}
      />
    </span>
  );
}

function extrasInWords(rates: AllRates): string {
  return EXTRAS.flatMap((extra) => {
    const rate = rates[extra];
    return rate ? `${RATE_WORDS[extra]} ${formatExactUsd(rate)}${isFee(extra) ? " per 1,000" : ""}` : [];
  }).join(" · ");
}

/** In UTC, as it is entered: a local time would move a price sheet's date to the day before. */
function inForceFrom({ effective_from: from }: PriceReply) {
  if (from === null) return <span className="text-faint">always</span>;
  return (
    <time dateTime={from} className="normal-nums">
      {formatUtc(from).replace(/( 00:00:00)?\.000/, "")}
    </time>
  );
}

/** What the owner has declared on the Spend screen. With nothing declared, it shows nothing. */
function DeclarationList({ onDeleted }: { onDeleted: (result: Repriced) => void }) {
  const rows = useApi<Rows<DeclarationReply>>("declarations", {}, { keepPreviousData: false }).data?.rows ?? [];
  if (rows.length === 0) return null;
  return (
    <ul aria-label="Declarations" className="border-t px-4 py-1.5">
      {rows.map(({ id, provider, cause, subject, factor }) => (
        <li key={id} className="-mr-1.5 flex items-center justify-between gap-2">
          <span className="wrap-anywhere text-soft">
            At {provider ?? "any provider"}, <code className="text-ink text-xs">{subject}</code>{" "}
            {factor === null ? DECLARATION_WORDS[cause].claim : `costs ${factor} times the standard price`}.
          </span>
          <ConfirmChange
            question={`Undo the declaration about ${subject}?`}
            detail="The attempts that it priced become unpriced again."
            action="Undo"
            method="DELETE"
            path={`declarations/${id}`}
            onDone={onDeleted}
            trigger={<IconButton icon={Trash2} label={`Undo the declaration about ${subject}`} />}
          />
        </li>
      ))}
    </ul>
  );
}

/** Says how old the catalogue is, and loads a newer one. */
function CatalogueLine({ onChanged }: { onChanged: (notice: string) => void }) {
  const { project } = useView();
  const { data: catalogue, mutate } = useApi<CatalogueReply>("catalogue", {}, { keepPreviousData: false });
  const chooser = useRef<HTMLInputElement>(null);

  async function change(init: RequestInit, done: string) {
    await mutate(await requestJson<CatalogueReply>(apiUrl("catalogue", { project: project.name }), init));
    onChanged(`${done} It prices new attempts; “Reprice all” applies it to stored ones.`);
  }
  const load = useAction(async ({ target }: ChangeEvent<HTMLInputElement>) => {
    const body = target.files?.[0];
    // Otherwise choosing the same file again would do nothing.
    target.value = "";
    if (body) await change({ method: "PUT", body }, "Loaded the catalogue.");
  });
  const reset = useAction(() => change({ method: "DELETE" }, "Went back to the built-in catalogue."));

  const isLoaded = catalogue?.source === "loaded";
  return (
    <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2 border-t px-4 py-2.5 text-xs">
      <p className="min-w-48 flex-1 text-soft">
        {catalogue &&
          (isLoaded
            ? `The catalogue was loaded from a file on ${catalogue.date}.`
            : `The built-in catalogue is from ${catalogue.date}.`)}{" "}
        <span className="text-faint">A newer one is the data.json that pydantic/genai-prices publishes.</span>
      </p>
      <Only to="admin">
        <span className="flex gap-2">
          {isLoaded && (
            <Button variant="quiet" disabled={reset.working} onClick={reset.submit}>
              Use the built-in one
            </Button>
          )}
          <Button disabled={load.working} onClick={() => chooser.current?.click()}>
            <Upload /> Load a catalogue
          </Button>
          <input ref={chooser} type="file" accept=".json" aria-label="Catalogue file" hidden onChange={load.submit} />
        </span>
      </Only>
      {(load.problem ?? reset.problem) && (
        <p role="alert" className="wrap-anywhere w-full text-failed-ink">
          {load.problem ?? reset.problem}
        </p>
      )}
    </div>
  );
}
