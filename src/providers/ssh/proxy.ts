import { once } from "node:events";
import { request } from "node:http";
import { connect, isIP, type Socket } from "node:net";
import ipaddr from "ipaddr.js";
import { readByte, readBytes } from "./read-bytes.js";

export interface Endpoint {
  readonly host: string;
  readonly port: number;
}

export interface ProxyServer extends Endpoint {
  readonly protocol: "http" | "socks5";
  readonly login?: { readonly user: string; readonly password: string };
}

const DIAL_MILLISECONDS = 15_000;
const SOCKS = { version: 5, noLogin: 0, passwordLogin: 2, connect: 1, ipv4: 1, name: 3, ipv6: 4 };

export const formatEndpoint = ({ host, port }: Endpoint): string => `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;

async function dial({ host, port }: Endpoint, signal: AbortSignal): Promise<Socket> {
  // Whoever uses the socket next hears of its errors. None may go unheard in between.
  const socket = connect({ host, port, signal, noDelay: true }).on("error", () => {});
  socket.setTimeout(DIAL_MILLISECONDS, () => socket.destroy(new Error("no answer")));
  await once(socket, "connect");
  return socket.setTimeout(0);
}

async function askHttpProxy(socket: Socket, { login }: ProxyServer, target: Endpoint): Promise<void> {
  const path = formatEndpoint(target);
  const basic = login && Buffer.from(`${login.user}:${login.password}`).toString("base64");
  const headers = { Host: path, ...(basic && { "Proxy-Authorization": `Basic ${basic}` }) };
  const asked = request({ method: "CONNECT", path, headers, createConnection: () => socket }).end();
  const [{ statusCode }, , head] = await once(asked, "connect");
  if (statusCode < 200 || statusCode > 299) throw new Error(`the proxy answered with status ${statusCode}`);
  // An SSH server speaks first, so its greeting may have come with the answer.
  socket.unshift(head);
}

function counted(text: string): Buffer {
  const bytes = Buffer.from(text);
  if (bytes.length > 255) throw new Error("SOCKS5 takes no name or password of over 255 bytes");
  return Buffer.concat([Buffer.of(bytes.length), bytes]);
}

/** RFC 1928, with the login of RFC 1929. The proxy resolves a name. */
async function askSocksProxy(socket: Socket, { login }: ProxyServer, { host, port }: Endpoint): Promise<void> {
  const methods = login ? [SOCKS.noLogin, SOCKS.passwordLogin] : [SOCKS.noLogin];
  socket.write(Buffer.of(SOCKS.version, methods.length, ...methods));
  const [version, method] = await readBytes(socket, 2);
  if (version !== SOCKS.version) throw new Error("the proxy does not speak SOCKS5");
  if (login && method === SOCKS.passwordLogin) {
    socket.write(Buffer.concat([Buffer.of(1), counted(login.user), counted(login.password)]));
    if ((await readBytes(socket, 2))[1] !== 0) throw new Error("the proxy refused the login");
  } else if (method !== SOCKS.noLogin) throw new Error("the proxy asks for a login");
  const address = isIP(host)
    ? [isIP(host) === 4 ? SOCKS.ipv4 : SOCKS.ipv6, ...ipaddr.parse(host).toByteArray()]
    : [SOCKS.name, ...counted(host)];
  socket.write(Buffer.of(SOCKS.version, SOCKS.connect, 0, ...address, port >> 8, port & 0xff));
  const [, reply, , kind] = await readBytes(socket, 4);
  if (reply !== 0) throw new Error(`the proxy answered with SOCKS5 error ${reply}`);
  const boundAddress = kind === SOCKS.name ? await readByte(socket) : kind === SOCKS.ipv4 ? 4 : 16;
  await readBytes(socket, boundAddress + 2);
}

/** A connection to the target, which lasts until the signal. */
export async function reach(target: Endpoint, proxy: ProxyServer | undefined, signal: AbortSignal): Promise<Socket> {
  const socket = await dial(proxy ?? target, signal);
  if (proxy) await (proxy.protocol === "http" ? askHttpProxy : askSocksProxy)(socket, proxy, target);
  return socket;
}
