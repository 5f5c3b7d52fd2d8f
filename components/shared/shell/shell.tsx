"use client";

import { usePathname } from "next/navigation";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import { Tooltip } from "radix-ui";
import type { ReactNode } from "react";
import { SWRConfig } from "swr";
import { useViewer, ViewerContext } from "@/components/shared/api/viewer";
import { useView, ViewProvider } from "@/components/shared/filter/use-view";
import { Button } from "@/components/shared/ui/button";
import { EmptyState } from "@/components/shared/ui/loaded";
import { LOGIN_PATH, loginPath, type Viewer } from "@/lib/contract/names";
import { RetentionHold } from "./retention";
import { Sidebar } from "./sidebar";
import type { Theme } from "./theme";

// A failed request offers its own Retry, and figures change under the reader only in live mode.
const REQUESTS = { keepPreviousData: true, shouldRetryOnError: false, revalidateOnFocus: false, dedupingInterval: 500 };

export function Shell({ theme, viewer, children }: { theme: Theme; viewer: Viewer; children: ReactNode }) {
  // The shell reads the projects, which takes a login.
  if (usePathname() === LOGIN_PATH) return children;
  return (
    <NuqsAdapter>
      <SWRConfig value={REQUESTS}>
        <Tooltip.Provider delayDuration={200}>
          <ViewerContext value={viewer}>
            <ViewProvider>
              <a href="#screen" className="floating fixed -top-20 left-2 px-3 py-2 focus:top-2">
                Skip to the content
              </a>
              <div className="lg:grid lg:grid-cols-[12.5rem_minmax(0,1fr)]">
                <Sidebar theme={theme} />
                <main id="screen">
                  <RetentionHold />
                  <OwnProject>{children}</OwnProject>
                </main>
              </div>
            </ViewProvider>
          </ViewerContext>
        </Tooltip.Provider>
      </SWRConfig>
    </NuqsAdapter>
  );
}

/** A link, as in a notice, may name another project than the one that this login's key belongs to. */
function OwnProject({ children }: { children: ReactNode }) {
  const [own, asked] = [useViewer().project, useView().project.name];
  if (own === null || own === asked) return children;
  return (
    <EmptyState
      title={`This login cannot see “${asked}”`}
      detail={`Its key belongs to “${own}”.`}
      className="h-[70dvh]"
    >
      <Button onClick={() => location.assign(loginPath(location.pathname + location.search))}>
        Log in with another key
      </Button>
    </EmptyState>
  );
}
