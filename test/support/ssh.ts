import { spawn } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import ssh2, { type ServerChannel } from "ssh2";
import sshpk from "sshpk";
import { readBytes } from "../../src/providers/ssh/read-bytes.js";
import type { Folder } from "./cli.js";
import { listen } from "./proxies.js";

export function newKey() {
  const pair = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const privateKey = pair.privateKey.export({ type: "sec1", format: "pem" }).toString();
  return { privateKey, publicKey: sshpk.parsePrivateKey(privateKey).toPublic().toString("ssh") };
}

/** A text is a template, and the quotes in one that is a single interpolation stay as they are. */
const written = (value: unknown) => (/^\$\{.*\}$/.test(String(value)) ? `"${value}"` : JSON.stringify(value));

export const block = (header: string, values: Record<string, unknown>, ...inner: string[]) =>
  [`${header} {`, ...Object.entries(values).map(([name, it]) => `${name} = ${written(it)}`), ...inner, "}"].join("\n");

export const inline = (...lines: string[]) => block('provisioner "remote-exec"', { inline: lines });

export const provisioned = (connection: Record<string, unknown>, ...provisioners: string[]) =>
  `${block('resource "terraform_data" "a"', {}, block("connection", connection), ...provisioners)}\n`;

/** Takes one file, as `scp -t` does. */
async function receive(channel: ServerChannel, path: string) {
  channel.write("\0");
  let header = "";
  while (!header.endsWith("\n")) header += await readBytes(channel, 1);
  const [mode, size] = header.slice(1).split(" ");
  channel.write("\0");
  const content = await readBytes(channel, Number(size) + 1);
  writeFileSync(path, content.subarray(0, -1), { mode: Number.parseInt(mode, 8) });
  channel.resume().write("\0");
  return 0;
}

function execute(channel: ServerChannel, command: string, home: string): Promise<number> {
  const target = /^scp -t (\S+)$/.exec(command)?.[1];
  if (target) return receive(channel, join(home, target));
  const child = spawn("/bin/sh", ["-c", command], { cwd: home, stdio: ["ignore", "pipe", "pipe"] });
  channel.resume().on("close", () => child.kill());
  for (const stream of [child.stdout, child.stderr]) stream.pipe(channel, { end: false });
  return new Promise((resolve) => child.on("close", (status) => resolve(status ?? 1)));
}

/**
 * ssh2's own server, on loopback. It runs commands in the folder `home`, gives no terminal, and forwards only to
 * itself. `connection` has the arguments that reach it, but for a credential.
 */
export async function sshServer(folder: Folder, accepted: { password?: string; publicKey?: string }) {
  const [home, hostKey] = [join(folder.root, "remote"), newKey()];
  mkdirSync(home, { recursive: true });
  const seen = { logins: [] as string[], commands: [] as string[], refusals: 0 };
  const server = new ssh2.Server({ hostKeys: [hostKey.privateKey] }, (client) => {
    client.on("error", () => {});
    client.on("authentication", (login) => {
      seen.logins.push(`${login.username} ${login.method}`);
      const key = accepted.publicKey && ssh2.utils.parseKey(accepted.publicKey);
      const isRight =
        login.method === "publickey" && key
          ? key.getPublicSSH().equals(login.key.data) && (!login.signature || key.verify(login.blob, login.signature))
          : login.method === "password" && login.password === accepted.password;
      if (isRight) login.accept();
      else login.reject(["publickey", "password"]);
    });
    client.on("tcpip", (accept) => splice(accept(), connect(port, "127.0.0.1")));
    client.on("session", (accept) =>
      accept().on("exec", async (start, _reject, { command }) => {
        seen.commands.push(command);
        const channel = start();
        channel.exit(await execute(channel, command, home));
        channel.end();
      }),
    );
  });
  const port = await listen(
    createServer((socket) => (seen.refusals-- > 0 ? socket.destroy() : server.injectSocket(socket.setNoDelay()))),
  );
  const connection = { host: "127.0.0.1", port, script_path: "script_%RAND%.sh", timeout: "1ms" };
  return { home, seen, connection, hostKey: hostKey.publicKey };
}

function splice(client: NodeJS.ReadWriteStream, upstream: Socket) {
  for (const stream of [client, upstream]) stream.on("error", () => upstream.destroy());
  client.pipe(upstream).pipe(client);
}

/** A proxy that wants the login me:PROXY-word, and leads only to loopback. It notes each port that is asked for. */
export async function proxyServer(scheme: "http" | "socks5") {
  const asked: number[] = [];
  const lead = (client: Socket, port: number, answer: Buffer) => {
    asked.push(port);
    const upstream = connect(port, "127.0.0.1").on("error", () => client.destroy());
    // The server's greeting comes in one piece with the answer, as it may from a real proxy.
    upstream.once("data", (greeting) => {
      client.write(Buffer.concat([answer, greeting]));
      splice(client, upstream);
    });
  };
  const http = createHttpServer().on("connect", ({ url, headers }, client: Socket) => {
    if (headers["proxy-authorization"] !== `Basic ${btoa("me:PROXY-word")}`) client.end("HTTP/1.1 407 Log in\r\n\r\n");
    else lead(client, Number(url.split(":").at(-1)), Buffer.from("HTTP/1.1 200 OK\r\n\r\n"));
  });
  const socks = createServer(async (client) => {
    const counted = async () => readBytes(client, (await readBytes(client, 1))[0]);
    await readBytes(client, 1).then(counted);
    client.write(Buffer.of(5, 2));
    const login = `${await readBytes(client, 1).then(counted)}:${await counted()}`;
    if (login !== "me:PROXY-word") return void client.end(Buffer.of(1, 1));
    client.write(Buffer.of(1, 0));
    const [, , , kind] = await readBytes(client, 4);
    await (kind === 3 ? counted() : readBytes(client, kind === 1 ? 4 : 16));
    lead(client, (await readBytes(client, 2)).readUInt16BE(), Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
  });
  const connection = {
    proxy_scheme: scheme,
    proxy_host: "127.0.0.1",
    proxy_port: await listen(scheme === "http" ? http : socks),
    proxy_user_name: "me",
    proxy_user_password: "PROXY-word",
  };
  return { asked, connection };
}
