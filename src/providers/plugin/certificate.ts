import { generateKeyPairSync, sign, X509Certificate } from "node:crypto";

/** A private key and its certificate, as PEM. */
export interface ClientCertificate {
  readonly key: string;
  readonly cert: string;
}

/** One value in DER, of less than 64 KB. */
function der(tag: number, ...parts: readonly Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  const { length } = content;
  const size = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([tag, ...size]), content]);
}

const sequence = (...parts: readonly Buffer[]): Buffer => der(0x30, ...parts);
const set = (member: Buffer): Buffer => der(0x31, member);
const integer = (small: number): Buffer => der(0x02, Buffer.of(small));
const bits = (bytes: Buffer, unused = 0): Buffer => der(0x03, Buffer.of(unused), bytes);
const objectId = (hex: string): Buffer => der(0x06, Buffer.from(hex, "hex"));
const explicit = (number: number, content: Buffer): Buffer => der(0xa0 + number, content);
const extension = (id: string, content: Buffer): Buffer => sequence(objectId(id), der(0x04, content));

/**
 * A self-signed certificate (RFC 5280) for "localhost", which makes a plugin accept no other client. It is written
 * out here because the libraries for it take longer to load than a small plan takes.
 */
export function createClientCertificate(): ClientCertificate {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const host = Buffer.from("localhost");
  const version3 = explicit(0, integer(2));
  const ecdsaWithSha256 = sequence(objectId("2a8648ce3d040302"));
  const commonName = sequence(set(sequence(objectId("550403"), der(0x0c, host))));
  // The key never leaves this process, so the dates add nothing, and a wrong clock must not matter.
  const always = sequence(der(0x17, Buffer.from("700101000000Z")), der(0x18, Buffer.from("99991231235959Z")));
  const isAuthority = extension("551d13", sequence(der(0x01, Buffer.of(0xff))));
  const signsDataAndCertificates = extension("551d0f", bits(Buffer.of(0x84), 2));
  const authenticatesClients = extension("551d25", sequence(objectId("2b06010505070302")));
  const hostName = extension("551d11", sequence(der(0x82, host)));
  const signed = sequence(
    version3,
    integer(1),
    ecdsaWithSha256,
    commonName,
    always,
    commonName,
    publicKey.export({ type: "spki", format: "der" }),
    explicit(3, sequence(isAuthority, signsDataAndCertificates, authenticatesClients, hostName)),
  );
  return {
    key: privateKey.export({ type: "pkcs8", format: "pem" }).toString(),
    cert: new X509Certificate(sequence(signed, ecdsaWithSha256, bits(sign("sha256", signed, privateKey)))).toString(),
  };
}
