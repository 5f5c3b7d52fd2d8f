import { ApiError, apiUrl, requestJson } from "@/components/api/request";
import type { IngestReply } from "@/lib/wire/ingest";

export type Upload = { name: string } & (
  | { state: "sending" }
  | { state: "answered"; reply: IngestReply }
  | { state: "refused"; detail: string }
);

/** Sends a file whole, since records with no id are told apart by their place in it. */
export async function upload(file: File, project: string, session: string): Promise<Upload> {
  const { name } = file;
  try {
    const reply = await requestJson<IngestReply>(apiUrl("ingest", { project, ...(session && { session }) }), {
      method: "POST",
      body: file,
    });
    return { name, state: "answered", reply };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    // A 400 for a file in which every record was rejected still lists the lines.
    if (isIngestReply(error.body)) return { name, state: "answered", reply: error.body };
    return { name, state: "refused", detail: error.message };
  }
}

export function needsReading(sent: Upload): boolean {
  return sent.state !== "answered" || sent.reply.rejected > 0 || sent.reply.warnings.length > 0;
}

function isIngestReply(body: unknown): body is IngestReply {
  return typeof body === "object" && body !== null && "rejected" in body && "errors" in body;
}
