import { ScrollX } from "@/components/ui/scroll-x";
import { formatCount } from "@/lib/format/numbers";
import type { LineNote } from "@/lib/wire/ingest";

export function LineNotes({ title, notes, total }: { title: string; notes: LineNote[]; total: number }) {
  if (notes.length === 0) return null;
  return (
    <ScrollX label={title} className="max-h-56 border-t bg-canvas px-4 py-2.5 text-xs">
      <p className="mb-1 font-medium">
        {title}
        {total > notes.length && ` (the first ${notes.length} of ${formatCount(total)})`}
      </p>
      <ul className="grid gap-1">
        {notes.map(({ line, path, message }) => (
          <li key={`${line} ${path} ${message}`} className="flex gap-3">
            <span className="min-w-14 shrink-0 text-faint tabular-nums">Line {line}</span>
            <span className="wrap-anywhere text-soft">
              {path && <code className="mr-2 font-mono text-ink">{path}</code>}
              {message}
            </span>
          </li>
        ))}
      </ul>
    </ScrollX>
  );
}
