import { once } from "node:events";
import { createServer } from "node:http";
import { expect, it, onTestFinished, vi } from "vitest";
import { awaitSimulation } from "@/lib/cli/progress";

it("prints each stage of a slow simulation once, and then gives its reply", async () => {
  const stages = [
    { stage: "reading", done: 3000, total: 12_000 },
    { stage: "reading", done: 9000, total: 12_000 },
    { stage: "searching", done: 1, total: null },
  ];
  let finish;
  const reply = new Promise((resolve) => {
    finish = resolve;
  });
  const server = createServer((_, response) => {
    if (stages.length === 0) finish("the reply");
    else response.setHeader("content-type", "application/json").end(JSON.stringify(stages.shift()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  vi.stubEnv("TERM", "dumb");
  onTestFinished(() => {
    write.mockRestore();
    vi.unstubAllEnvs();
    server.close().closeAllConnections();
  });

  expect(await awaitSimulation({ url: `http://127.0.0.1:${server.address().port}` }, reply)).toBe("the reply");
  expect(write.mock.calls).toEqual([["Read 3,000 of about 12,000 dispatches…\n"], ["Tried 1 policy…\n"]]);
});
