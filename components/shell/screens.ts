import { ChartColumn, ChartNoAxesGantt, FlaskConical, Upload } from "lucide-react";

export const SCREENS = [
  { path: "/", label: "Overview", Icon: ChartColumn },
  { path: "/dispatches", label: "Dispatches", Icon: ChartNoAxesGantt },
  { path: "/simulator", label: "Simulator", Icon: FlaskConical },
  { path: "/import", label: "Add data", Icon: Upload },
] as const;

export function dispatchPath(id: string): string {
  return `/dispatches/${encodeURIComponent(id)}`;
}

/** A project's overview, free of the filter and the range, which belonged to the project before it. */
export function projectHref(project: string): string {
  return `/?${new URLSearchParams({ project })}`;
}
