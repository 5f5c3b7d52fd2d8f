import pLimit, { type LimitFunction } from "p-limit";
import QuickLRU from "quick-lru";
import { LegworkError } from "@/lib/base/errors";
import type { Progress } from "@/lib/contract/schemas/simulate";
import { type Ask, SimulatorProcess } from "./process";

const IDLE: Progress = { stage: "idle", done: null, total: null };
const PROCESSES = 3;
/** For one project, so that it cannot fill the queue for the others. */
const MOST_WAITING = 32;

/**
 * Shares the simulator's processes between projects. A project uses one at a time, and its next request goes behind
 * those of the other projects that are waiting.
 */
export class Simulator {
  /** The least recently used comes first. */
  private readonly processes = new Set(Array.from({ length: PROCESSES }, () => new SimulatorProcess()));
  private readonly busy = new Set<SimulatorProcess>();
  private readonly waiting: ((process: SimulatorProcess) => void)[] = [];
  private readonly queues = new Map<string, { queued: LimitFunction; length: number; progress: Progress }>();
  /** The windows that callers have named, by scope and name. A process may since have let one go. */
  readonly snapshots = new QuickLRU<string, { key: string; readAt: string }>({ maxSize: 256 });

  /** The process that holds a project's fitted windows. */
  processOf(project: string): SimulatorProcess | undefined {
    return [...this.processes].find(({ projects }) => projects.has(project));
  }

  progressOf(project: string): Progress {
    return this.queues.get(project)?.progress ?? IDLE;
  }

  async inTurn<Result>(project: string, work: (ask: Ask) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const queue = this.queues.get(project) ?? { queued: pLimit(1), length: 0, progress: IDLE };
    if (queue.length >= MOST_WAITING) {
      const detail = `${MOST_WAITING} of this project's simulations are already waiting. Try again in a moment.`;
      throw new LegworkError("unavailable", detail);
    }
    this.queues.set(project, queue);
    queue.length++;
    try {
      return await queue.queued(async () => {
        const process = await this.take(project);
        this.processOf(project)?.projects.delete(project);
        process.projects.add(project);
        process.onProgress = (progress) => Object.assign(queue, { progress });
        return process.run(work, signal).finally(() => this.release(process));
      });
    } finally {
      if (--queue.length === 0) this.queues.delete(project);
    }
  }

  /** Projects keep apart where they can, since stopping one's simulation drops every window in its process. */
  private async take(project: string): Promise<SimulatorProcess> {
    const free = [...this.processes].filter((process) => !this.busy.has(process));
    const own = free.find(({ projects }) => projects.has(project));
    const process = own ?? free.find(({ projects }) => projects.size === 0) ?? free[0];
    if (!process) return new Promise((resolve) => this.waiting.push(resolve));
    this.busy.add(process);
    return process;
  }

  private release(process: SimulatorProcess): void {
    this.processes.delete(process);
    this.processes.add(process);
    const next = this.waiting.shift();
    if (next) next(process);
    else this.busy.delete(process);
  }
}
