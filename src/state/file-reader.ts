import type { InstanceAddress, ProviderAddress } from "../config/address.js";
import { parseModule, parseProvider } from "../config/address-text.js";
import { DiagnosticError, fail } from "../syntax/diagnostic.js";
import { isIdentifier } from "../syntax/identifier.js";
import { refuseToRead } from "../syntax/refusal.js";
import { fromJsonData } from "../values/json.js";
import { isJsonObject, type JsonData, type JsonObject, parseJson, stringifyJson } from "../values/json-text.js";
import { LimitError, metered } from "../values/meter.js";
import { type PathStep, ValueError } from "../values/path.js";
import { MASK } from "../values/secret-texts.js";
import { quoteString } from "../values/text.js";
import { typeFromJson } from "../values/type-text.js";
import { type BlockList, sameBlocks } from "./block-lists.js";
import { hasPlaceholders, MASKED_VERSION, refuseMasked } from "./file-masking.js";
import { objectKey, type StoredObject } from "./object.js";
import { openTofuProvidersIn } from "./registry-host.js";
import { type CheckResult, type CheckStatus, State, type StoredOutput } from "./state.js";

const FORMAT_VERSION = 4;
const CHECK_KINDS: readonly CheckResult["kind"][] = ["resource", "output", "check", "var"];
const CHECK_STATUSES: readonly CheckStatus[] = ["pass", "fail", "error", "unknown"];

type Member = JsonData | undefined;

function misshapen(problem: string): never {
  throw new ValueError(problem);
}

const object = (data: Member, what: string): JsonObject =>
  isJsonObject(data) ? data : misshapen(`${what} must be an object`);

const list = (data: Member, what: string): readonly JsonData[] =>
  Array.isArray(data) ? data : (data ?? null) === null ? [] : misshapen(`${what} must be a list`);

const text = (data: Member, what: string): string =>
  typeof data === "string" ? data : misshapen(`${what} must be a string`);

function texts(data: Member, what: string): string[] {
  const each = `each of ${what}`;
  return list(data, what).map((item) => text(item, each));
}

/** Before Terraform 0.12 a name could start with a digit. Anything else would be misread as part of an address. */
function word(data: Member, what: string): string {
  const name = text(data, what);
  return name !== "" && isIdentifier(`_${name}`) ? name : misshapen(`${what} must be a name, not ${quoteString(name)}`);
}

function count(data: Member, what: string): number {
  const number = data ?? 0;
  return typeof number === "number" && Number.isSafeInteger(number) && number >= 0
    ? number
    : misshapen(`${what} must be a whole number`);
}

/** Says where in the file a problem lies. */
function within<Result>(place: string, read: () => Result): Result {
  try {
    return read();
  } catch (caught) {
    if (caught instanceof ValueError || caught instanceof DiagnosticError) misshapen(`in ${place}, ${caught.message}`);
    throw caught;
  }
}

function readStep(data: JsonData): PathStep {
  const step = object(data, 'a step of "sensitive_attributes"');
  if (step.type === "get_attr") return { attribute: text(step.value, "a sensitive attribute's name") };
  const key = object(step.value, "a sensitive index").value;
  return { key: typeof key === "number" ? key : text(key, "a sensitive index") };
}

function readFlatAttributes(data: Member): StoredObject["flatAttributes"] {
  if (!data) return undefined;
  const entries = Object.entries(object(data, '"attributes_flat"'));
  return Object.fromEntries(entries.map(([name, value]) => [name, text(value, "a flat attribute")]));
}

/** Dependencies can be most of a file, so each name is kept once, and a list that repeats the last one is that one. */
function dependencyReader(): (data: Member) => BlockList {
  const names = new Map<string, string>();
  let last: BlockList = [];
  const kept = (name: string): string => {
    if (!names.has(name)) names.set(name, name);
    return names.get(name) ?? name;
  };
  return (data) => {
    const blocks = texts(data, '"dependencies"');
    if (!sameBlocks(blocks, last)) last = blocks.map(kept);
    return last;
  };
}

function readObject(
  data: JsonData,
  resource: InstanceAddress,
  provider: ProviderAddress,
  readDependencies: (data: Member) => BlockList,
): StoredObject {
  const instance = object(data, "an instance");
  const { status = "", identity, attributes } = instance;
  const key = instance.index_key ?? undefined;
  if (status !== "" && status !== "tainted") misshapen('"status" must be "tainted" or absent');
  const flatAttributes = attributes ? undefined : readFlatAttributes(instance.attributes_flat);
  return {
    address: { ...resource, key: key === undefined || typeof key === "string" ? key : count(key, '"index_key"') },
    deposed: text(instance.deposed ?? "", '"deposed"') || undefined,
    provider,
    tainted: status === "tainted",
    schemaVersion: count(instance.schema_version, '"schema_version"'),
    attributes: attributes ? stringifyJson(object(attributes, '"attributes"')) : "{}",
    flatAttributes,
    sensitivePaths: list(instance.sensitive_attributes, '"sensitive_attributes"').map((path) =>
      list(path, 'a path of "sensitive_attributes"').map(readStep),
    ),
    identity: identity
      ? { version: count(instance.identity_schema_version, '"identity_schema_version"'), json: stringifyJson(identity) }
      : undefined,
    private: text(instance.private ?? "", '"private"') || undefined,
    dependencies: readDependencies(instance.dependencies),
    createBeforeDestroy: instance.create_before_destroy === true,
  };
}

