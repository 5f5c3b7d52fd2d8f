import {
  ChartColumn,
  ChartNoAxesGantt,
  CircleDollarSign,
  FlaskConical,
  Layers,
  RotateCw,
  ScanSearch,
  Settings,
  Upload,
  Waypoints,
} from "lucide-react";

export const SCREENS = [
  { path: "/", label: "Overview", Icon: ChartColumn },
  { path: "/dispatches", label: "Dispatches", Icon: ChartNoAxesGantt },
  { path: "/sessions", label: "Sessions", Icon: Layers },
  { path: "/legs", label: "Legs", Icon: Waypoints },
  { path: "/spend", label: "Spend", Icon: CircleDollarSign },
  { path: "/retries", label: "Retries", Icon: RotateCw },
  { path: "/simulator", label: "Simulator", Icon: FlaskConical },
  { path: "/findings", label: "Findings", Icon: ScanSearch },
  { path: "/import", label: "Add data", Icon: Upload },
  { path: "/settings", label: "Settings", Icon: Settings },
] as const;

export function dispatchPath(id: string): string {
  return `/dispatches/${encodeURIComponent(id)}`;
}

export function sessionPath(id: string): string {
  return `/sessions/${encodeURIComponent(id)}`;
}

/** A project's overview, free of the filter and the range, which belonged to the project before it. */
export function projectHref(project: string): string {
  return `/?${new URLSearchParams({ project })}`;
}
