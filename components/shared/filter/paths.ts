import {
  Bell,
  ChartColumn,
  ChartNoAxesGantt,
  CircleDollarSign,
  FlaskConical,
  Layers,
  Rocket,
  RotateCw,
  ScanSearch,
  Settings,
  Upload,
  Waypoints,
} from "lucide-react";
import { useMay } from "@/components/shared/api/viewer";
import { idInUrl } from "@/lib/contract/names";

export const SCREENS = [
  { path: "/", label: "Overview", Icon: ChartColumn },
  { path: "/dispatches", label: "Dispatches", Icon: ChartNoAxesGantt },
  { path: "/sessions", label: "Sessions", Icon: Layers },
  { path: "/legs", label: "Legs", Icon: Waypoints },
  { path: "/spend", label: "Spend", Icon: CircleDollarSign },
  { path: "/retries", label: "Retries", Icon: RotateCw },
  { path: "/simulator", label: "Simulator", Icon: FlaskConical },
  { path: "/policies", label: "Policies", Icon: Rocket },
  { path: "/findings", label: "Findings", Icon: ScanSearch },
  { path: "/alerts", label: "Alerts", Icon: Bell },
  { path: "/import", label: "Add data", Icon: Upload },
  { path: "/settings", label: "Settings", Icon: Settings },
] as const;

/** The screens that this viewer has a use for. */
export function useScreens() {
  const maySend = useMay("ingest");
  return SCREENS.filter(({ path }) => path !== "/import" || maySend);
}

export function dispatchPath(id: string): string {
  return pathTo("/dispatches", id);
}

export function sessionPath(id: string): string {
  return pathTo("/sessions", id);
}

function pathTo(list: string, id: string): string {
  const { segment, query } = idInUrl(id);
  const search = new URLSearchParams(query);
  return search.size > 0 ? `${list}/${segment}?${search}` : `${list}/${segment}`;
}

/** A project's overview, free of the filter and the range, which belonged to the project before it. */
export function projectHref(project: string): string {
  return `/?${new URLSearchParams({ project })}`;
}
