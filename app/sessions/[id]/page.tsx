import { SessionScreen } from "@/components/sessions/session-screen";

export const metadata = { title: "Session" };

export default async function SessionPage({ params }: { params: Promise<{ id: string }> }) {
  // Next hands a page its segment still percent-encoded.
  return <SessionScreen id={decodeURIComponent((await params).id)} />;
}
