import { useMemo, useState } from "react";
import useSWRInfinite from "swr/infinite";
import { apiUrl, requestJson } from "@/components/api/request";
import { useView } from "@/components/view/use-view";
import { writeView } from "@/components/view/view";
import type { DispatchPage } from "@/lib/wire/dispatch";

const PAGE_SIZE = 50;

/** The list's rows. They keep the range that they were read with, so that nothing moves while "now" does. */
export function useDispatchPages(order: string) {
  const { project, view, filter } = useView();
  const question = `${writeView({ ...view, live: false })} ${order}`;
  const [asked, setAsked] = useState({ question, filter });
  if (asked.question !== question) setAsked({ question, filter });

  function pageUrl(_index: number, previous: DispatchPage | null): string | null {
    if (previous?.next_cursor === null) return null;
    const params = { project: project.name, ...asked.filter, order, limit: String(PAGE_SIZE) };
    return apiUrl("dispatches", previous ? { ...params, cursor: previous.next_cursor } : params);
  }

  const request = useSWRInfinite<DispatchPage, Error>(pageUrl, requestJson, {
    revalidateFirstPage: false,
    revalidateOnMount: true,
    revalidateOnReconnect: false,
  });
  const { data, size, setSize, mutate } = request;
  const rows = useMemo(() => data?.flatMap((page) => page.rows) ?? [], [data]);

  return {
    request,
    rows,
    /** The filter that the rows answer. */
    filter: asked.filter,
    hasMore: Boolean(data?.at(-1)?.next_cursor),
    loadingMore: data !== undefined && size > data.length,
    loadMore: () => setSize(size + 1),
    refresh() {
      setAsked({ question, filter });
      mutate();
    },
  };
}

export type DispatchPages = ReturnType<typeof useDispatchPages>;
