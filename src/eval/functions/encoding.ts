import { isUtf8 } from "node:buffer";
import { listValue, objectValue, stringValue } from "../../values/construct.js";
import { requireWithin, reserve } from "../../values/meter.js";
import { bytesOfText, replaceRawBytes } from "../../values/raw-bytes.js";
import { dynamicType, objectType, stringType } from "../../values/type.js";
import { COLLECTION_EXTENT } from "../../values/value.js";
import { ArgumentError } from "../scope.js";
import { decodeText, encodeText } from "./character-sets.js";
import { gzip } from "./gzip/gzip.js";
import { lazyLibrary } from "./lazy.js";
import { define, type FunctionFamily, stringFunction, text } from "./signature.js";
import { toTakeApart } from "./unicode.js";

/**
 * Decodes Base64 strictly. Node's decoder skips any character that it does not know, and Terraform only line breaks.
 */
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
  bytesOfText(toTakeApart(string))
    .toString("latin1")
    .replace(/[^\w.~-]/g, (byte) =>
      byte === " " ? "+" : `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`,
    );

const BYTES_OF_A_FIELD = 64;

const csv = lazyLibrary<typeof import("csv-parse/sync")>("csv-parse/sync");

/** About the extent of the list that a text stands for. Commas and line ends in quotes do not count. */
function measureCsv(source: string): number {
  let extent = 0;
  let isQuoted = false;
  for (let offset = 0; offset < source.length; offset++) {
    const character = source[offset];
    if (character === '"') isQuoted = !isQuoted;
    else if (!isQuoted && character === ",") extent++;
    else if (!isQuoted && character === "\n") extent += COLLECTION_EXTENT + 1;
  }
  return extent;
}

function readRecords(source: string): string[][] {
  const extent = measureCsv(source);
  requireWithin("fileSize", extent);
  reserve(BYTES_OF_A_FIELD * extent + 2 * source.length);
  try {
    // CRLF becomes LF inside quoted fields too.
    return csv().parse(source.replace(/\r(?=\n|$)/g, ""), { record_delimiter: "\n", skip_empty_lines: true });
  } catch (caught) {
    if (!(caught instanceof csv().CsvError)) throw caught;
    const problem =
      caught.code === "CSV_RECORD_INCONSISTENT_FIELDS_LENGTH"
        ? "does not have as many fields as the header"
        : "has a quotation mark that is out of place or never closed";
    throw new ArgumentError(0, `line ${caught.lines} of the CSV text ${problem}`);
  }
}

const csvDecode = define({
  parameters: [text("str")],
  returns: dynamicType,
  call([source]) {
    const [header, ...records] = readRecords(source);
    if (!header) throw new ArgumentError(0, "the CSV text has no header line");
    if (new Set(header).size < header.length) throw new ArgumentError(0, "two columns of the CSV text share a name");
    const type = objectType(header.map((name) => [name, stringType]));
    const row = (fields: string[]) => header.map((name, column) => [name, stringValue(fields[column] ?? "")] as const);
    const rows = records.map((fields) => objectValue(row(fields), type));
    return listValue(rows, type);
  },
});

export const encodingFunctions: FunctionFamily = {
  csvdecode: csvDecode,
  base64decode: stringFunction([text("str")], base64Decode),
  base64encode: stringFunction([text("str")], (string) => bytesOfText(string).toString("base64")),
  base64gzip: stringFunction([text("str")], (string) => gzip(bytesOfText(toTakeApart(string))).toString("base64")),
  textdecodebase64: stringFunction([text("source"), text("encoding")], (source, name) =>
    decodeText(decodeBase64(source, 0), name),
  ),
  textencodebase64: stringFunction([text("string"), text("encoding")], (string, name) =>
    encodeText(replaceRawBytes(string), name).toString("base64"),
  ),
  urlencode: stringFunction([text("str")], urlEncode),
};
