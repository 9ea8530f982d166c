import { parseInstance } from "../../config/address-text.js";
import type { CheckResult } from "../../state/state.js";
import { compareKeys } from "../../values/text.js";
import { keyToJson, unlessEmpty } from "./parts.js";

const MODULE_PREFIX = /^(?:module\.[^.[]+(?:\[(?:\d+|\*|"(?:[^"\\]|\\.)*")\])?\.)*/;

const byAddress = (a: { address: string }, b: { address: string }): number => compareKeys(a.address, b.address);

function splitAddress(address: string): { module?: string; rest: string } {
  const prefix = MODULE_PREFIX.exec(address)?.[0] ?? "";
  return { module: prefix.slice(0, -1) || undefined, rest: address.slice(prefix.length) };
}

export const checksToJson = (checks: readonly CheckResult[]): unknown =>
  unlessEmpty(checks)
    ?.toSorted(byAddress)
    .map((check) => ({
      address: declarationToJson(check),
      status: check.status,
      instances: unlessEmpty(check.objects)
        ?.toSorted(byAddress)
        .map(({ address, status, messages }) => ({
          address: instanceToJson(address),
          status,
          problems: unlessEmpty(messages)
            ?.toSorted(compareKeys)
            .map((message) => ({ message })),
        })),
    }));

function declarationToJson({ kind, address }: CheckResult): unknown {
  const { module, rest } = splitAddress(address);
  const names = rest.split(".");
  const isResource = kind === "resource";
  return {
    kind: kind === "output" ? "output_value" : kind,
    mode: isResource ? (names.at(-3) ?? "managed") : undefined,
    module,
    name: names.at(-1),
    to_display: address,
    type: isResource ? names.at(-2) : undefined,
  };
}

function instanceToJson(address: string): unknown {
  const { module, rest } = splitAddress(address);
  const key = /["\d]\]$/.test(rest) ? keyToJson(parseInstance(rest).key) : undefined;
  return { instance_key: key, module, to_display: address };
}
