/** What every Recharts axis looks like. */
export const AXIS = {
  axisLine: false,
  tickLine: false,
  tick: { fill: "var(--color-faint)" },
} as const;

export const GRID = { stroke: "var(--color-line)", vertical: false } as const;
export const CURSOR = { fill: "var(--color-ink)", fillOpacity: 0.06 } as const;
