/** The length of each byte's code in RFC 7541, in base 36. The code is canonical, so the lengths define it. */
const CODE_LENGTHS = [
  "dnsssssssoussussssssssusssssssss6aacd68baa8b8666555666666678f6ca",
  "d67777777777777777777777878djde6f56565666577666567655677777fbeds",
  "kmkkmmmnmnnnnnonoomnonnnnlmnmnnomlkmmnnlnmmolmnnllmlnmnnkmmmnmmn",
  "qqkjmnmpqqqrrqopjlqrrqrollqqsrrrkoklmllnmmppooqnqrqqrrrrrsrrrrrq",
].join("");
const LONGEST_CODE = 30;

/** The character of each code. A key is the code with a 1 bit in front, so that leading zeros count. */
const CHARACTERS = new Map<number, string>();
for (let length = 1, code = 2; length <= LONGEST_CODE; length++, code *= 2) {
  const digit = length.toString(36);
  for (let byte = CODE_LENGTHS.indexOf(digit); byte >= 0; byte = CODE_LENGTHS.indexOf(digit, byte + 1)) {
    CHARACTERS.set(code++, String.fromCharCode(byte));
  }
}

function decodeHuffman(bytes: Uint8Array): string {
  let text = "";
  let code = 1;
  for (const byte of bytes) {
    for (let bit = 7; bit >= 0; bit--) {
      code = code * 2 + ((byte >> bit) & 1);
      const character = CHARACTERS.get(code);
      if (character === undefined) continue;
      text += character;
      code = 1;
    }
  }
  return text;
}

export type Header = readonly [name: string, value: string];

const STATIC_ENTRIES = 61;
/** A table has 4,096 bytes, and an entry takes 32 or more. The sender never names one that it has dropped. */
const DYNAMIC_ENTRIES = 128;
const NO_TABLE = 0x20;
const LITERAL = 0;

function encodeText(text: string): number[] {
  const bytes = [...Buffer.from(text, "latin1")];
  if (bytes.length >= 0x7f) throw new RangeError(`the header ${text} is too long`);
  return [bytes.length, ...bytes];
}

/** An HPACK block that needs no table, and so can be sent again and again. */
export const encodeHeaders = (headers: readonly Header[]): Buffer =>
  Buffer.from([NO_TABLE, ...headers.flatMap(([name, value]) => [LITERAL, ...encodeText(name), ...encodeText(value)])]);

/** Reads the HPACK blocks of one connection. gRPC needs no name from the static table, so those come back empty. */
export class HeaderReader {
  /** Newest first. */
  readonly #table: Header[] = [];
  #block: Buffer = Buffer.alloc(0);
  #position = 0;

  /** Throws if the block is malformed. */
  read(block: Buffer): Header[] {
    this.#block = block;
    this.#position = 0;
    const headers: Header[] = [];
    while (this.#position < block.length) {
      const kind = block.readUInt8(this.#position);
      if (kind & 0x80) headers.push(this.#entry(this.#integer(0x7f)));
      else if (kind & 0x40) headers.push(this.#remember(this.#literal(0x3f)));
      else if (kind & 0x20) this.#integer(0x1f);
      else headers.push(this.#literal(0x0f));
    }
    return headers;
  }

  #entry(index: number): Header {
    const header = index <= STATIC_ENTRIES ? (["", ""] as const) : this.#table[index - STATIC_ENTRIES - 1];
    if (!header) throw new RangeError(`there is no header number ${index}`);
    return header;
  }

  #remember(header: Header): Header {
    this.#table.unshift(header);
    if (this.#table.length > DYNAMIC_ENTRIES) this.#table.pop();
    return header;
  }

  #literal(mask: number): Header {
    const index = this.#integer(mask);
    return [index ? this.#entry(index)[0] : this.#text(), this.#text()];
  }

  #text(): string {
    const isCompressed = this.#block.readUInt8(this.#position) & 0x80;
    const length = this.#integer(0x7f);
    const bytes = this.#block.subarray(this.#position, this.#position + length);
    if (bytes.length !== length) throw new RangeError("a header is cut short");
    this.#position += length;
    return isCompressed ? decodeHuffman(bytes) : bytes.toString("latin1");
  }

  /** Reads an HPACK integer. It starts in the bits of `mask`, and if it fills them goes on with seven bits a byte. */
  #integer(mask: number): number {
    let value = this.#block.readUInt8(this.#position++) & mask;
    for (let goesOn = value === mask, weight = 1; goesOn; weight *= 0x80) {
      const byte = this.#block.readUInt8(this.#position++);
      value += (byte & 0x7f) * weight;
      goesOn = byte >= 0x80;
    }
    return value;
  }
}
