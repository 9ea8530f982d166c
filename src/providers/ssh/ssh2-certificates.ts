// ssh2 knows no certificates. This file alone reaches into its private parts to add them, which is why package.json
// pins its version. Should those parts change, a handshake or a login fails, and no check is skipped.
import { generateKeyPairSync } from "node:crypto";
import { createRequire } from "node:module";
import type { Client, PublicKeyAuthMethod } from "ssh2";
import { isCertificate, parseCertificate } from "./certificate.js";
import { CERTIFICATE_SUFFIX, type Identity, keyTypeFor, SIGNATURE_ALGORITHMS, typeOf } from "./keys.js";
import { strings } from "./wire.js";

interface KeyExchange {
  readonly sessionID: Buffer;
  readonly negotiated: { serverHostKey: string };
}

interface Protocol {
  _kex: KeyExchange;
  readonly _authsQueue: string[];
  readonly _packetRW: { write: { allocStart: number; alloc(size: number): Buffer; finalize(packet: Buffer): Buffer } };
  readonly _handlers: { EXT_INFO(protocol: Protocol, extensions: { name: string; algs?: string[] }[]): void };
  authNone(user: string): void;
  /** It is called without `sign` to offer a key, and with it once the server would accept that. */
  authPK(user: string, key: unknown, algorithm: unknown, sign?: unknown): void;
}

const USERAUTH_REQUEST = 50;

const load = createRequire(import.meta.url);
const { sendPacket }: { sendPacket(protocol: Protocol, packet: Buffer): void } = load("ssh2/lib/protocol/utils.js");
const { SUPPORTED_SERVER_HOST_KEY }: { SUPPORTED_SERVER_HOST_KEY: string[] } = load("ssh2/lib/protocol/constants.js");

export const CERTIFICATE_ALGORITHMS: readonly string[] = SIGNATURE_ALGORITHMS.map((it) => it + CERTIFICATE_SUFFIX);
SUPPORTED_SERVER_HOST_KEY.push(...CERTIFICATE_ALGORITHMS);

/** ssh2 begins a login by key only with a key that it can read. This one is never sent. */
const STAND_IN = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "sec1", format: "pem" });

const protocolOf = (client: Client): Protocol => Reflect.get(client, "_protocol");

/**
 * ssh2 compares the type of what the server presents with the agreed algorithm, and stores it. It then reads it once
 * for the hash that the server has signed, and again for the key to check that signature with.
 */
function expectCertificate(exchange: KeyExchange): void {
  const { negotiated } = exchange;
  const algorithm = negotiated.serverHostKey;
  negotiated.serverHostKey = keyTypeFor(algorithm);
  let [presented, reads]: [Buffer, number] = [Buffer.alloc(0), 0];
  Object.defineProperty(exchange, "_hostKey", {
    get: () => (reads++ === 0 ? presented : parseCertificate(presented).key),
    set(certificate: Buffer) {
      presented = certificate;
      negotiated.serverHostKey = algorithm.replace(CERTIFICATE_SUFFIX, "");
    },
  });
}

/** Lets a client that has just been told to connect take a host's certificate. Its `hostVerifier` judges that. */
export function acceptHostCertificates(client: Client): void {
  let current = protocolOf(client)._kex;
  Object.defineProperty(protocolOf(client), "_kex", {
    get: () => current,
    set(exchange: KeyExchange) {
      current = exchange;
      if (exchange?.negotiated.serverHostKey.endsWith(CERTIFICATE_SUFFIX)) expectCertificate(exchange);
    },
  });
}

/** The name under which an identity is offered, and that of its signature. */
function algorithmsOf({ publicKey }: Identity, accepted: readonly string[]): [offered: string, signing: string] {
  const type = typeOf(publicKey);
  if (!type.startsWith("ssh-rsa")) return [type, type.replace(CERTIFICATE_SUFFIX, "")];
  const signing = ["rsa-sha2-256", "rsa-sha2-512"].find((it) => accepted.includes(it)) ?? "ssh-rsa";
  return [isCertificate(publicKey) ? signing + CERTIFICATE_SUFFIX : signing, signing];
}

/** Takes over such a client's logins by key (RFC 4252, section 7). The result makes a step for its `authHandler`. */
export function loginsByKey(client: Client): (username: string, identity: Identity) => PublicKeyAuthMethod {
  const protocol = protocolOf(client);
  let accepted: readonly string[] = [];
  protocol._handlers.EXT_INFO = (_, extensions) => {
    accepted = extensions.find(({ name }) => name === "server-sig-algs")?.algs ?? accepted;
  };
  const send = (payload: Buffer): void => {
    const { write } = protocol._packetRW;
    const [start, packet] = [write.allocStart, write.alloc(payload.length)];
    packet.set(payload, start);
    protocol._authsQueue.push("publickey");
    sendPacket(protocol, write.finalize(packet));
  };
  return (username, identity) => {
    const [offered, signing] = algorithmsOf(identity, accepted);
    protocol.authPK = (_user, _key, _algorithm, isWanted) => {
      const request = Buffer.concat([
        Buffer.of(USERAUTH_REQUEST),
        strings(username, "ssh-connection", "publickey"),
        Buffer.of(isWanted ? 1 : 0),
        strings(offered, identity.publicKey),
      ]);
      if (!isWanted) return send(request);
      identity
        .sign(Buffer.concat([strings(protocol._kex.sessionID), request]), signing)
        .then(
          (signature) => send(Buffer.concat([request, strings(signature)])),
          // An agent may decline to sign. The server refuses this request, which leads to the next way.
          () => protocol.authNone(username),
        )
        // The connection has ended meanwhile, and has said why.
        .catch(() => {});
    };
    return { type: "publickey", username, key: STAND_IN };
  };
}
