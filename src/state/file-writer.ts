import type { InstanceKey } from "../config/address.js";
import { formatModule, formatProvider } from "../config/address-text.js";
import { TERRAFORM_VERSION } from "../config/version.js";
import { refusePast } from "../syntax/refusal.js";
import { groupBy } from "../values/group-by.js";
import { toJsonData } from "../values/json.js";
import { parseJson, quoteJson, stringifyJson } from "../values/json-text.js";
import { LIMITS } from "../values/limits.js";
import type { PathStep } from "../values/path.js";
import { compareKeys } from "../values/text.js";
import { typeToJson } from "../values/type-text.js";
import type { BlockList } from "./block-lists.js";
import type { StoredObject } from "./object.js";
import { withOpenTofuHost } from "./registry-host.js";
import type { CheckResult, State, StoredOutput } from "./state.js";

interface Entry {
  readonly object: StoredObject;
  /** A key for the object's resource, which sorts in the order of the file. */
  readonly resource: string;
  /** Its members before its dependencies. Those are not kept as text, since they can be most of a large file. */
  readonly text: string;
}

/** Objects are immutable, so an export formats only those that changed since the last. */
const entries = new WeakMap<StoredObject, Entry>();

const indented = (data: unknown, margin: string): string => stringifyJson(data, 2).replaceAll("\n", `\n${margin}`);

const stepData = (step: PathStep): unknown =>
  "attribute" in step
    ? { type: "get_attr", value: step.attribute }
    : { type: "index", value: { value: step.key, type: typeof step.key } };

const sortedByKey = <Item>(items: Iterable<[string, Item]>): [string, Item][] =>
  [...items].sort(([a], [b]) => compareKeys(a, b));

const instanceData = (object: StoredObject): unknown => ({
  index_key: object.address.key,
  status: object.tainted ? "tainted" : undefined,
  deposed: object.deposed,
  schema_version: object.schemaVersion,
  attributes: object.flatAttributes ? undefined : parseJson(object.attributes),
  attributes_flat: object.flatAttributes && new Map(sortedByKey(Object.entries(object.flatAttributes))),
  sensitive_attributes: object.sensitivePaths.map((path) => path.map(stepData)),
  identity_schema_version: object.identity?.version ?? 0,
  identity: object.identity && parseJson(object.identity.json),
  private: object.private || undefined,
});

const INSTANCE_END = "\n        }";

/** The lists in which no name needs an escape. */
const plainLists = new WeakSet<BlockList>();

function formatDependencies(list: BlockList): string {
  if (!plainLists.has(list)) {
    const names = list.join();
    if (quoteJson(names).length > names.length + 2) return indented(list, "          ");
    plainLists.add(list);
  }
  return `[\n            "${list.join('",\n            "')}"\n          ]`;
}

function formatInstance({ text, object: { dependencies, createBeforeDestroy } }: Entry): string {
  const used = dependencies.length > 0 ? `,\n          "dependencies": ${formatDependencies(dependencies)}` : "";
  return `${text}${used}${createBeforeDestroy ? ',\n          "create_before_destroy": true' : ""}${INSTANCE_END}`;
}

function entryOf(object: StoredObject): Entry {
  let entry = entries.get(object);
  if (!entry) {
    const { module, mode, type, name } = object.address;
    const resource = [formatModule(module), mode, type, name].join("\0");
    entry = {
      object,
      resource,
      text: `        ${indented(instanceData(object), "        ").slice(0, -INSTANCE_END.length)}`,
    };
    entries.set(object, entry);
  }
  return entry;
}

const rankOf = (key: InstanceKey): number => (key === undefined ? 0 : typeof key === "number" ? 1 : 2);

function compareEntries({ object: a }: Entry, { object: b }: Entry): number {
  const left = a.address.key;
  const right = b.address.key;
  if (left === right) return compareKeys(a.deposed ?? "", b.deposed ?? "");
  if (typeof left === "number" && typeof right === "number") return left - right;
  if (typeof left === "string" && typeof right === "string") return compareKeys(left, right);
  return rankOf(a.address.key) - rankOf(b.address.key);
}

function formatResourceStart(instances: readonly Entry[], state: State): string {
  // The file names one provider for each resource, so the first instance's stands for all.
  const { address, provider } = (instances[0] as Entry).object;
  const source = state.openTofuProviders.has(provider.source) ? withOpenTofuHost(provider.source) : provider.source;
  const members = Object.entries({
    module: formatModule(address.module),
    mode: address.mode,
    type: address.type,
    name: address.name,
    provider: formatProvider({ ...provider, source }),
  });
  const header = members.map(([name, value]) => (value ? `      "${name}": ${stringifyJson(value)},\n` : "")).join("");
  return `    {\n${header}      "instances": [\n`;
}

interface ResourceEntries {
  readonly start: string;
  readonly instances: readonly Entry[];
}

function resourcesOf(state: State): ResourceEntries[] {
  const resources = groupBy([...state.objects.values()].map(entryOf), ({ resource }) => resource);
  return sortedByKey(resources).map(([, instances]) => {
    instances.sort(compareEntries);
    return { start: formatResourceStart(instances, state), instances };
  });
}

const PIECE_LENGTH = 1 << 16;

function* piecesOf(start: string, resources: readonly ResourceEntries[], end: string): Generator<string> {
  let piece = `${start}[`;
  for (const resource of resources) {
    piece += `${resource === resources[0] ? "" : ","}\n${resource.start}`;
    for (const instance of resource.instances) {
      piece += `${instance === resource.instances[0] ? "" : ",\n"}${formatInstance(instance)}`;
      if (piece.length < PIECE_LENGTH) continue;
      yield piece;
      piece = "";
    }
    piece += "\n      ]\n    }";
  }
  yield `${piece}${resources.length > 0 ? "\n  " : ""}]${end}`;
}

/** Refuses a file that no run could read again without its journal. */
function* withinLimit(pieces: Iterable<string>): Generator<string> {
  let bytes = 0;
  for (const piece of pieces) {
    bytes += Buffer.byteLength(piece);
    if (bytes > LIMITS.stateBytes) refusePast("stateBytes");
    yield piece;
  }
}

const outputData = ({ value, sensitive }: StoredOutput): unknown => ({
  value: toJsonData(value),
  type: typeToJson(value.type),
  sensitive: sensitive || undefined,
});

function checkData(check: CheckResult): unknown {
  const objects = check.objects.map(({ address, status, messages }) => ({
    object_addr: address,
    status,
    failure_messages: messages.length > 0 ? messages : undefined,
  }));
  return {
    object_kind: check.kind,
    config_addr: check.address,
    status: check.status,
    objects: objects.length > 0 ? objects : null,
  };
}

/** The text of a state file, laid out as Terraform does, in pieces. Each pass gives the state as it is at this call. */
export function stateFilePieces(state: State, version: number | string = 4): Iterable<string> {
  const outputs = new Map(sortedByKey(state.outputs).map(([name, output]) => [name, outputData(output)]));
  const start = `{
  "version": ${stringifyJson(version)},
  "terraform_version": "${TERRAFORM_VERSION}",
  "serial": ${state.serial},
  "lineage": ${stringifyJson(state.lineage)},
  "outputs": ${indented(outputs, "  ")},
  "resources": `;
  const end = `,
  "check_results": ${indented(state.checks.length > 0 ? state.checks.map(checkData) : null, "  ")}
}
`;
  const resources = resourcesOf(state);
  return { [Symbol.iterator]: () => withinLimit(piecesOf(start, resources, end)) };
}

export const formatStateFile = (state: State, version?: number | string): string =>
  [...stateFilePieces(state, version)].join("");
