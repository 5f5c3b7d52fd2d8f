import { CopyButton } from "@/components/ui/copy-button";
import { Panel } from "@/components/ui/panel";
import { ScrollX } from "@/components/ui/scroll-x";

/** `label` names the snippet for a screen reader. */
export function SnippetCard({ title, label, text }: { title: string; label: string; text: string }) {
  return (
    <Panel title={title} aside={<CopyButton text={text} label="Copy" />} className="overflow-hidden">
      <ScrollX label={label}>
        <pre className="w-max min-w-full border-t bg-canvas px-4 py-3 font-mono text-soft text-xs leading-5">
          {text}
        </pre>
      </ScrollX>
    </Panel>
  );
}
