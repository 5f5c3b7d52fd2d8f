import { usePathname, useRouter, useSearchParams } from "next/navigation";
import { useQueryStates } from "nuqs";
import { createContext, type ReactNode, use, useEffect, useMemo, useState } from "react";
import { chooseProject, useProjects } from "@/components/shared/api/projects";
import { useViewer } from "@/components/shared/api/viewer";
import { type FilterInput, narrowed } from "@/lib/contract/filter";
import { DEFAULT_PROJECT } from "@/lib/contract/names";
import type { ProjectReply } from "@/lib/contract/schemas/project";
import { periodFilter, type Range, resolveRange } from "./range";
import { type Filters, LIVE_INTERVAL_MS, readView, type View, withoutTimes, writeView } from "./view";

interface ViewState {
  view: View;
  /** False until the projects are known, and with them the project and the range. */
  ready: boolean;
  project: ProjectReply;
  projects: readonly ProjectReply[];
  range: Range;
  /** The range and the filters, as the API takes them. */
  filter: FilterInput;
  /** Changes the view in place, as a step that Back undoes. */
  change: (patch: Partial<View>) => void;
  /** A link to a screen that carries the view along. */
  href: (path: string, patch?: Partial<View>) => string;
  /** A link to the dispatches behind a figure. Null where the view's own filter rules them all out. */
  dispatchesHref: (narrower: FilterInput | null, patch?: Partial<View>) => string | null;
}

const ViewContext = createContext<ViewState | null>(null);

export function useView(): ViewState {
  const state = use(ViewContext);
  if (!state) throw new Error("useView needs a ViewProvider above it.");
  return state;
}

export function ViewProvider({ children }: { children: ReactNode }) {
  const search = useSearchParams();
  const asked = useMemo(() => readView(search), [search]);
  const ownProject = useViewer().project;
  const { data, mutate } = useProjects({ refreshInterval: asked.live ? LIVE_INTERVAL_MS : 0, revalidateOnFocus: true });

  // Opening a screen or picking a range brings "now" up to date.
  const place = `${usePathname()} ${asked.project} ${asked.range}`;
  const [visit, setVisit] = useState({ place, atMs: 0 });
  if (visit.place !== place) setVisit({ place, atMs: Date.now() });
  useEffect(() => {
    if (visit.atMs > 0) mutate();
  }, [visit, mutate]);

  const state = useMemo((): ViewState => {
    const projects = data?.rows ?? [];
    const project = chooseProject(asked.project ?? ownProject, projects);
    const view = project.name === DEFAULT_PROJECT ? asked : { ...asked, project: project.name };
    const range = resolveRange(view, project, Math.max(data?.readAtMs ?? 0, visit.atMs));
    const href = (path: string, patch?: Partial<View>) => {
      const [pathname, ownQuery] = path.split("?");
      return pathname + writeView({ ...view, ...patch }, new URLSearchParams(ownQuery));
    };
    return {
      view,
      ready: data !== undefined,
      project,
      projects,
      range,
      filter: { ...periodFilter(range), ...view.filters },
      href,
      dispatchesHref: (narrower, patch) => {
        const filters = narrower && narrowed(view.filters, withoutTimes(narrower));
        return filters && href("/dispatches", { ...patch, filters });
      },
      change: (patch) => {
        const query = writeView({ ...view, ...patch }, new URLSearchParams(location.search));
        history.pushState(null, "", location.pathname + query);
      },
    };
  }, [asked, data, visit, ownProject]);

  return <ViewContext value={state}>{children}</ViewContext>;
}

interface DraftFiltersProps {
  filters: Filters;
  onChange: (filters: Filters) => void;
  children: ReactNode;
}

/** Within it, the filter's controls change a form's own filter, and not the screen's. */
export function DraftFilters({ filters, onChange, children }: DraftFiltersProps) {
  const outer = useView();
  const change = (patch: Partial<View>) =>
    onChange(Object.fromEntries(Object.entries(patch.filters ?? filters).filter(([, values]) => values.length > 0)));
  const filter = { ...periodFilter(outer.range), ...filters };
  return <ViewContext value={{ ...outer, view: { ...outer.view, filters }, filter, change }}>{children}</ViewContext>;
}

const NO_QUERY_KEYS = {};

/** Goes to another screen. Changes to this one's URL are throttled, and one written later would cancel the navigation. */
export function useNavigate(): (href: string | null) => void {
  const router = useRouter();
  const [, write] = useQueryStates(NO_QUERY_KEYS);
  return (href) => void write({}).then(() => href !== null && router.push(href));
}
