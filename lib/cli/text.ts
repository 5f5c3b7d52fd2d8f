import Table from "cli-table3";
import type { Usd } from "@/lib/ledger/money";

export const UNKNOWN = "unknown";

export function count(value: number): string {
  return value.toLocaleString("en-US", { maximumFractionDigits: value < 100 ? 1 : 0 });
}

export function percent(share: number): string {
  return share.toLocaleString("en-US", { style: "percent", maximumSignificantDigits: 3 });
}

export function duration(ms: number | null): string {
  if (ms === null) return UNKNOWN;
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 120_000) return `${(ms / 1000).toFixed(1)} s`;
  return ms < 7_200_000 ? `${(ms / 60_000).toFixed(1)} min` : `${count(ms / 3_600_000)} h`;
}

/** Cents, or three figures for an amount that cents would hide. */
export function dollars(amount: Usd | number | null): string {
  if (amount === null) return UNKNOWN;
  const digits = Number(amount) > 0 && Number(amount) < 1 ? { maximumSignificantDigits: 3 } : {};
  return Number(amount).toLocaleString("en-US", { style: "currency", currency: "USD", ...digits });
}

/** Blank where there is nothing to compare with. */
export function change(before: number | null, after: number | null): string {
  if (before === null || after === null || before === after || before === 0) return "";
  const options = { style: "percent", signDisplay: "exceptZero", maximumFractionDigits: 1 } as const;
  return (after / before - 1).toLocaleString("en-US", options);
}

/** Names and warnings hold users' text, which must not drive the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, "\uFFFD");
}

const EDGES = ["top", "bottom"].flatMap((edge) => [edge, `${edge}-mid`, `${edge}-left`, `${edge}-right`]);
const RULES = [...EDGES, "left", "left-mid", "mid", "mid-mid", "right", "right-mid"];

/** A table with no rules: words on the left, and figures aligned on the right. */
export function table([head = [], ...rows]: string[][]): string {
  const layout = new Table({
    head,
    colAligns: head.map((_, column) => (column === 0 ? "left" : "right")),
    chars: { ...Object.fromEntries(RULES.map((rule) => [rule, ""])), middle: "   " },
    style: { head: [], border: [], "padding-left": 0, "padding-right": 0 },
  });
  layout.push(...rows.map((row) => row.map(printable)));
  return layout.toString().replace(/ +$/gm, "");
}
