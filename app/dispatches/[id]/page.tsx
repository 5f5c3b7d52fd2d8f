import { TimelineScreen } from "@/components/timeline/timeline-screen";

export const metadata = { title: "Dispatch" };

export default async function DispatchPage({ params }: { params: Promise<{ id: string }> }) {
  // Next hands a page its segment still percent-encoded.
  return <TimelineScreen id={decodeURIComponent((await params).id)} />;
}
