"use client";

import { Trash2 } from "lucide-react";
import { useRouter } from "next/navigation";
import { parseAsString, parseAsStringLiteral, useQueryState } from "nuqs";
import { type ReactNode, useMemo } from "react";
import { useSWRConfig } from "swr";
import { apiUrl, requestJson } from "@/components/shared/api/request";
import { Only } from "@/components/shared/api/viewer";
import { LegendItem } from "@/components/shared/charts/parts";
import { DispatchSheet } from "@/components/shared/dispatch/dispatch-detail";
import { type Period, periodChoice } from "@/components/shared/filter/range";
import { useApi } from "@/components/shared/filter/use-api";
import { useView } from "@/components/shared/filter/use-view";
import { BILLED, type Filters } from "@/components/shared/filter/view";
import { formatSpan, formatTime, formatUtc } from "@/components/shared/format/times";
import { Term, ToneLabel } from "@/components/shared/ledger/labels";
import { bandLabel, OUTCOME_BANDS } from "@/components/shared/ledger/tones";
import { Duration, KnownSpend, Unknown } from "@/components/shared/ledger/values";
import { GLOSSARY } from "@/components/shared/ledger/words";
import { DetailScreen } from "@/components/shared/shell/top-bar";
import { amountText, EventTable, eventLabel, isDollars, isLimit } from "@/components/shared/tables/event-table";
import { Button } from "@/components/shared/ui/button";
import { Segmented } from "@/components/shared/ui/fields";
import { Link, useRowLinkKeys } from "@/components/shared/ui/link";
import { ConfirmButton } from "@/components/shared/ui/modal";
import { Panel } from "@/components/shared/ui/panel";
import { useShortcut } from "@/components/shared/ui/shortcuts";
import { Fact } from "@/components/shared/ui/text";
import { formatCount, formatDuration, plural } from "@/lib/base/numbers";
import { idInUrl, LIMIT_STOPS } from "@/lib/contract/names";
import type { SessionReply } from "@/lib/contract/schemas/session";
import { mayWaitMore, uncostedAttempts } from "@/lib/contract/totals";
import { type Measure, overlaps, type Plot, plotOf } from "./plot";
import { SessionChart } from "./session-chart";
import { SessionDispatches } from "./session-dispatches";
import { useZoom, ZoomControls } from "./zoom";

export function SessionScreen({ id }: { id: string }) {
  const { segment, query } = idInUrl(id);
  const params = useView().ready ? query : null;
  const request = useApi<SessionReply>(`sessions/${segment}`, params, { keepPreviousData: false });
  return (
    <DetailScreen
      list={{ path: "/sessions", label: "Sessions" }}
      id={id}
      what="the session"
      request={request}
      action={
        request.data && (
          <Only to="admin">
            <DeleteSession session={request.data} />
          </Only>
        )
      }
    >
      {(session) => <SessionBody session={session} />}
    </DetailScreen>
  );
}

const MEASURES = [
  { value: "usd", label: "Dollars" },
  { value: "tokens", label: "Tokens" },
] as const;

function SessionBody({ session }: { session: SessionReply }) {
  const plot = useMemo(() => plotOf(session), [session]);
  const zoom = useZoom(plot.whole);
  const inView = useMemo(() => plot.marks.filter((mark) => overlaps(mark, zoom.shown)), [plot, zoom.shown]);
  const [open, setOpen] = useQueryState("open", parseAsString.withOptions({ history: "push" }));
  const ceilingMeasure = measureOf(session.ceiling?.unit ?? null);
  const [measure, setMeasure] = useQueryState(
    "measure",
    parseAsStringLiteral(["usd", "tokens"] as const).withDefault(ceilingMeasure ?? "usd"),
  );
  useRowLinkKeys();
  useShortcut("close", () => open !== null && setOpen(null));

  const { fromMs, toMs } = zoom.shown;
  const title = (
    <>
      Timeline{" "}
      <span title={`${formatUtc(fromMs)} – ${formatUtc(toMs)}`} className="ml-1 font-normal text-faint text-xs">
        {formatSpan(fromMs, toMs)} ({formatDuration(toMs - fromMs)})
      </span>
    </>
  );
  const controls = (
    <>
      <Segmented label="Running total" value={measure} options={MEASURES} onChange={setMeasure} />
      <ZoomControls zoom={zoom} />
    </>
  );
  return (
    <div className="mx-auto grid max-w-400 grid-cols-1 gap-4 p-4 lg:p-5">
      <h2 className="font-medium text-lg tracking-tight">{headline(session)}</h2>
      <SessionFacts session={session} whole={plot.whole} />
      <Panel title={title} aside={controls}>
        <SessionChart
          plot={plot}
          events={session.events}
          zoom={zoom}
          measure={measure}
          ceiling={session.ceiling && measure === ceilingMeasure ? session.ceiling.amount : null}
          openId={open}
          onOpen={setOpen}
        />
        <Legend plot={plot} session={session} />
      </Panel>
      {session.events.length > 0 && (
        <Panel title="Events">
          <EventTable label="The session's events" events={session.events} most={5} />
        </Panel>
      )}
      <SessionDispatches sessionId={session.id} marks={inView} shown={zoom.shown} onOpen={setOpen} />
      {open !== null && <DispatchSheet id={open} known={undefined} onClose={() => setOpen(null)} />}
    </div>
  );
}