function readResources(data: Member, objects: State["objects"]): void {
  const providers = new Map<string, ProviderAddress>();
  const readDependencies = dependencyReader();
  for (const item of list(data, '"resources"')) {
    const resource = object(item, "a resource");
    const type = word(resource.type, 'a resource\'s "type"');
    const name = word(resource.name, 'a resource\'s "name"');
    within(`the resource ${type}.${name}`, () => {
      const { mode } = resource;
      if (mode !== "managed" && mode !== "data") misshapen('"mode" must be "managed" or "data"');
      const module = resource.module ? parseModule(text(resource.module, '"module"')) : [];
      const providerText = text(resource.provider, '"provider"');
      if (/(^|\.)provider\.[\w.-]+$/.test(providerText)) {
        misshapen("the provider is named as before Terraform 0.13: apply once with Terraform 0.13 to upgrade the file");
      }
      const provider = providers.get(providerText) ?? parseProvider(providerText);
      providers.set(providerText, provider);
      for (const instance of list(resource.instances, '"instances"')) {
        const stored = readObject(instance, { module, mode, type, name }, provider, readDependencies);
        const key = objectKey(stored);
        if (objects.has(key)) misshapen(`${key} appears twice`);
        objects.set(key, stored);
      }
    });
  }
}

function readOutput(data: JsonData): StoredOutput {
  const output = object(data, "the entry");
  return { value: fromJsonData(output.value ?? null, typeFromJson(output.type)), sensitive: output.sensitive === true };
}

const readStatus = (data: Member): CheckStatus => CHECK_STATUSES.find((status) => status === data) ?? "unknown";

/** Results of kinds that cairn does not know are dropped, as the next run would drop them. */
function readCheck(data: JsonData): CheckResult[] {
  const check = object(data, "a check result");
  const kind = CHECK_KINDS.find((known) => known === check.object_kind);
  const objects = list(check.objects, 'a check\'s "objects"').map((item) => {
    const checked = object(item, "a checked object");
    return {
      address: text(checked.object_addr, '"object_addr"'),
      status: readStatus(checked.status),
      messages: texts(checked.failure_messages, '"failure_messages"'),
    };
  });
  const address = text(check.config_addr, '"config_addr"');
  return kind ? [{ kind, address, status: readStatus(check.status), objects }] : [];
}

function readState(file: JsonObject): State {
  const state = new State();
  state.lineage = text(file.lineage ?? "", '"lineage"');
  state.serial = count(file.serial, '"serial"');
  readResources(file.resources, state.objects);
  for (const [name, output] of Object.entries(object(file.outputs ?? {}, '"outputs"'))) {
    state.outputs.set(
      name,
      within(`the output ${JSON.stringify(name)}`, () => readOutput(output)),
    );
  }
  state.checks = list(file.check_results, '"check_results"').flatMap(readCheck);
  return state;
}

function checkVersion(file: JsonObject, name: string): void {
  if (file.encrypted_data !== undefined) {
    fail("Encrypted state is not supported", `${name} was encrypted by OpenTofu. Have OpenTofu decrypt it first.`);
  }
  const { version } = file;
  if (version === MASKED_VERSION) refuseMasked(name);
  if (typeof version !== "number") misshapen('it has no "version" number, so it is not a state file');
  if (version === FORMAT_VERSION) return;
  const advice =
    version < FORMAT_VERSION ? "Apply once with Terraform 0.13 to upgrade it." : "Use the tool that wrote it.";
  fail(
    `State format version ${version} is not supported`,
    `${name} has format version ${version}, and cairn reads version ${FORMAT_VERSION}. ${advice}`,
  );
}

/** `name` is for messages. They never quote a value. */
export function parseStateFile(content: string, name: string): State {
  try {
    if (/^.{0,3}\0[^\0]\0/s.test(content)) misshapen("it is saved as UTF-16, and must be UTF-8");
    if (content.trim() === "") misshapen("it is empty");
    const file = object(
      metered(() => parseJson(content.replace(/^\ufeff/, ""))),
      "the whole of it",
    );
    checkVersion(file, name);
    const state = readState(file);
    if (content.includes(MASK) && hasPlaceholders(state)) refuseMasked(name);
    state.openTofuProviders = openTofuProvidersIn(content);
    return state;
  } catch (caught) {
    if (caught instanceof LimitError) refuseToRead(name, caught.wording);
    if (caught instanceof ValueError)
      fail("The state file cannot be read", `${name} is not usable: ${caught.message}.`);
    throw caught;
  }
}
