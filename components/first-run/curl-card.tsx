import { CopyButton } from "@/components/ui/copy-button";
import { Panel } from "@/components/ui/panel";
import { ScrollX } from "@/components/ui/scroll-x";
import { sampleCurl } from "./sample-curl";

export function CurlCard({ project }: { project: string }) {
  const command = sampleCurl(location.origin, project);
  return (
    <Panel title="Post a receipt" aside={<CopyButton text={command} label="Copy" />} className="overflow-hidden">
      <ScrollX label="The curl command">
        <pre className="w-max min-w-full border-t bg-canvas px-4 py-3 font-mono text-soft text-xs leading-5">
          {command}
        </pre>
      </ScrollX>
    </Panel>
  );
}
