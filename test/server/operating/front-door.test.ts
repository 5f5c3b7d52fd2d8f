import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { expect, it } from "vitest";
import { frontDoor } from "@/lib/server/http/front-door";
import { log } from "@/lib/server/process/log";

log.level = "error";

const MAX_IN_FLIGHT = 256;

it("frees the places of pipelined requests whose connection closed before their turn", async ({ onTestFinished }) => {
  let held = 0;
  const app = ({ url }, response) => (url === "/api/held" ? held++ : response.end());
  const server = createServer(frontDoor(app, { dev: false, proxies: 0, replies: new Map() })).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  const { port } = server.address();
  const status = async () => (await fetch(`http://127.0.0.1:${port}/api/next`)).status;

  for (const round of [1, 2, 3]) {
    const socket = connect(port, "127.0.0.1");
    socket.write("GET /api/held HTTP/1.1\r\nHost: localhost\r\n\r\n".repeat(MAX_IN_FLIGHT));
    await expect.poll(() => held, { timeout: 10_000 }).toBe(round * MAX_IN_FLIGHT);
    expect(await status()).toBe(503);
    socket.destroy();
    await expect.poll(status, { timeout: 10_000 }).toBe(200);
  }
});
