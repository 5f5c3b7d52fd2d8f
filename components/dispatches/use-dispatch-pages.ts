import { type Pages, usePages } from "@/components/api/use-pages";
import type { DispatchReply } from "@/lib/wire/dispatch";

const PAGE_SIZE = 50;

export type DispatchPages = Pages<DispatchReply>;

export function useDispatchPages(order: string): DispatchPages {
  return usePages("dispatches", { order, limit: String(PAGE_SIZE) });
}
