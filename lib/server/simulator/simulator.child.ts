import type { Order, Response } from "./process";
import { workbench } from "./workbench";

/** If the server has gone meanwhile, nobody is left to tell, and the closed channel ends this process. */
function respond(response: Response): void {
  process.send?.(response, undefined, undefined, () => {});
}

const tasks = workbench((stage, done = null, total = null) => respond({ progress: { stage, done, total } }));

function carryOut({ task, input }: Order): Response {
  try {
    return { output: (tasks[task] as (input: unknown) => unknown)(input) };
  } catch (error) {
    return { failure: error instanceof Error ? (error.stack ?? error.message) : String(error) };
  }
}

process.on("message", (order: Order) => respond(carryOut(order)));
