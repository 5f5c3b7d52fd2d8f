import { useEffect, useEffectEvent, useMemo, useState } from "react";
import useSWR, { type SWRConfiguration } from "swr";
import useSWRInfinite from "swr/infinite";
import { apiUrl, askJson, requestJson } from "@/components/shared/api/request";
import type { FilterInput } from "@/lib/contract/filter";
import { useKeptPlace, usePlaceLeft } from "./list-place";
import { periodFilter } from "./range";
import { useView } from "./use-view";
import { LIVE_INTERVAL_MS, writeView } from "./view";

/** Reads from the public API, in the current project. With null parameters, no request is made. */
export function useApi<Reply>(path: string, params: FilterInput | null, options?: SWRConfiguration<Reply, Error>) {
  const { project, view } = useView();
  const request = useSWR<Reply, Error>(params && apiUrl(path, { project: project.name, ...params }), {
    fetcher: requestJson<Reply>,
    refreshInterval: view.live ? LIVE_INTERVAL_MS : 0,
    ...options,
  });
  // SWR keeps the previous answer after a failure, and that may be the answer to another filter.
  return { ...request, data: request.error ? undefined : request.data };
}

/** The debounce delay, so that dragging a slider sends one request. */
const SETTLE_MS = 200;

/** Reads with a POST, once the body has stopped changing. With a null body, no request is made. */
export function usePosted<Reply>(path: string, body: object | null) {
  const url = apiUrl(path, { project: useView().project.name });
  const wanted = body && JSON.stringify(body);
  const [asked, setAsked] = useState(wanted);

  useEffect(() => {
    const timer = setTimeout(() => setAsked(wanted), asked === null ? 0 : SETTLE_MS);
    return () => clearTimeout(timer);
  }, [wanted, asked]);

  const { data, error, isLoading, mutate } = useSWR<Reply, Error, [string, string] | null>(
    asked === null ? null : [url, asked],
    (key) => askJson(key[0], JSON.parse(key[1])),
  );
  return { data: wanted === null ? undefined : data, error, isLoading: isLoading || wanted !== asked, mutate };
}

export interface Page<Row> {
  rows: Row[];
  next_cursor: string | null;
}

/** The most rows that the API gives in a page. */
const LONGEST_PAGE = 1000;
/** How many new rows are looked for past the end of a complete list. */
const MOST_NEW = 50;

/**
 * A paged list. It keeps the time range of its first read, so that rows stay still as a relative range moves. In live
 * mode the list is read again in the background, and each row is updated where it stands.
 */
export function usePages<Row extends { id: string }>(path: string, own: FilterInput) {
  const { project, view, filter, range } = useView();
  const question = `${writeView({ ...view, live: false })} ${JSON.stringify(own)}`;
  const current = { question, filter, range };
  const left = usePlaceLeft(`/${path}`, question);
  const [asked, setAsked] = useState(left?.asked ?? current);
  const [refreshes, setRefreshes] = useState(0);
  if (asked.question !== question) setAsked(current);
  useKeptPlace(`/${path}`, asked, left);

  function pageUrl(_index: number, previous: Page<Row> | null): string | null {
    if (previous?.next_cursor === null) return null;
    const params = { project: project.name, ...asked.filter, ...own };
    return apiUrl(path, previous ? { ...params, cursor: previous.next_cursor } : params);
  }

  const { data, error, isLoading, isValidating, size, setSize, mutate } = useSWRInfinite<
    Page<Row> & { url: string },
    Error
  >(pageUrl, async (url: string) => ({ ...(await requestJson<Page<Row>>(url)), url }), {
    revalidateFirstPage: false,
    revalidateIfStale: false,
    revalidateOnReconnect: false,
  });
  // Rows kept from an earlier visit are always read again. `revalidateOnMount` would settle for a read that is under way
  // or just done, which may be from before a deletion.
  const readKeptRowsAgain = useEffectEvent(() => void (data && mutate()));
  useEffect(() => readKeptRowsAgain(), []);

  // While another question loads, and after it fails, `data` still holds the rows of the previous one.
  const isAnswered = data?.[0]?.url === pageUrl(0, null);
  const wantsMore = data !== undefined && isAnswered && size > data.length;
  const hasFailed = error !== undefined && !wantsMore;
  const hasMore = !hasFailed && Boolean(data?.at(-1)?.next_cursor);
  const listed = useMemo(() => (hasFailed || !data ? [] : data.flatMap((page) => page.rows)), [data, hasFailed]);

  const widened = {
    ...filter,
    ...periodFilter({
      fromMs: Math.min(range.fromMs, asked.range.fromMs),
      toMs: Math.max(range.toMs, asked.range.toMs),
    }),
  };
  const limit = String(Math.min(LONGEST_PAGE, listed.length + (hasMore ? 0 : MOST_NEW)));
  const readId = `${question} ${refreshes}`;
  const polled = useSWR<Page<Row> & { readId: string }, Error, [string, string] | null>(
    view.live && isAnswered ? [apiUrl(path, { project: project.name, ...widened, ...own, limit }), readId] : null,
    async ([url]) => ({ ...(await requestJson<Page<Row>>(url)), readId }),
    { refreshInterval: LIVE_INTERVAL_MS },
  ).data;
  const latest = polled?.readId === readId ? polled : undefined;
  const rows = useMemo(() => {
    const latestById = new Map(latest?.rows.map((row) => [row.id, row]));
    return listed.map((row) => latestById.get(row.id) ?? row);
  }, [listed, latest]);

  return {
    request: { data, error: hasFailed ? error : undefined, isLoading, isValidating, mutate },
    rows,
    /** The rows as they were first read. */
    listed,
    /** The same stretch of the list as it is now. Undefined until live mode has read it. */
    latest,
    /** The filter, over both the range that the rows were read in and the present one. */
    widened,
    /** Changes whenever the list is read from its start. */
    readId,
    hasMore,
    loadingMore: wantsMore && (isValidating || !error),
    moreError: wantsMore && !isValidating ? error : undefined,
    loadMore: () => data && setSize(data.length + 1),
    refresh() {
      setAsked(current);
      setRefreshes(refreshes + 1);
      mutate();
    },
  };
}

export type Pages<Row extends { id: string }> = ReturnType<typeof usePages<Row>>;
