import { COLLECTION_EXTENT, extentOfText } from "./value.js";

export interface JsonMeasure {
  /** About the extent of the value that the text stands for. */
  readonly extent: number;
  readonly keys: number;
  /** Where the count ended: at the end of the text, or where the extent passed `most`. */
  readonly offset: number;
}

/** Below this, counting is not worth its time. */
const SHORTEST_MEASURED = 2 ** 18;

/** About how much memory JSON.parse takes for a text. */
export function bytesToParse(text: string): number {
  if (text.length < SHORTEST_MEASURED) return 0;
  const { extent, keys } = measureJson(text);
  return 24 * (extent + keys) + text.length;
}

/** The offset of the quote that closes the string which opens at `start`. */
function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text[end - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return text.length;
}

/** Counts what JSON text holds without building any of it, since JSON.parse cannot be stopped. It checks no syntax. */
export function measureJson(text: string, most = Infinity): JsonMeasure {
  let extent = 0;
  let keys = 0;
  let isInWord = false;
  let offset = 0;
  for (; offset < text.length && extent <= most; offset++) {
    const character = text[offset] as string;
    const wasInWord = isInWord;
    isInWord = false;
    if (character === '"') {
      const end = endOfString(text, offset);
      // The count for a key is taken back below, since a key is no value.
      extent += extentOfText(end - offset - 1) + 1;
      offset = end;
      while ((text[offset + 1] ?? "x") <= " ") offset++;
      if (text[offset + 1] !== ":") continue;
      extent--;
      keys++;
    } else if (character === "[" || character === "{") extent += COLLECTION_EXTENT;
    else if (character > " " && character !== "," && character !== ":" && character !== "]" && character !== "}") {
      isInWord = true;
      if (!wasInWord) extent++;
    }
  }
  return { extent, keys, offset };
}
