// OpenSSH's certificates, as its PROTOCOL.certkeys lays them out.
import { CERTIFICATE_SUFFIX, fingerprintOf, isSignedBy, typeOf } from "./keys.js";
import { strings, WireReader } from "./wire.js";

export interface Certificate {
  /** The key that it vouches for. */
  readonly key: Buffer;
  readonly isForHost: boolean;
  /** With none, it holds for every name. */
  readonly principals: readonly string[];
  /** In seconds since the epoch. */
  readonly validAfter: bigint;
  readonly validBefore: bigint;
  readonly hasCriticalOptions: boolean;
  readonly authority: Buffer;
  readonly signedPart: Buffer;
  readonly signature: Buffer;
}

const HOST_CERTIFICATE = 2;

export const isCertificate = (publicKey: Buffer): boolean => typeOf(publicKey).endsWith(CERTIFICATE_SUFFIX);

export function parseCertificate(source: Buffer): Certificate {
  const reader = new WireReader(source);
  const [type, _nonce] = [reader.text().replace(CERTIFICATE_SUFFIX, ""), reader.bytes()];
  const keyParts = type === "ssh-ed25519" ? [reader.bytes()] : [reader.bytes(), reader.bytes()];
  const [_serial, kind, _id] = [reader.uint64(), reader.uint32(), reader.bytes()];
  const principals: string[] = [];
  for (const names = new WireReader(reader.bytes()); !names.isAtEnd; ) principals.push(names.text());
  const [validAfter, validBefore] = [reader.uint64(), reader.uint64()];
  const [options, _extensions, _reserved, authority] = [reader.bytes(), reader.bytes(), reader.bytes(), reader.bytes()];
  return {
    key: strings(type, ...keyParts),
    isForHost: kind === HOST_CERTIFICATE,
    principals,
    validAfter,
    validBefore,
    hasCriticalOptions: options.length > 0,
    authority,
    signedPart: source.subarray(0, reader.position),
    signature: reader.bytes(),
  };
}

/** Why what a server has presented does not show it to be this host, if it does not. Each trusted key may be a CA's. */
export function distrustOf(
  presented: Buffer,
  host: string,
  trusted: readonly Buffer[],
  now: number,
): string | undefined {
  const isTrusted = (key: Buffer): boolean => trusted.some((it) => it.equals(key));
  if (isTrusted(presented)) return undefined;
  if (!isCertificate(presented)) return `it has the ${typeOf(presented)} key ${fingerprintOf(presented)}`;
  const certificate = parseCertificate(presented);
  const { authority, principals } = certificate;
  const seconds = BigInt(Math.floor(now / 1000));
  if (isTrusted(certificate.key)) return undefined;
  if (!isTrusted(authority)) return `its certificate is signed by ${fingerprintOf(authority)}`;
  if (!isSignedBy(authority, certificate.signedPart, certificate.signature))
    return "its certificate has a wrong signature";
  if (!certificate.isForHost) return "its certificate is a user's";
  if (certificate.hasCriticalOptions) return "its certificate has critical options";
  if (principals.length > 0 && !principals.includes(host)) return `its certificate is for ${principals.join(", ")}`;
  if (seconds < certificate.validAfter) return "its certificate is not valid yet";
  return seconds < certificate.validBefore ? undefined : "its certificate has expired";
}
