import { resolve } from "node:path";
import { fail } from "../../syntax/diagnostic.js";
import type { Environment } from "../../system/environment.js";
import { messageOf } from "../../system/faults.js";
import { parseDuration } from "../../system/time-text.js";
import { toSafeInteger } from "../../values/number.js";
import type { Value } from "../../values/value.js";
import { attributeOf } from "../shape.js";
import type { Agent } from "./agent.js";
import { isCertificate, parseCertificate } from "./certificate.js";
import { type Identity, parsePrivateKey, parsePublicKey } from "./keys.js";
import type { Account } from "./login.js";
import type { ProxyServer } from "./proxy.js";
import type { Platform } from "./remote-path.js";

/** A `connection` block, with its defaults filled in. */
export interface Connection {
  readonly target: Account;
  readonly bastion?: Account;
  readonly proxy?: ProxyServer;
  readonly platform: Platform;
  readonly scriptPath: string;
  readonly timeoutMilliseconds: number;
}

export interface Surroundings {
  readonly directory: string;
  readonly environment: Environment;
  onLine(line: string): void;
}

const SCRIPT_PATHS = { unix: "/tmp/terraform_%RAND%.sh", windows: "C:/windows/temp/terraform_%RAND%.cmd" };
const PROXY_PORTS: ReadonlyMap<string, number> = new Map(Object.entries({ http: 80, https: 443, socks5: 1080 }));
const DEFAULT_TIMEOUT_MILLISECONDS = 5 * 60 * 1000;

function refuse(argument: string, problem: string): never {
  fail("Invalid connection", `Its "${argument}" ${problem}.`);
}

/** As in Terraform, an empty text is the same as none. */
export function textAt(settings: Value, name: string): string | undefined {
  const value = attributeOf(settings, name);
  return (value.kind === "string" && value.value) || undefined;
}

export const localPath = (path: string, { directory, environment }: Surroundings): string =>
  resolve(
    directory,
    path.replace(/^~(?=\/|$)/, (tilde) => environment.HOME ?? tilde),
  );

const hostAt = (block: Value, name: string): string | undefined => textAt(block, name)?.replace(/^\[(.*)\]$/, "$1");

function portAt(block: Value, name: string): number | undefined {
  const value = attributeOf(block, name);
  const port = value.kind === "number" ? (toSafeInteger(value.value) ?? -1) : 0;
  if (port < 0 || port > 65535) refuse(name, "must be a whole number up to 65535");
  return port || undefined;
}

function parsed<Result>(argument: string, parse: () => Result): Result {
  try {
    return parse();
  } catch (caught) {
    return refuse(argument, messageOf(caught));
  }
}

function keyAt(block: Value, name: string): Identity | undefined {
  const text = textAt(block, name);
  return text === undefined ? undefined : parsed(name, () => parsePrivateKey(text));
}

/** The key under its certificate, if there is one, and then by itself. */
function identitiesWith(key: Identity | undefined, block: Value, name: string): Identity[] {
  const text = textAt(block, name);
  if (!key || text === undefined) return key ? [key] : [];
  const publicKey = parsePublicKey(text);
  if (!publicKey || !isCertificate(publicKey)) refuse(name, "holds no certificate. Give the text of a -cert.pub file");
  const certified = parsed(name, () => parseCertificate(publicKey)).key;
  if (!certified.equals(key.publicKey)) refuse(name, "is not for the private key that it comes with");
  return [{ ...key, publicKey }, key];
}

function trustAt(block: Value, argument: string): Account["trust"] {
  const lines = textAt(block, argument)?.trim().split("\n");
  const keys = lines?.map(
    (line) => parsePublicKey(line) ?? refuse(argument, 'must be a public key, such as "ssh-ed25519 AAAA..."'),
  );
  return keys && { argument, keys };
}

function agentOf(block: Value, surroundings: Surroundings): Agent | undefined {
  const [wanted, name] = [attributeOf(block, "agent"), textAt(block, "agent_identity")];
  const socket = surroundings.environment.SSH_AUTH_SOCK;
  if (wanted.kind === "bool" && !wanted.value) return undefined;
  if (socket) return { socket, preferred: name ? { name, path: localPath(name, surroundings) } : undefined };
  const hasOtherWay = textAt(block, "private_key") ?? textAt(block, "password");
  return wanted.kind === "bool" && !hasOtherWay ? refuse("agent", "is true, but SSH_AUTH_SOCK names none") : undefined;
}

function bastionOf(block: Value, target: Account): Account | undefined {
  const host = hostAt(block, "bastion_host");
  if (!host) return undefined;
  const key = keyAt(block, "bastion_private_key");
  const identities = identitiesWith(key ?? target.identities.at(-1), block, "bastion_certificate");
  return {
    host,
    port: portAt(block, "bastion_port") ?? target.port,
    user: textAt(block, "bastion_user") ?? target.user,
    password: textAt(block, "bastion_password") ?? target.password,
    identities: key || textAt(block, "bastion_certificate") ? identities : target.identities,
    agent: target.agent,
    trust: trustAt(block, "bastion_host_key"),
  };
}

function proxyOf(block: Value): ProxyServer | undefined {
  const [host, user] = [hostAt(block, "proxy_host"), textAt(block, "proxy_user_name")];
  if (!host) return undefined;
  const scheme = textAt(block, "proxy_scheme") ?? "http";
  const usualPort = PROXY_PORTS.get(scheme) ?? refuse("proxy_scheme", 'must be "http", "https" or "socks5"');
  return {
    host,
    port: portAt(block, "proxy_port") ?? usualPort,
    // Terraform speaks plain HTTP to a proxy whose scheme is "https" too.
    protocol: scheme === "socks5" ? scheme : "http",
    login: user ? { user, password: textAt(block, "proxy_user_password") ?? "" } : undefined,
  };
}

function timeoutOf(block: Value, { onLine }: Surroundings): number {
  const text = textAt(block, "timeout");
  const milliseconds = text === undefined ? DEFAULT_TIMEOUT_MILLISECONDS : parseDuration(text);
  // Terraform takes the default for such a text, so configurations that have one must still run.
  if (milliseconds === undefined) onLine('The "timeout" is no duration such as "90s", so it is five minutes.');
  return milliseconds ?? DEFAULT_TIMEOUT_MILLISECONDS;
}

/** Takes the known and unmarked value of a block. */
export function readConnection(block: Value, surroundings: Surroundings): Connection {
  if ((textAt(block, "type") ?? "ssh") !== "ssh") refuse("type", 'must be "ssh"');
  const platform = textAt(block, "target_platform") ?? "unix";
  if (platform !== "unix" && platform !== "windows") refuse("target_platform", 'must be "unix" or "windows"');
  const target: Account = {
    host: hostAt(block, "host") ?? refuse("host", "must not be null or empty"),
    port: portAt(block, "port") ?? 22,
    user: textAt(block, "user") ?? "root",
    password: textAt(block, "password"),
    identities: identitiesWith(keyAt(block, "private_key"), block, "certificate"),
    agent: agentOf(block, surroundings),
    trust: trustAt(block, "host_key"),
  };
  return {
    target,
    bastion: bastionOf(block, target),
    proxy: proxyOf(block),
    platform,
    scriptPath: textAt(block, "script_path") ?? SCRIPT_PATHS[platform],
    timeoutMilliseconds: timeoutOf(block, surroundings),
  };
}