function Legend({ plot: { marks }, session }: { plot: Plot; session: SessionReply }) {
  const bands = OUTCOME_BANDS.toReversed().filter((band) => marks.some(({ tone }) => tone === band));
  const anyUnknown = marks.some(({ dispatch, uncosted }) => uncosted || dispatch.duration_ms === null);
  return (
    <div className="flex flex-wrap gap-x-4 gap-y-1 border-t px-4 py-2 text-faint text-xs">
      {bands.map((band) => (
        <ToneLabel key={band} tone={band} label={bandLabel(band)} />
      ))}
      {anyUnknown && <LegendItem swatch="hatched">Unknown length or cost</LegendItem>}
      <span className="md:ml-auto">
        {session.truncated
          ? `Too long to draw whole: this is the first ${formatCount(marks.length)} dispatches, and the figures cover all`
          : "Drag to zoom, click a dispatch to open it"}
      </span>
    </div>
  );
}

function measureOf(unit: string | null): Measure | null {
  if (isDollars(unit)) return "usd";
  return unit === "tokens" ? unit : null;
}

function headline({ totals, events }: SessionReply): string {
  const work = `${plural(totals.dispatches, "dispatch", "dispatches")}, ${formatCount(totals.outcomes.failed)} failed`;
  const [first, ...later] = events.filter(isLimit);
  if (!first) {
    const stop = LIMIT_STOPS.find((name) => totals.stops[name]);
    return stop ? `Hit a ${eventLabel(stop).toLowerCase()}. ${work}.` : `${work}. No limit was reported.`;
  }
  const more = later.length > 0 ? `, and ${plural(later.length, "more limit")} later` : "";
  return `Hit a ${eventLabel(first.event).toLowerCase()} on ${formatTime(first.at)}${more}. ${work}.`;
}

function SessionFacts({ session, whole }: { session: SessionReply; whole: Period }) {
  const { href } = useView();
  const { id, runtime, totals, ceiling, truncated } = session;
  // The page shows the whole session whatever the view is, and so must what is behind its figures.
  const range = { ...periodChoice(whole), ...(truncated && { to: null }) };
  const behind = (filters: Filters, figure: ReactNode) => (
    <Link href={href("/dispatches", { ...range, filters: { session: [id], ...filters } })} className="link">
      {figure}
    </Link>
  );
  const uncosted = uncostedAttempts(totals);
  return (
    <dl className="flex flex-wrap gap-x-8 gap-y-3">
      {runtime && <Fact label="Runtime">{runtime}</Fact>}
      <Fact label="Dispatches">{behind({}, formatCount(totals.dispatches))}</Fact>
      <Fact label="Failed">{behind({ outcome: ["failed"] }, formatCount(totals.outcomes.failed))}</Fact>
      <Fact label={<Term meaning={GLOSSARY.rescued}>Rescued</Term>}>
        {behind({ rescued: ["true"] }, formatCount(totals.rescued))}
      </Fact>
      <Fact label={<Term meaning={GLOSSARY.waiting}>Waiting</Term>}>
        {behind({}, <Duration ms={totals.waiting_ms} atLeast={mayWaitMore(totals)} />)}
      </Fact>
      <Fact label={<Term meaning={GLOSSARY.spend}>Known spend</Term>}>
        {behind(BILLED, <KnownSpend totals={totals} />)}
      </Fact>
      {uncosted > 0 && (
        <Fact label="Attempts of unknown cost">
          {behind({ billing: ["unpriced", "unreported"] }, <Unknown>{formatCount(uncosted)}</Unknown>)}
        </Fact>
      )}
      <Fact label="Ceiling">
        {ceiling ? amountText(ceiling.amount, ceiling.unit) : <span className="text-faint">none recorded</span>}
      </Fact>
    </dl>
  );
}

function DeleteSession({ session: { id, totals } }: { session: SessionReply }) {
  const { project, href } = useView();
  const router = useRouter();
  const { mutate } = useSWRConfig();

  async function remove(close: () => void) {
    const { segment, query } = idInUrl(id);
    const url = apiUrl(`sessions/${segment}`, { project: project.name, ...query });
    await requestJson(url, { method: "DELETE" });
    close();
    router.replace(href("/sessions"));
    // The session itself, still on screen, would only come back as not found.
    mutate((key) => !String(key).startsWith(url));
  }

  const trigger = (
    <Button variant="quiet" aria-label="Delete the session" className="-mr-2">
      <Trash2 /> Delete
    </Button>
  );
  return (
    <ConfirmButton
      trigger={trigger}
      title={`Delete the session “${id}”?`}
      detail={`This deletes its ${plural(totals.dispatches, "dispatch", "dispatches")} and its events, and takes them out of every total. It cannot be undone.`}
      action="Delete the session"
      pendingText="Deleting…"
      danger
      onConfirm={remove}
    />
  );
}
