import fc from "fast-check";
import { expect, test } from "vitest";
import { stringValue } from "../../src/values/construct.js";
import { decodeJson, encodeJson, encodeJsonExactly, impliedValue } from "../../src/values/json.js";
import { decodeMessagePack } from "../../src/values/msgpack.js";
import { packData, unpackData } from "../../src/values/msgpack-data.js";
import { bytesOfText, textOfBytes } from "../../src/values/raw-bytes.js";
import { stringType } from "../../src/values/type.js";

const pieces = fc.oneof(
  fc.uint8Array({ maxLength: 5 }),
  fc.string({ unit: "binary" }).map((text) => Buffer.from(text)),
  fc.constantFrom("\ufeff", "\ufffd", "\\udbf1", "\\", "\u{10ffff}").map((text) => Buffer.from(text)),
);
const anyBytes = fc.array(pieces).map((parts) => Buffer.concat(parts));
const OPTIONS = { seed: 1, numRuns: 1000 };

test("any bytes come back from text, from MessagePack and from exact JSON", () => {
  const property = fc.property(anyBytes, (bytes) => {
    const text = textOfBytes(bytes);
    expect(bytesOfText(text)).toEqual(bytes);
    expect(Buffer.from(packData(text)).includes(bytes)).toBe(true);
    expect(unpackData(packData(text))).toBe(text);
    const value = stringValue(text);
    expect(decodeJson(encodeJsonExactly(value, stringType), stringType)).toEqual(value);
    expect(JSON.parse(encodeJson(value))).toBe(value.value.toWellFormed());
  });
  fc.assert(property, OPTIONS);
});

test("no escape in a stranger's JSON stands for a byte", () => {
  expect(impliedValue(JSON.parse('"\\udbf1"'))).toEqual(stringValue("\ufffd"));
});

test.each(["d40000", "c70000", "d40763", "d6ff00000000"])("the extension %s is an unknown value", (hex) => {
  expect(decodeMessagePack(Buffer.from(hex, "hex"), stringType).kind).toBe("unknown");
});
