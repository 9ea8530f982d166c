import { createHash, createPrivateKey, createPublicKey, type KeyObject, sign, verify } from "node:crypto";
import ssh2 from "ssh2";
import { signed, strings, WireReader } from "./wire.js";

/** A public key, or a certificate, with the means to prove that one holds it. */
export interface Identity {
  /** As SSH sends it. */
  readonly publicKey: Buffer;
  /** Gives a signature as SSH sends it, with the name of its algorithm. */
  sign(data: Buffer, algorithm: string): Promise<Buffer>;
}

export const CERTIFICATE_SUFFIX = "-cert-v01@openssh.com";

/** The hash of each signature algorithm, from the most preferred. Ed25519 has its own built in. */
const HASHES: ReadonlyMap<string, string | null> = new Map([
  ["ssh-ed25519", null],
  ["ecdsa-sha2-nistp256", "sha256"],
  ["ecdsa-sha2-nistp384", "sha384"],
  ["ecdsa-sha2-nistp521", "sha512"],
  ["rsa-sha2-512", "sha512"],
  ["rsa-sha2-256", "sha256"],
  ["ssh-rsa", "sha1"],
]);
const CURVES: ReadonlyMap<string | undefined, string> = new Map([
  ["prime256v1", "nistp256"],
  ["secp384r1", "nistp384"],
  ["secp521r1", "nistp521"],
]);
/** ssh2 takes no text around such a key, where Terraform does. */
const OPENSSH_KEY = /-----BEGIN OPENSSH.*?-----END [A-Z ]+-----/s;
const PUBLIC_KEY = /(?:^|\s)((?:ssh|ecdsa|sk)-\S+)\s+(AAAA[\w+/]+=*)/;

export const SIGNATURE_ALGORITHMS: readonly string[] = [...HASHES.keys()];

export const typeOf = (publicKey: Buffer): string => new WireReader(publicKey).text();

/** The type of the keys that sign with an algorithm. Only RSA has more than one. */
export const keyTypeFor = (algorithm: string): string => algorithm.replace(/^rsa-sha2-\d+/, "ssh-rsa");

/** As `ssh-keygen -l` prints it. */
export const fingerprintOf = (publicKey: Buffer): string =>
  `SHA256:${createHash("sha256").update(publicKey).digest("base64").replace(/=+$/, "")}`;

/** The key or certificate in a line of the form that a `.pub` file has. */
export function parsePublicKey(line: string): Buffer | undefined {
  const [, type, encoded] = PUBLIC_KEY.exec(line) ?? [];
  if (!type || !encoded) return undefined;
  const [key, name] = [Buffer.from(encoded, "base64"), strings(type)];
  return key.subarray(0, name.length).equals(name) ? key : undefined;
}

/** Node reads every PEM form, and ssh2 those of OpenSSH and PuTTY. */
function readPrivateKey(text: string): KeyObject {
  const isPem = /-----BEGIN (?!OPENSSH)/.test(text);
  const parsed = isPem ? undefined : ssh2.utils.parseKey(OPENSSH_KEY.exec(text)?.[0] ?? text);
  if (isPem ? /ENCRYPTED[ \r\n]/.test(text) : parsed instanceof Error && /passphrase/i.test(parsed.message))
    throw new Error("has a passphrase. Add the key to ssh-agent instead");
  try {
    if (parsed instanceof Error) throw parsed;
    return createPrivateKey(parsed?.getPrivatePEM() ?? text);
  } catch {
    throw new Error("holds no private key. Give the key's text, such as with file(), and not its path");
  }
}

function publicKeyOf(key: KeyObject): Buffer {
  const { asymmetricKeyType: type, asymmetricKeyDetails: { namedCurve } = {} } = key;
  const curve = CURVES.get(namedCurve);
  if (type !== "rsa" && type !== "ed25519" && !curve)
    throw new Error(`is a ${namedCurve ?? type} key. Use RSA, Ed25519, or ECDSA on P-256, P-384 or P-521`);
  const parts = createPublicKey(key).export({ format: "jwk" });
  const part = (name: "e" | "n" | "x" | "y"): Buffer => Buffer.from(parts[name] ?? "", "base64url");
  if (curve) return strings(`ecdsa-sha2-${curve}`, curve, Buffer.concat([Buffer.of(4), part("x"), part("y")]));
  return type === "rsa" ? strings("ssh-rsa", signed(part("e")), signed(part("n"))) : strings("ssh-ed25519", part("x"));
}

/** What it throws says what is wrong with the text, and never quotes it. */
export function parsePrivateKey(text: string): Identity {
  const key = readPrivateKey(text);
  return {
    publicKey: publicKeyOf(key),
    async sign(data, algorithm) {
      const signature = sign(HASHES.get(algorithm), data, { key, dsaEncoding: "ieee-p1363" });
      if (key.asymmetricKeyType !== "ec") return strings(algorithm, signature);
      const half = signature.length / 2;
      return strings(algorithm, strings(signed(signature.subarray(0, half)), signed(signature.subarray(half))));
    },
  };
}

/** The two numbers of an ECDSA signature, side by side and each as wide as the curve. */
function fixedWidth(numbers: Buffer, algorithm: string): Buffer {
  const width = Math.ceil(Number(algorithm.slice(-3)) / 8);
  const reader = new WireReader(numbers);
  const padded = (): Buffer => Buffer.concat([Buffer.alloc(width), reader.bytes()]).subarray(-width);
  return Buffer.concat([padded(), padded()]);
}

export function isSignedBy(publicKey: Buffer, data: Buffer, signature: Buffer): boolean {
  const reader = new WireReader(signature);
  const [algorithm, bytes] = [reader.text(), reader.bytes()];
  const [hash, parsed] = [HASHES.get(algorithm), ssh2.utils.parseKey(publicKey)];
  if (hash === undefined || parsed instanceof Error || keyTypeFor(algorithm) !== typeOf(publicKey)) return false;
  const raw = algorithm.startsWith("ecdsa") ? fixedWidth(bytes, algorithm) : bytes;
  return verify(hash, data, { key: parsed.getPublicPEM(), dsaEncoding: "ieee-p1363" }, raw);
}
