// A provider's string may hold bytes that are not UTF-8. Each is kept as a lone surrogate, U+DB00 plus the byte,
// which no valid text holds. Whatever makes bytes of a string gives it back; whatever needs valid text writes U+FFFD.
const FIRST_STAND_IN = 0xdb00;
const RAW_BYTE = /([\udb80-\udbff])/gu;

/** Over bytes read as Latin-1: a well-formed UTF-8 character beyond ASCII, or else one byte. */
const CHARACTER_OR_BYTE =
  /(?:[\xc2-\xdf]|\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf])[\x80-\xbf]|[\x80-\xff]/g;

export const hasRawBytes = (text: string): boolean => text.search(RAW_BYTE) >= 0;

export const replaceRawBytes = (text: string): string => text.replace(RAW_BYTE, "\ufffd");

/** Reads UTF-8 and loses nothing: neither a byte order mark nor a byte that is not valid. */
export function textOfBytes(bytes: Buffer, start = 0, end = bytes.length): string {
  const text = bytes.toString("utf8", start, end);
  if (!text.includes("\ufffd")) return text;
  return bytes
    .toString("latin1", start, end)
    .replace(CHARACTER_OR_BYTE, (found) =>
      found.length > 1
        ? Buffer.from(found, "latin1").toString()
        : String.fromCharCode(FIRST_STAND_IN + found.charCodeAt(0)),
    );
}

/** The inverse of `textOfBytes`. */
export function bytesOfText(text: string): Buffer {
  if (!hasRawBytes(text)) return Buffer.from(text);
  const bytes = Buffer.allocUnsafe(Buffer.byteLength(text));
  let length = 0;
  // Text and raw bytes take turns.
  for (const [index, part] of text.split(RAW_BYTE).entries()) {
    if (index % 2 === 0) length += bytes.write(part, length);
    else bytes[length++] = part.charCodeAt(0) - FIRST_STAND_IN;
  }
  return bytes.subarray(0, length);
}
