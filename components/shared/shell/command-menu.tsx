import { Command } from "cmdk";
import { Keyboard, Search } from "lucide-react";
import { useState } from "react";
import { apiUrl, requestJson } from "@/components/shared/api/request";
import { dispatchPath, projectHref, sessionPath, useScreens } from "@/components/shared/filter/paths";
import { namedChoice, RANGE_NAMES, RANGES } from "@/components/shared/filter/range";
import { useNavigate, useView } from "@/components/shared/filter/use-view";
import { IconButton } from "@/components/shared/ui/button";
import { CommandBox } from "@/components/shared/ui/menu";
import { Modal } from "@/components/shared/ui/modal";
import { SHORTCUTS, useShortcut } from "@/components/shared/ui/shortcuts";
import { Kbd } from "@/components/shared/ui/text";
import { idInUrl } from "@/lib/contract/names";

export function CommandMenu() {
  const { project, projects, href, change, dispatchesHref } = useView();
  const navigate = useNavigate();
  const screens = useScreens();
  /** Null while the menu is closed. */
  const [search, setSearch] = useState<string | null>(null);
  useShortcut("commands", () => setSearch(search === null ? "" : null));
  const text = search?.trim();

  /** Opens the dispatch or session with this id, or else lists the errors that contain the text. */
  async function find(wanted: string) {
    const { segment, query } = idInUrl(wanted);
    const pathIfFound = (list: string, path: string) =>
      requestJson(apiUrl(`${list}/${segment}`, { project: project.name, ...query })).then(
        () => path,
        () => null,
      );
    const path =
      (await pathIfFound("dispatches", dispatchPath(wanted))) ?? (await pathIfFound("sessions", sessionPath(wanted)));
    navigate(path ? href(path) : dispatchesHref({ q: [wanted] }));
  }

  function item(label: string, act: () => void, value = label) {
    const select = () => {
      setSearch(null);
      act();
    };
    return (
      <Command.Item key={value} value={value} onSelect={select} className="menu-item">
        <span className="truncate">{label}</span>
      </Command.Item>
    );
  }

  return (
    <>
      <IconButton icon={Search} label="Search" title="Search (⌘K)" onClick={() => setSearch("")} />
      {search !== null && (
        <Modal title="Commands" onClose={() => setSearch(null)}>
          <CommandBox
            placeholder="Go to a screen, a project, an id or an error"
            value={search}
            onValueChange={setSearch}
          >
            <Command.Group heading="Screens">
              {screens.map(({ label, path }) => item(label, () => navigate(href(path))))}
            </Command.Group>
            <Command.Group heading="Projects">
              {projects.map(({ name }) => item(name, () => navigate(projectHref(name)), `project ${name}`))}
            </Command.Group>
            <Command.Group heading="Time range">
              {RANGE_NAMES.map((name) => item(RANGES[name].label, () => change(namedChoice(name))))}
            </Command.Group>
            {text && (
              <Command.Group heading="Find" forceMount>
                {item(`Find “${text}” among ids and errors`, () => find(text), "#")}
              </Command.Group>
            )}
          </CommandBox>
        </Modal>
      )}
    </>
  );
}

const KEY_LABELS: Record<string, string> = { "Mod+k": "⌘ / Ctrl K", ArrowDown: "↓", ArrowUp: "↑", Escape: "Esc" };

export function ShortcutHelp() {
  const [open, setOpen] = useState(false);
  useShortcut("help", () => setOpen(true));
  return (
    <>
      <IconButton icon={Keyboard} label="Keyboard shortcuts" className="max-lg:hidden" onClick={() => setOpen(true)} />
      {open && (
        <Modal title="Keyboard shortcuts" onClose={() => setOpen(false)}>
          <p className="border-b px-4 py-3 font-medium">Keyboard shortcuts</p>
          <dl className="px-4 py-2">
            {Object.values(SHORTCUTS).map(({ keys, does }) => (
              <div key={does} className="flex h-8 items-center justify-between gap-4">
                <dt className="text-soft">{does}</dt>
                <dd className="flex gap-1">
                  {keys.map((key) => (
                    <Kbd key={key}>{KEY_LABELS[key] ?? key}</Kbd>
                  ))}
                </dd>
              </div>
            ))}
          </dl>
        </Modal>
      )}
    </>
  );
}
