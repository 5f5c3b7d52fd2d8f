import { servedDatabase } from "@/lib/db/database";
import { versionWithin } from "@/lib/db/health";
import { refuseNewer } from "@/lib/db/version";
import { problemFor } from "@/lib/http/problem";

export const dynamic = "force-dynamic";

const TIMEOUT_MS = 10_000;

/** Not a `route`: a probe may call it by any host name. */
export async function GET(): Promise<Response> {
  try {
    refuseNewer(await versionWithin(servedDatabase(), TIMEOUT_MS));
    return Response.json({ status: "ok" });
  } catch (error) {
    return problemFor(error);
  }
}
