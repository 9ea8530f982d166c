import type { Duplex } from "node:stream";
import ssh2, { type Algorithms, type AnyAuthMethod, type Client, type ServerHostKeyAlgorithm } from "ssh2";
import { messageOf } from "../../system/faults.js";
import { type Agent, identitiesOf } from "./agent.js";
import { distrustOf, isCertificate } from "./certificate.js";
import { type Identity, keyTypeFor, SIGNATURE_ALGORITHMS, typeOf } from "./keys.js";
import type { Endpoint } from "./proxy.js";
import { acceptHostCertificates, CERTIFICATE_ALGORITHMS, loginsByKey } from "./ssh2-certificates.js";

/** An SSH server, and how to log in there. */
export interface Account extends Endpoint {
  readonly user: string;
  readonly password?: string;
  readonly identities: readonly Identity[];
  readonly agent?: Agent;
  /** The server must have one of these keys, or a certificate that one has signed. */
  readonly trust?: { readonly argument: string; readonly keys: readonly Buffer[] };
}

export interface LoginOptions {
  /** Opens a connection to the server. */
  open(): Promise<Duplex>;
  now(): number;
  readonly signal: AbortSignal;
}

/** A host that has not answered for two minutes is taken as gone. */
const KEEP_ALIVE = { keepaliveInterval: 2000, keepaliveCountMax: 60 };

class UntrustedCertificate extends Error {}

function algorithmsFor({ trust }: Account, asksForCertificate: boolean): Algorithms {
  // A server has keys of several types, and presents the first that is asked for.
  const isTrusted = (algorithm: string): boolean => !!trust?.keys.some((key) => typeOf(key) === keyTypeFor(algorithm));
  const plain = SIGNATURE_ALGORITHMS.toSorted((a, b) => Number(isTrusted(b)) - Number(isTrusted(a)));
  return {
    serverHostKey: [...(asksForCertificate ? CERTIFICATE_ALGORITHMS : []), ...plain] as ServerHostKeyAlgorithm[],
    // Old appliances have nothing newer.
    kex: { prepend: [], append: ["diffie-hellman-group14-sha1"], remove: [] },
  };
}

/** A way to log in, under the name that servers have for its method. */
type Way = readonly [method: string, label: string, step: () => AnyAuthMethod];

function waysFor(account: Account, ofAgent: readonly Identity[], client: Client): Way[] {
  const { user: username, password, identities } = account;
  const stepFor = loginsByKey(client);
  const byKey = (label: string, identity: Identity): Way => ["publickey", label, () => stepFor(username, identity)];
  const byPassword = (password: string): Way[] => [
    ["password", "the password", () => ({ type: "password", username, password })],
    [
      "keyboard-interactive",
      "the password",
      () => ({
        type: "keyboard-interactive",
        username,
        prompt: (_name, _instructions, _language, prompts, answer) => answer(prompts.map(() => password)),
      }),
    ],
  ];
  return [
    ...identities.map((it) => byKey(isCertificate(it.publicKey) ? "the certificate" : "the private key", it)),
    ...(password === undefined ? [] : byPassword(password)),
    ...ofAgent.map((it) => byKey("the agent's keys", it)),
  ];
}

async function handshake(account: Account, options: LoginOptions, asksForCertificate: boolean): Promise<Client> {
  const { user: username, host, agent, trust } = account;
  const { signal } = options;
  let agentFault = "";
  const ofAgent = await (agent ? identitiesOf(agent, signal) : Promise.resolve([])).catch((caught: unknown) => {
    agentFault = `. The agent cannot be used: ${messageOf(caught)}`;
    return [];
  });
  const sock = await options.open();
  const client = new ssh2.Client();
  return new Promise((resolve, reject) => {
    const tried = new Set<string>();
    client.on("ready", () => resolve(client)).on("error", reject);
    client.on("close", () => reject(new Error("the server closed the connection")));
    client.on("change password", () => reject(new Error(`the password of ${username} has expired`)));
    client.connect({
      sock,
      username,
      agent: agent?.socket,
      readyTimeout: 0,
      ...KEEP_ALIVE,
      algorithms: algorithmsFor(account, asksForCertificate),
      hostVerifier(presented: Buffer): boolean {
        const distrust = trust && distrustOf(presented, host, trust.keys, options.now());
        if (!distrust) return true;
        const Refusal = isCertificate(presented) ? UntrustedCertificate : Error;
        reject(new Refusal(`the host does not match ${trust.argument}: ${distrust}`));
        return false;
      },
      authHandler(methods: readonly string[] | null, _isPartial, next) {
        if (!methods) return next({ type: "none", username });
        const index = ways.findIndex(([method]) => methods.includes(method));
        const [way] = index < 0 ? [] : ways.splice(index, 1);
        if (way) {
          const [, label, step] = way;
          tried.add(label);
          return next(step());
        }
        const outcome = tried.size > 0 ? `it refused ${[...tried].join(" and ")}` : "nothing that is given fits";
        reject(
          new Error(`${username} cannot log in: the server takes ${methods.join(", ")}, and ${outcome}${agentFault}`),
        );
      },
    });
    if (asksForCertificate) acceptHostCertificates(client);
    const ways = waysFor(account, ofAgent, client);
  });
}

/** Nothing of the account is sent before the host has passed its check. The caller closes what `open` has opened. */
export function logIn(account: Account, options: LoginOptions): Promise<Client> {
  return handshake(account, options, account.trust !== undefined).catch((caught: unknown) => {
    if (!(caught instanceof UntrustedCertificate)) throw caught;
    // The trusted key may be another of the host's keys than the one in its certificate.
    return handshake(account, options, false).catch((second: unknown) => {
      throw messageOf(second).startsWith("the host does not match") ? caught : second;
    });
  });
}
