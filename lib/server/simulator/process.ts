import { type ChildProcess, fork } from "node:child_process";
import { LegworkError } from "@/lib/base/errors";
import type { Progress } from "@/lib/contract/schemas/simulate";
import { childScript } from "@/lib/server/process/child-script";
import type { Workbench } from "./workbench";

type Task = keyof Workbench;
export type Order = { task: Task; input: unknown };
export type Response = { output: unknown } | { failure: string } | { progress: Progress };

export type Ask = <Name extends Task>(
  task: Name,
  ...input: Parameters<Workbench[Name]>
) => Promise<ReturnType<Workbench[Name]>>;

const TASK_TIMEOUT_MS = 300_000;
/** After this long without work the process ends, and its fitted windows with it. */
const IDLE_MS = 900_000;
/** A task whose caller has gone gets this long to finish, since stopping it costs the process its fitted windows. */
const GRACE_MS = 2000;
const HEAP_MB = 768;

/** A process of the simulator's, so that no fit or replay holds up the server. It serves one request at a time. */
export class SimulatorProcess {
  /** The projects whose latest request it served. */
  readonly projects = new Set<string>();
  onProgress: (progress: Progress) => void = () => {};
  private child: ChildProcess | null = null;
  private stopping: NodeJS.Timeout | undefined;

  get pid(): number | undefined {
    return this.child?.pid;
  }

  /** Runs `work` for as long as its caller waits. A task under way cannot be interrupted, so its process is ended. */
  async run<Result>(work: (ask: Ask) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    if (signal?.aborted) throw givenUp();
    clearTimeout(this.stopping);
    this.child ??= this.start();
    const { child } = this;
    const onAbort = () => this.stopAfter(GRACE_MS);
    signal?.addEventListener("abort", onAbort);
    try {
      return await work(((task, input) => {
        return signal?.aborted ? Promise.reject(givenUp()) : ask(child, { task, input }, this.onProgress);
      }) as Ask);
    } catch (error) {
      throw signal?.aborted ? givenUp() : error;
    } finally {
      signal?.removeEventListener("abort", onAbort);
      this.stopAfter(IDLE_MS);
    }
  }

  private stopAfter(delayMs: number): void {
    clearTimeout(this.stopping);
    this.stopping = setTimeout(() => this.stop(), delayMs).unref();
  }

  private stop(): void {
    this.child?.kill("SIGKILL");
    this.child = null;
    this.projects.clear();
  }

  private start(): ChildProcess {
    const { path, execArgv } = childScript("server/simulator/simulator");
    const child = fork(path, [], {
      execArgv: [...execArgv, `--max-old-space-size=${HEAP_MB}`],
      serialization: "advanced",
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    const forget = () => {
      if (this.child === child) this.stop();
    };
    child.on("exit", forget).on("error", forget);
    // In the middle of a task it would not notice that the server had gone.
    const stop = () => child.kill("SIGKILL");
    process.once("exit", stop);
    child.once("exit", () => process.off("exit", stop));
    // It must not keep the server alive. While a task is under way, that task's timer does.
    child.unref();
    child.channel?.unref();
    return child;
  }
}

function ask(child: ChildProcess, order: Order, onProgress: (progress: Progress) => void): Promise<unknown> {
  return new Promise((resolve, reject) => {
    function settle(outcome: () => void): void {
      clearTimeout(timer);
      child.off("message", onResponse).off("exit", onLoss).off("error", onLoss);
      outcome();
    }
    function onResponse(response: Response): void {
      if ("progress" in response) onProgress(response.progress);
      else settle(() => ("failure" in response ? reject(new Error(response.failure)) : resolve(response.output)));
    }
    function onLoss(): void {
      const detail =
        "The simulator's process ended before it answered. Try again, with a narrower filter if it recurs.";
      settle(() => reject(new LegworkError("unavailable", detail)));
    }
    function onTimeout(): void {
      const detail = `The simulation was stopped after ${TASK_TIMEOUT_MS / 60_000} minutes. Narrow the filter.`;
      child.off("exit", onLoss).once("exit", () => settle(() => reject(new LegworkError("too_large", detail))));
      child.kill("SIGKILL");
    }
    const timer = setTimeout(onTimeout, TASK_TIMEOUT_MS);
    child.on("message", onResponse).on("exit", onLoss).on("error", onLoss);
    child.send(order, (error) => error && onLoss());
  });
}

function givenUp(): LegworkError {
  return new LegworkError("unavailable", "The simulation was stopped, since its request was given up.");
}
