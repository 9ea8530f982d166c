import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** The smallest server of the http backend: one state and no lock, until the test ends. */
export async function serveState(initial?: Buffer) {
  const served = { address: "", content: initial, refusesWrites: false };
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    if (request.method === "GET") response.write(served.content ?? "");
    else if (served.refusesWrites) response.statusCode = 403;
    else served.content = body;
    response.end();
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  served.address = `http://127.0.0.1:${(server.address() as AddressInfo).port}/state`;
  return served;
}
