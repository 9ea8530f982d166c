// A client of ssh-agent. ssh2's own drops the certificates and the hardware keys that an agent holds.
import { readFile } from "node:fs/promises";
import { connect } from "node:net";
import { type Identity, parsePrivateKey, parsePublicKey } from "./keys.js";
import { readBytes } from "./read-bytes.js";
import { strings, uint32, WireReader } from "./wire.js";

/** The numbers of the requests. Each answer has the next one. */
const [REQUEST_IDENTITIES, SIGN_REQUEST] = [11, 13];
const SIGN_FLAGS: Readonly<Record<string, number>> = { "rsa-sha2-256": 2, "rsa-sha2-512": 4 };

export interface Agent {
  readonly socket: string;
  /** The identity to try first: its comment, or the path of its key. */
  readonly preferred?: { readonly name: string; readonly path: string };
}

async function ask({ socket }: Agent, request: number, body: Buffer, signal: AbortSignal): Promise<WireReader> {
  const stream = connect({ path: socket, signal }).on("error", () => {});
  try {
    stream.write(strings(Buffer.concat([Buffer.of(request), body])));
    const answer = await readBytes(stream, (await readBytes(stream, 4)).readUInt32BE());
    if (answer[0] !== request + 1) throw new Error("it refused");
    return new WireReader(answer.subarray(1));
  } finally {
    stream.destroy();
  }
}

async function keysAt(path: string): Promise<Buffer[]> {
  const reads = [path, `${path}.pub`, `${path}-cert.pub`].map(async (file) => {
    const text = await readFile(file, "utf8");
    return parsePublicKey(text) ?? parsePrivateKey(text).publicKey;
  });
  return (await Promise.allSettled(reads)).flatMap((read) => (read.status === "fulfilled" ? [read.value] : []));
}

/** All that the agent holds, with the preferred first: a server allows only a few tries. */
export async function identitiesOf(agent: Agent, signal: AbortSignal): Promise<Identity[]> {
  const { preferred } = agent;
  const wanted = preferred ? await keysAt(preferred.path) : [];
  const answer = await ask(agent, REQUEST_IDENTITIES, Buffer.alloc(0), signal);
  const identities = Array.from({ length: answer.uint32() }, () => {
    const [publicKey, comment] = [answer.bytes(), answer.text()];
    const sign = async (data: Buffer, algorithm: string): Promise<Buffer> => {
      const body = Buffer.concat([strings(publicKey, data), uint32(SIGN_FLAGS[algorithm] ?? 0)]);
      return (await ask(agent, SIGN_REQUEST, body, signal)).bytes();
    };
    const isNamed = preferred !== undefined && comment.endsWith(preferred.name);
    return { publicKey, sign, rank: wanted.some((key) => key.equals(publicKey)) ? 0 : isNamed ? 1 : 2 };
  });
  return identities.sort((a, b) => a.rank - b.rank);
}
