import { isUtf8 } from "node:buffer";
import { bytesOfText, replaceRawBytes } from "../../values/raw-bytes.js";
import { ArgumentError } from "../scope.js";
import { decodeText, encodeText } from "./character-sets.js";
import { gzip } from "./gzip/gzip.js";
import { type Family, stringFunction, text } from "./signature.js";

/** Node's decoder skips whatever it does not understand. Only line breaks may be skipped. */
export function decodeBase64(encoded: string, index: number): Buffer {
  const joined = encoded.replace(/[\r\n]/g, "");
  if (joined.length % 4 !== 0 || !/^[A-Za-z0-9+/]*={0,2}$/.test(joined)) {
    throw new ArgumentError(index, "the text is not standard, padded Base64");
  }
  return Buffer.from(joined, "base64");
}

function base64Decode(encoded: string): string {
  const bytes = decodeBase64(encoded, 0);
  if (!isUtf8(bytes)) throw new ArgumentError(0, "the decoded bytes are not UTF-8 text");
  return bytes.toString();
}

const urlEncode = (string: string): string =>
  bytesOfText(string)
    .toString("latin1")
    .replace(/[^\w.~-]/g, (byte) =>
      byte === " " ? "+" : `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`,
    );

export const encodingFunctions: Family = {
  base64decode: stringFunction([text("str")], base64Decode),
  base64encode: stringFunction([text("str")], (string) => bytesOfText(string).toString("base64")),
  base64gzip: stringFunction([text("str")], (string) => gzip(bytesOfText(string)).toString("base64")),
  textdecodebase64: stringFunction([text("source"), text("encoding")], (source, name) =>
    decodeText(decodeBase64(source, 0), name),
  ),
  textencodebase64: stringFunction([text("string"), text("encoding")], (string, name) =>
    encodeText(replaceRawBytes(string), name).toString("base64"),
  ),
  urlencode: stringFunction([text("str")], urlEncode),
};
