import { type SyntheticEvent, useRef, useState } from "react";
import { ApiError, type Watch } from "@/components/shared/api/request";

/** Runs what a form or a button does, and keeps why it failed. Once it has reported `progress`, it can be cancelled. */
export function useAction<Event extends SyntheticEvent>(act: (event: Event, watch: Watch) => Promise<unknown>) {
  const [working, setWorking] = useState(false);
  const [problem, setProblem] = useState<string | null>(null);
  const [progress, setProgress] = useState<string | null>(null);
  const running = useRef<AbortController>(null);

  async function submit(event: Event) {
    event.preventDefault();
    if (working) return;
    setWorking(true);
    setProblem(null);
    running.current = new AbortController();
    const watch = { signal: running.current.signal, onProgress: setProgress };
    await act(event, watch).catch((error) => setProblem(error instanceof Error ? error.message : String(error)));
    setWorking(false);
    setProgress(null);
  }

  const cancel = () => progress !== null && running.current?.abort(new ApiError("It was cancelled.", null));
  return { submit, working, problem, progress, cancel, forget: () => setProblem(null) };
}
