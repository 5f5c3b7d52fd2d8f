import { createSerializer, parseAsIsoDateTime, parseAsString } from "nuqs/server";
import { without } from "@/components/shared/filter/view";
import { type FilterInput, TAG_PREFIX } from "@/lib/contract/filter";
import type { SpendChange } from "@/lib/contract/schemas/spend";

/** What the URL says that spend is compared with. The names are those of the API. */
export const COMPARISON = {
  tag: parseAsString,
  before: parseAsString,
  after: parseAsString,
  before_from: parseAsIsoDateTime,
  before_to: parseAsIsoDateTime,
};

/** The filter and the path that show this comparison on Spend. */
export function comparing({ before, after }: SpendChange): [FilterInput, string] {
  const key = Object.keys(after.filter).find(
    (name) => name.startsWith(TAG_PREFIX) && String(after.filter[name]) !== String(before.filter[name]),
  );
  const timeOf = (name: string) => (before.filter[name] ? new Date(String(before.filter[name])) : null);
  const values = key && {
    tag: key.slice(TAG_PREFIX.length),
    before: String(before.filter[key]),
    after: String(after.filter[key]),
  };
  const path = createSerializer(COMPARISON)("/spend", {
    ...values,
    before_from: timeOf("from"),
    before_to: timeOf("to"),
  });
  return [without(after.filter, key ?? ""), path];
}
