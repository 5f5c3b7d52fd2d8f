import { type ReactElement, type ReactNode, useEffect, useState } from "react";
import { useSWRConfig } from "swr";
import { apiUrl, changeSlowly, requestWithProgress, type Watch, withJson } from "@/components/shared/api/request";
import { useMay } from "@/components/shared/api/viewer";
import { useView } from "@/components/shared/filter/use-view";
import { ConfirmButton } from "@/components/shared/ui/modal";
import { formatCount, formatExactUsd, plural } from "@/lib/base/numbers";
import type { Repriced } from "@/lib/contract/schemas/price";

const TYPING_MS = 300;

interface RepricingProps {
  /** The URL for the dry run. With null, no request is made. */
  url: string | null;
  method: "POST" | "PUT" | "DELETE";
  body?: object;
  /** A problem that the form already shows. */
  shownProblem?: string | null;
}

/** What a request will do to stored costs, in figures, from a dry run of it. */
export function Repricing({ url, method, body, shownProblem }: RepricingProps) {
  const [answer, setAnswer] = useState<{ preview?: Repriced; problem?: string; progress?: string }>({});
  const json = JSON.stringify(body);
  useEffect(() => {
    setAnswer({});
    const asking = new AbortController();
    const show = (news: typeof answer) => asking.signal.aborted || setAnswer(news);
    const init = json ? withJson(method, JSON.parse(json)) : { method };
    const ask = () =>
      requestWithProgress<Repriced, string>(
        `${url}&dry_run=true&progress=true`,
        asking.signal,
        (progress) => show({ progress }),
        init,
      ).then(
        (preview) => show({ preview }),
        (error: Error) => show({ problem: error.message }),
      );
    const timer = url ? setTimeout(ask, json ? TYPING_MS : 0) : undefined;
    return () => {
      asking.abort();
      clearTimeout(timer);
    };
  }, [url, method, json]);

  const { preview, problem, progress } = answer;
  const words = progress ? `${progress}…` : inWords(preview);
  return (
    <p aria-live="polite" className="wrap-anywhere min-h-12 rounded-md bg-canvas px-3 py-2 text-soft text-xs">
      {problem && problem !== shownProblem ? <span className="text-failed-ink">{problem}</span> : words}
    </p>
  );
}

function inWords(preview: Repriced | undefined): string {
  if (!preview) return "What this changes will show here.";
  const { repriced, before, after } = preview;
  if (repriced === 0) return "No stored attempt's cost changes.";
  const [was, is] = [before, after].map(({ known_usd }) =>
    known_usd === null ? "unknown" : formatExactUsd(known_usd),
  );
  const unpriced = ` Unpriced: ${formatCount(before.unpriced)} now, ${formatCount(after.unpriced)} after.`;
  const change = `This reprices ${plural(repriced, "attempt")}, whose known spend goes from ${was} to ${is}.`;
  return before.unpriced + after.unpriced === 0 ? change : change + unpriced;
}

interface ConfirmChangeProps {
  trigger: ReactElement;
  question: string;
  detail: string;
  action: string;
  method: "POST" | "DELETE";
  path: string;
  body?: object;
  /** Holds back the preview until the form is filled in. */
  incomplete?: boolean;
  children?: ReactNode;
  onDone: (result: Repriced) => void;
}

/** Asks before a request that reprices what is stored, and then reads everything on the screen again. */
export function ConfirmChange(props: ConfirmChangeProps) {
  const { trigger, question, detail, action, method, path, body, incomplete, onDone, children } = props;
  const { project } = useView();
  const { mutate } = useSWRConfig();
  const url = apiUrl(path, { project: project.name });

  async function confirm(close: () => void, watch: Watch) {
    const result = await changeSlowly<Repriced>(url, body ? withJson(method, body) : { method }, watch);
    close();
    mutate(() => true);
    onDone(result);
  }

  if (!useMay("admin")) return null;
  return (
    <ConfirmButton
      trigger={trigger}
      title={question}
      detail={detail}
      action={action}
      pendingText="Repricing…"
      danger={method === "DELETE"}
      onConfirm={confirm}
    >
      {children}
      <Repricing url={incomplete ? null : url} method={method} body={body} />
    </ConfirmButton>
  );
}
