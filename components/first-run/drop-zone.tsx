import { FileUp } from "lucide-react";
import { type ChangeEvent, type DragEvent, useState } from "react";

export function DropZone({ disabled, onFiles }: { disabled: boolean; onFiles: (files: File[]) => void }) {
  const [over, setOver] = useState(false);

  function hover(event: DragEvent) {
    event.preventDefault();
    setOver(true);
  }

  function drop(event: DragEvent) {
    event.preventDefault();
    setOver(false);
    if (!disabled) onFiles([...event.dataTransfer.files]);
  }

  function pick({ target }: ChangeEvent<HTMLInputElement>) {
    onFiles([...(target.files ?? [])]);
    // Otherwise choosing the same file again, once it is mended, would do nothing.
    target.value = "";
  }

  return (
    <label
      onDragOver={hover}
      onDragLeave={() => setOver(false)}
      onDrop={drop}
      data-over={over}
      className="flex cursor-pointer flex-col items-center gap-1 rounded-lg border border-edge border-dashed px-4 py-7 text-center outline-accent hover:bg-canvas has-focus-visible:outline-2 data-[over=true]:border-accent data-[over=true]:bg-accent-wash"
    >
      <FileUp className="mb-1 size-5 text-faint" strokeWidth={1.5} />
      <span className="font-medium">
        Drop files here, or <span className="text-accent">choose them</span>
      </span>
      <span className="text-faint text-xs">
        Receipts, OTLP JSON, or what Murmur, Vakyartha, Roder and xeno write. Prompts are never stored.
      </span>
      <input type="file" multiple disabled={disabled} onChange={pick} className="sr-only" />
    </label>
  );
}
