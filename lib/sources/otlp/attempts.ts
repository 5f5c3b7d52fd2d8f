import { MAX_ATTEMPTS } from "@/lib/ledger/dispatch";
import type { AttemptDraft } from "@/lib/ledger/settle";
import type { Leg } from "@/lib/ledger/words";
import { providerAt } from "../provider-hosts";
import { type Call, told } from "./calls";
import { resultOf } from "./result";
import type { Span } from "./span";

/** An attempt, and when it ended, where a span says so. */
export type SpanAttempt = AttemptDraft & { endMs?: number };

export function legOfCall(call: Call): Leg {
  const host = call.requests[0]?.endpoint?.host;
  return { provider: told(call, "provider") ?? providerAt(host) ?? host ?? null, model: told(call, "model") ?? null };
}

/** How many attempts the Vercel AI SDK says that it made before it gave up. */
export function attemptsGivenUpAfter(spans: readonly Span[]): number | undefined {
  const stated = spans.map(({ error }) => error?.match(/^Failed after (\d+) attempts/)?.[1]).find(Boolean);
  return stated === undefined ? undefined : Math.min(Number(stated), MAX_ATTEMPTS);
}

/** A call's attempts. `earlier` is how many retries of it other calls have already shown. */
export function attemptsOf(call: Call, earlier: number): SpanAttempt[] {
  const { layers, requests } = call;
  const counted = [...layers, ...requests.slice(-1)].flatMap(({ resends }) =>
    resends === undefined ? [] : resends + 1,
  );
  const made = Math.max(1, ...counted, attemptsGivenUpAfter(layers) ?? 1);
  const unseen = Math.max(0, made - earlier - Math.max(1, requests.length));

  const last = requests.at(-1);
  const attempts: SpanAttempt[] = [
    ...Array.from({ length: unseen }, (_, index) => ({
      settlement: "unknown" as const,
      ...(index === 0 && {
        startedAt: call.startMs,
        timeBasis: layers.length > 0 ? ("reported" as const) : ("inferred" as const),
      }),
    })),
    ...requests.slice(0, -1).map((request) => ({ ...retried(resultOf(request, [])), ...timesOf(request) })),
    Object.assign(
      resultOf(last, layers),
      tokensOf(layers),
      last || unseen === 0 ? timesOf(last ?? call) : endOnly(call),
    ),
  ];
  const leg = legOfCall(call);
  return attempts.map((attempt) => Object.assign(attempt, leg));
}

/** A 200 that was followed by another request cannot have been a whole reply. */
function retried(result: AttemptDraft): AttemptDraft {
  return result.settlement === "ok" ? { ...result, settlement: "unknown", fault: "stream" } : result;
}

/** Nested spans repeat one usage. Each half is taken from the innermost that has it, which is nearest the provider. */
function tokensOf(layers: readonly Span[]): Pick<AttemptDraft, "usage" | "estimate"> {
  const prompt = layers.find(({ usage }) => usage?.input != null) ?? layers.find((span) => span.usage ?? span.guessed);
  const { output = null, reasoning = null } = layers.find(({ usage }) => usage?.output != null)?.usage ?? {};
  return {
    usage: prompt?.usage && { ...prompt.usage, output, reasoning },
    estimate: prompt?.guessed && { basis: "runtime", usage: prompt.guessed },
  };
}

function timesOf({ startMs, endMs }: Pick<Span, "startMs" | "endMs">): Partial<SpanAttempt> {
  return { startedAt: startMs, endMs, latencyMs: elapsedMs(startMs, endMs) };
}

/** The span covers earlier attempts and their waits too, so all that it shows of the last is when it ended. */
function endOnly({ endMs }: Call): Partial<SpanAttempt> {
  return { startedAt: endMs, timeBasis: "inferred", endMs };
}

/** To the microsecond, which is as far as the times go. */
export function elapsedMs(fromMs: number, toMs: number): number {
  return Math.max(0, Math.round((toMs - fromMs) * 1000) / 1000);
}
