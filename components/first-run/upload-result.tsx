import clsx from "clsx";
import { formatCount, plural } from "@/lib/format/numbers";
import type { IngestReply } from "@/lib/wire/ingest";
import { LineNotes } from "./line-notes";
import type { Upload } from "./upload";

export function UploadResult({ upload }: { upload: Upload }) {
  const reply = upload.state === "answered" ? upload.reply : null;
  const troubled = upload.state === "refused" || Boolean(reply?.rejected);
  return (
    <li className="overflow-hidden rounded-lg border">
      <p className="flex flex-wrap justify-between gap-x-4 px-4 py-2.5">
        <span className="truncate font-medium">{upload.name}</span>
        <span className={clsx("tabular-nums", troubled ? "text-failed-ink" : "text-faint")}>
          {upload.state === "sending" && "Sending…"}
          {upload.state === "refused" && upload.detail}
          {reply && counts(reply)}
        </span>
      </p>
      {reply && <LineNotes title="Refused lines" notes={reply.errors} total={reply.rejected} />}
      {reply && <LineNotes title="Warnings" notes={reply.warnings} total={reply.warnings.length} />}
    </li>
  );
}

function counts({ accepted, duplicates, skipped, rejected }: IngestReply): string {
  const parts = [
    `${formatCount(accepted)} accepted`,
    duplicates > 0 && plural(duplicates, "duplicate"),
    skipped > 0 && `${formatCount(skipped)} skipped`,
    rejected > 0 && `${formatCount(rejected)} rejected`,
  ];
  return parts.filter(Boolean).join(", ");
}
