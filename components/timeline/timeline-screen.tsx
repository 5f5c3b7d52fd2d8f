"use client";

import { ChevronRight } from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import { useShortcut } from "@/components/shell/shortcuts";
import { TopBar } from "@/components/shell/top-bar";
import { Loaded } from "@/components/ui/loaded";
import { useProjects } from "@/components/view/use-projects";
import { useView } from "@/components/view/use-view";
import { TimelineBody } from "./timeline-body";
import { useDispatch } from "./use-dispatch";

export function TimelineScreen({ id }: { id: string }) {
  const { href, ready } = useView();
  const router = useRouter();
  const dispatch = useDispatch(id);
  // The dispatch waits for its project to be known, so until then a failure is that request's.
  const { error, mutate } = useProjects({ revalidateOnMount: false });
  useShortcut("close", () => router.push(href("/dispatches")));
  return (
    <>
      <TopBar>
        <Link href={href("/dispatches")} prefetch={false} className="link font-medium text-soft">
          Dispatches
        </Link>
        <ChevronRight className="size-3.5 text-faint" />
        <h1 className="min-w-0 flex-1 truncate font-mono text-xs">{id}</h1>
      </TopBar>
      <Loaded request={ready ? dispatch : { ...dispatch, error, mutate }} what="the dispatch" height="h-[60dvh]">
        {(reply) => <TimelineBody dispatch={reply} />}
      </Loaded>
    </>
  );
}
