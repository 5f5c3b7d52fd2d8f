import { type ChildProcess, fork } from "node:child_process";
import { childScript } from "@/lib/child-script";
import { LegworkError } from "@/lib/errors";
import { oneAtATime } from "@/lib/one-at-a-time";
import { processWide } from "@/lib/process-wide";
import type { Workbench } from "./workbench";

type Task = keyof Workbench;
export type Order = { task: Task; input: unknown };
export type Response = { output: unknown } | { failure: string };

export type Ask = <Name extends Task>(
  task: Name,
  ...input: Parameters<Workbench[Name]>
) => Promise<ReturnType<Workbench[Name]>>;

const MOST_WAITING = 32;
const TASK_TIMEOUT_MS = 300_000;
/** After this long without work the process ends, and its fitted windows with it. */
const IDLE_MS = 900_000;
const HEAP_MB = 768;

/** The simulator's own process, so that no fit or replay holds up the server. It serves one request at a time. */
class SimulatorProcess {
  private child: ChildProcess | null = null;
  private readonly queued = oneAtATime();
  private waiting = 0;
  private idle: NodeJS.Timeout | undefined;

  get pid(): number | undefined {
    return this.child?.pid;
  }

  /** Runs `work` once earlier requests are done, unless its caller has gone by then. */
  async inTurn<Result>(work: (ask: Ask) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    if (this.waiting >= MOST_WAITING) {
      throw new LegworkError("unavailable", `${MOST_WAITING} simulations are already waiting. Try again in a moment.`);
    }
    this.waiting++;
    clearTimeout(this.idle);
    const turn = this.queued(() => {
      if (signal?.aborted) throw new LegworkError("unavailable", "The request was given up before its turn came.");
      this.child ??= this.start();
      const { child } = this;
      return work(((task, input) => ask(child, { task, input })) as Ask);
    });
    try {
      return await turn;
    } finally {
      if (--this.waiting === 0) this.idle = setTimeout(() => this.child?.kill(), IDLE_MS).unref();
    }
  }

  private start(): ChildProcess {
    const { path, execArgv } = childScript("simulation/simulator");
    const child = fork(path, [], {
      execArgv: [...execArgv, `--max-old-space-size=${HEAP_MB}`],
      serialization: "advanced",
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    const forget = () => {
      if (this.child === child) this.child = null;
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

function ask(child: ChildProcess, order: Order): Promise<unknown> {
  return new Promise((resolve, reject) => {
    function settle(outcome: () => void): void {
      clearTimeout(timer);
      child.off("message", onResponse).off("exit", onLoss).off("error", onLoss);
      outcome();
    }
    function onResponse(response: Response): void {
      settle(() => ("failure" in response ? reject(new Error(response.failure)) : resolve(response.output)));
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

export function simulatorProcess(): SimulatorProcess {
  return processWide("simulator", () => new SimulatorProcess());
}
