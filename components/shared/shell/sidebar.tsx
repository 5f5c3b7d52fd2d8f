import { ChevronsUpDown, LogOut, Monitor, Moon, Sun } from "lucide-react";
import { usePathname } from "next/navigation";
import { useState } from "react";
import { apiUrl, requestJson } from "@/components/shared/api/request";
import { useViewer } from "@/components/shared/api/viewer";
import { projectHref, useScreens } from "@/components/shared/filter/paths";
import { useNavigate, useView } from "@/components/shared/filter/use-view";
import { IconButton } from "@/components/shared/ui/button";
import { Link } from "@/components/shared/ui/link";
import { Menu, MenuCheck } from "@/components/shared/ui/menu";
import { ModalForm } from "@/components/shared/ui/modal";
import { Badge, Logo } from "@/components/shared/ui/text";
import { useAction } from "@/components/shared/ui/use-action";
import { DEFAULT_PROJECT, DEMO_PROJECT, LOGIN_PATH } from "@/lib/contract/names";
import { CommandMenu, ShortcutHelp } from "./command-menu";
import { applyTheme, THEMES, type Theme } from "./theme";

/** A column on wide screens, and a header with tabs on narrow ones. */
export function Sidebar({ theme }: { theme: Theme }) {
  const { href } = useView();
  const { hasPassword, scope } = useViewer();
  const section = `/${usePathname().split("/")[1]}`;
  return (
    <header className="grid grid-cols-[minmax(0,1fr)_auto] items-center gap-y-2 border-b bg-canvas p-2 lg:sticky lg:top-0 lg:h-dvh lg:grid-cols-1 lg:grid-rows-[auto_1fr_auto] lg:items-start lg:gap-y-4 lg:border-r lg:border-b-0">
      <div className="flex">
        <ProjectSwitch />
      </div>
      <nav
        aria-label="Screens"
        className="flex gap-px max-lg:order-last max-lg:col-span-2 max-lg:overflow-x-auto lg:flex-col"
      >
        {useScreens().map(({ path, label, Icon }) => (
          <Link
            key={path}
            ref={path === section ? reveal : undefined}
            href={href(path)}
            aria-current={path === section ? "page" : undefined}
            className="flex h-7.5 items-center gap-2.5 whitespace-nowrap rounded-md px-2 font-medium text-soft -outline-offset-2 hover:bg-wash aria-[current]:bg-line aria-[current]:text-ink"
          >
            <Icon className="size-4 text-faint max-sm:hidden" strokeWidth={1.75} />
            {label}
          </Link>
        ))}
      </nav>
      <div className="flex items-center">
        <span className="mr-auto pl-2 font-medium text-faint text-xs max-lg:hidden">
          {scope === "read" ? "Read only" : "Legwork"}
        </span>
        <CommandMenu />
        <ShortcutHelp />
        <ThemeMenu initial={theme} />
        {hasPassword && <LogOutButton />}
      </div>
    </header>
  );
}

/** On a phone the tabs scroll sideways, and the current one must not be out of sight. */
function reveal(tab: HTMLElement | null): void {
  tab?.parentElement?.scrollTo({ left: tab.offsetLeft - tab.parentElement.clientWidth / 3 });
}

function ProjectSwitch() {
  const { project, projects, ready } = useView();
  const navigate = useNavigate();
  const own = useViewer().project;
  const names = new Set(own ? [own] : [DEFAULT_PROJECT, ...projects.map(({ name }) => name), project.name]);
  const shown = ready ? project.name : "Legwork";
  return (
    <Menu
      align="start"
      trigger={
        <button type="button" className="flex h-8 min-w-0 items-center gap-2 rounded-md px-1.5 hover:bg-wash lg:w-full">
          <Logo />
          <span className="sr-only">Project: </span>
          <span className="truncate font-medium">{shown}</span>
          {shown === DEMO_PROJECT && <Badge>synthetic</Badge>}
          <ChevronsUpDown className="ml-auto size-3.5 shrink-0 text-faint" />
        </button>
      }
    >
      {[...names].map((name) => (
        <MenuCheck key={name} checked={name === project.name} onSelect={() => navigate(projectHref(name))}>
          <span className="truncate">{name}</span>
          {name === DEMO_PROJECT && <Badge>synthetic</Badge>}
        </MenuCheck>
      ))}
    </Menu>
  );
}

const ICONS = { system: Monitor, light: Sun, dark: Moon };

function ThemeMenu({ initial }: { initial: Theme }) {
  const [theme, setTheme] = useState(initial);
  const Icon = ICONS[theme];

  function choose(next: Theme) {
    applyTheme(next);
    setTheme(next);
  }

  return (
    <Menu trigger={<IconButton icon={Icon} label="Theme" />}>
      {THEMES.map((name) => (
        <MenuCheck key={name} checked={name === theme} onSelect={() => choose(name)}>
          <span className="capitalize">{name}</span>
        </MenuCheck>
      ))}
    </Menu>
  );
}

function LogOutButton() {
  const { submit, problem, forget } = useAction(logOut);
  return (
    <>
      <IconButton icon={LogOut} label="Log out" title="Log out" onClick={submit} />
      {problem !== null && (
        <ModalForm
          title="You are still logged in"
          detail={problem}
          action="Try again"
          pendingText="Logging out…"
          onSubmit={logOut}
          onClose={forget}
        />
      )}
    </>
  );
}

async function logOut(): Promise<void> {
  await requestJson(apiUrl("login"), { method: "DELETE" });
  // A new page, so that nothing that was read stays in memory.
  location.replace(LOGIN_PATH);
}
