import { constants, createHash, privateDecrypt, randomBytes } from "node:crypto";
import { stringValue } from "../../values/construct.js";
import { ValueError } from "../../values/path.js";
import { bytesOfText } from "../../values/raw-bytes.js";
import { stringType } from "../../values/type.js";
import { ArgumentError } from "../scope.js";
import { decodeBase64 } from "./encoding.js";
import { lazyLibrary } from "./lazy.js";
import { define, type FunctionFamily, integer, stringFunction, text } from "./signature.js";

const bcryptLibrary = lazyLibrary<typeof import("bcryptjs")>("bcryptjs");
const sshKeys = lazyLibrary<typeof import("sshpk")>("sshpk");

const digest =
  (algorithm: string, encoding: "hex" | "base64") =>
  (data: string | Uint8Array): string =>
    createHash(algorithm)
      .update(typeof data === "string" ? bytesOfText(data) : data)
      .digest(encoding);

/** The hash functions. Each also has a form that reads a file, such as `filemd5`. */
export const DIGESTS = {
  base64sha256: digest("sha256", "base64"),
  base64sha512: digest("sha512", "base64"),
  md5: digest("md5", "hex"),
  sha1: digest("sha1", "hex"),
  sha256: digest("sha256", "hex"),
  sha512: digest("sha512", "hex"),
};

const formatUuid = (bytes: Buffer): string =>
  bytes.toString("hex", 0, 16).replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");

const NAMESPACES = new Map([
  ["dns", "6ba7b810-9dad-11d1-80b4-00c04fd430c8"],
  ["url", "6ba7b811-9dad-11d1-80b4-00c04fd430c8"],
  ["oid", "6ba7b812-9dad-11d1-80b4-00c04fd430c8"],
  ["x500", "6ba7b814-9dad-11d1-80b4-00c04fd430c8"],
]);

/** A version 5 UUID. The usual libraries refuse a namespace of an unknown version or variant, which Terraform takes. */
function nameBasedUuid(namespace: string, name: string): string {
  const written = (NAMESPACES.get(namespace) ?? namespace).replace(/^urn:uuid:(.{36})$|^\{(.{36})\}$/i, "$1$2");
  if (!/^[\da-f]{8}(-?)(?:[\da-f]{4}\1){3}[\da-f]{12}$/i.test(written)) {
    throw new ArgumentError(0, 'the namespace must be "dns", "url", "oid", "x500" or a UUID');
  }
  const hash = createHash("sha1").update(written.replaceAll("-", ""), "hex").update(bytesOfText(name)).digest();
  hash.writeUInt8((hash.readUInt8(6) & 0x0f) | 0x50, 6);
  hash.writeUInt8((hash.readUInt8(8) & 0x3f) | 0x80, 8);
  return formatUuid(hash);
}

const BCRYPT_COST = { lowest: 4, usual: 10, highest: 31 };

const bcrypt = define({
  parameters: [text("str")],
  variadic: integer("cost"),
  returns: stringType,
  impure: true,
  call([password, ...costs]) {
    const [cost = BCRYPT_COST.usual] = costs;
    if (costs.length > 1) throw new ArgumentError(2, "only one cost may be given");
    if (cost > BCRYPT_COST.highest) throw new ArgumentError(1, `the cost may be at most ${BCRYPT_COST.highest}`);
    const { genSaltSync, hashSync, truncates } = bcryptLibrary();
    if (truncates(password)) throw new ArgumentError(0, "it may be at most 72 bytes long");
    const salt = genSaltSync(cost < BCRYPT_COST.lowest ? BCRYPT_COST.usual : cost);
    return stringValue(
      hashSync(
        password,
        salt.replace("$2b$", () => "$2a$"),
      ),
    );
  },
});

function readRsaKey(source: string): string {
  try {
    const key = sshKeys().parsePrivateKey(source, "pem");
    if (key.type === "rsa") return key.toString("pkcs1");
  } catch (caught) {
    const { KeyEncryptedError, KeyParseError } = sshKeys();
    if (!(caught instanceof KeyParseError || caught instanceof KeyEncryptedError)) throw caught;
  }
  throw new ArgumentError(1, "an RSA private key without a passphrase is required, in PEM or OpenSSH format");
}

/** `00 02`, at least eight bytes that are not zero, and `00` precede the message. */
const SHORTEST_PADDING = 10;

/**
 * Decrypts raw, and removes the PKCS #1 v1.5 padding itself. Node 20 refuses to, for fear of timing attacks on servers.
 */
function rsaDecrypt(encoded: string, keySource: string): string {
  const ciphertext = decodeBase64(encoded, 0);
  const key = readRsaKey(keySource);
  const failure = new ValueError("the ciphertext was not encrypted for this key with PKCS #1 v1.5 padding");
  let padded: Buffer;
  try {
    padded = privateDecrypt({ key, padding: constants.RSA_NO_PADDING }, ciphertext);
  } catch {
    throw failure;
  }
  const end = padded.indexOf(0, 2);
  if (padded.readUInt16BE(0) !== 2 || end < SHORTEST_PADDING) throw failure;
  return padded.toString("utf8", end + 1);
}

export const cryptographyFunctions: FunctionFamily = {
  ...Object.fromEntries(Object.entries(DIGESTS).map(([name, hash]) => [name, stringFunction([text("str")], hash)])),
  bcrypt,
  rsadecrypt: stringFunction([text("ciphertext"), text("privatekey")], rsaDecrypt),
  uuid: { ...stringFunction([], () => formatUuid(randomBytes(16))), impure: true },
  uuidv5: stringFunction([text("namespace"), text("name")], nameBasedUuid),
};
