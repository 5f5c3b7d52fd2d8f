// Preloaded into the server under test. It lets the benchmark read the server's memory, and run SQL on the embedded
// database, whose one connection the server holds.

const { createServer } = require("node:http");
const { json } = require("node:stream/consumers");

const socketPath = process.env.BENCH_PROBE;
// The server's own children must not load this.
delete process.env.NODE_OPTIONS;

const ANSWERS = {
  "/memory": () => ({ now: process.memoryUsage.rss(), peak: 1024 * process.resourceUsage().maxRSS }),
  "/query": ({ text, values }) => globalThis.legwork.get("primary").client.unsafe(text, values),
};

createServer(async (request, response) => {
  try {
    response.end(JSON.stringify({ answer: await ANSWERS[request.url](await json(request)) }));
  } catch (error) {
    response.end(JSON.stringify({ error: error.message }));
  }
})
  .listen(socketPath)
  .unref();
