import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect } from "vitest";
import { decodePlan, encodePlan } from "../../src/plan/file.js";
import { parseStateFile } from "../../src/state/file-reader.js";
import { formatStateFile } from "../../src/state/file-writer.js";
import { DiagnosticError } from "../../src/syntax/diagnostic.js";
import { decodeJson, encodeJson } from "../../src/values/json.js";
import { decodeMessagePack, encodeMessagePack } from "../../src/values/msgpack.js";
import { pack } from "../../src/values/packed.js";
import { ValueError } from "../../src/values/path.js";
import { dynamicType } from "../../src/values/type.js";
import { change, output, planOf } from "../plan/build.js";
import { values } from "../values/arbitrary.js";
import { fuzz, unlessRefused } from "./fuzz.js";
import { mutatedBytes, mutatedJson, mutatedText } from "./mutation.js";
import { filesOfCases, fixture, JSON_FRAGMENTS } from "./samples.js";

const mutatedDocuments = (samples: string[]) => fc.oneof(mutatedJson(samples), mutatedText(samples, JSON_FRAGMENTS));

const jsonSamples = fc.sample(values(), { seed: 1, numRuns: 300 }).map((value) => encodeJson(value, dynamicType));

fuzz("JSON values", mutatedDocuments(jsonSamples), (text) => {
  const value = unlessRefused(ValueError, () => decodeJson(text, dynamicType));
  const written = value && unlessRefused(ValueError, () => encodeJson(value, dynamicType));
  if (written) expect(pack(decodeJson(written, dynamicType))).toBe(pack(value));
});

const messages = fc.tuple(values({ unknown: true }), fc.boolean()).chain(([value, carriesType]) => {
  const type = carriesType ? dynamicType : value.type;
  return fc.record({
    type: fc.constant(type),
    bytes: mutatedBytes(fc.constant(Buffer.from(encodeMessagePack(value, type)))),
  });
});

fuzz("MessagePack values", messages, ({ type, bytes }) => {
  const value = unlessRefused(ValueError, () => decodeMessagePack(bytes, type));
  if (value) expect(decodeMessagePack(encodeMessagePack(value, type), type).type).toEqual(value.type);
});

const stateSample = fixture("state/fixtures/everything.json");

fuzz(
  "state files",
  mutatedDocuments([stateSample, ...filesOfCases(/\.tfstate$/).filter((text) => /^\{.*\}\s*$/s.test(text))]),
  (text) => {
    const state = unlessRefused(DiagnosticError, () => parseStateFile(text, "terraform.tfstate"));
    const written = state && formatStateFile(state);
    if (written) expect(formatStateFile(parseStateFile(written, "terraform.tfstate"))).toBe(written);
  },
);

const [, planLine, ...priorLines] = encodePlan(
  planOf({
    priorState: parseStateFile(stateSample, "terraform.tfstate"),
    changes: [
      change(
        'module.m["a"].sim_thing.b[0]',
        "update",
        "{ a = toset([1]) }",
        '{ a = unknown, b = sensitive(tomap({ c = "d" })) }',
      ),
    ],
    outputs: [output("o", "update", "[0.1]", "null", true)],
  }),
).split("\n");

// With the checksum made right again, as when a build whose format differs has written the file.
const plans = fc
  .oneof(
    mutatedDocuments([planLine]).map((line) => [line, ...priorLines].join("\n")),
    mutatedText([priorLines.join("\n")], JSON_FRAGMENTS).map((prior) => `${planLine}\n${prior}`),
  )
  .map((body) => Buffer.from(`cairn-plan 1 ${createHash("sha256").update(body).digest("hex")}\n${body}`));

fuzz("plan files", fc.oneof(plans, mutatedBytes(plans)), (bytes) =>
  unlessRefused(DiagnosticError, () => decodePlan(bytes.toString(), "tfplan")),
);
