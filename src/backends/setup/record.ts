import { readFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { TERRAFORM_VERSION } from "../../config/version.js";
import { fail } from "../../syntax/diagnostic.js";
import { onDisk } from "../../system/faults.js";
import { replaceFile, unlessMissing } from "../../system/files.js";
import { identical } from "../../values/identical.js";
import { impliedValue, toJsonData } from "../../values/json.js";
import { isJsonObject, type JsonData, parseJson, stringifyJson } from "../../values/json-text.js";
import { formatNumber } from "../../values/number.js";
import { ValueError } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import { type BackendChoice, choiceOfValue } from "./choice.js";

/** What `init` set up, as both tools keep it in .terraform/terraform.tfstate. */
export interface BackendRecord {
  readonly type: string;
  /** The hash of the block alone, without what `-backend-config` added. */
  readonly hash: unknown;
  /** Throws for a backend or a setting that cairn does not have. */
  choice(): BackendChoice;
}

/** How the type library that Terraform uses spells a value for hashing. */
function hashText(value: Value): string {
  const each = (texts: readonly string[]): string => texts.map((text) => `${text};`).join("");
  switch (value.kind) {
    case "string":
      return JSON.stringify(value.value);
    case "number":
      return formatNumber(value.value);
    case "bool":
      return value.value ? "T" : "F";
    case "set":
      return `[${each(value.items.map(hashText))}]`;
    case "map":
      return `{${each([...value.entries].map(([key, member]) => `${JSON.stringify(key)}:${hashText(member)}`))}}`;
    case "object":
      return `<${each([...value.entries.values()].map(hashText))}>`;
    default:
      return "~";
  }
}

export const hashOf = ({ type, settings }: BackendChoice): number =>
  crc32(`<${JSON.stringify(type)};${hashText(settings)};>`);

export const isSameChoice = (a: BackendChoice, b: BackendChoice): boolean =>
  a.type === b.type && identical(a.settings, b.settings);

const recordPath = (dataDirectory: string): string => join(dataDirectory, "terraform.tfstate");

/** Undefined where there is none, or it names no backend. */
export function readRecord(dataDirectory: string): BackendRecord | undefined {
  const path = recordPath(dataDirectory);
  const text = onDisk("The record of the backend cannot be read", () =>
    unlessMissing(() => readFileSync(path, "utf8")),
  );
  let file: JsonData;
  try {
    file = parseJson(text?.trim() || "{}");
  } catch (caught) {
    if (!(caught instanceof ValueError)) throw caught;
    fail("The record of the backend is damaged", `${path}: ${caught.message}. Run "cairn init -reconfigure".`);
  }
  const backend = isJsonObject(file) ? file.backend : undefined;
  if (!isJsonObject(backend) || typeof backend.type !== "string" || backend.type === "") return undefined;
  const { type, hash, config = null } = backend;
  return { type, hash, choice: () => choiceOfValue(type, impliedValue(config)) };
}

/** The record may hold credentials, so only its owner may read it. */
export function writeRecord(
  dataDirectory: string,
  recorded?: { readonly choice: BackendChoice; readonly hash: number },
): void {
  const backend = recorded && {
    type: recorded.choice.type,
    config: toJsonData(recorded.choice.settings),
    hash: recorded.hash,
  };
  onDisk("The backend cannot be recorded", () => {
    replaceFile(
      recordPath(dataDirectory),
      stringifyJson({ version: 3, terraform_version: TERRAFORM_VERSION, backend }, 2),
      0o600,
    );
  });
}
