// What a query tells. None of it holds a secret of the objects or of the lists' arguments.
import type { InstanceAddress } from "../../config/address.js";
import { formatResourceName } from "../../config/address-text.js";
import { formatProviderName } from "../../config/provider-resolution.js";
import { attributeOf } from "../../providers/shape.js";
import { unmarkDeep } from "../../values/construct.js";
import { nullMarked, pathsMarked } from "../../values/marks.js";
import type { Path } from "../../values/path.js";
import { EPHEMERAL, SENSITIVE, type Value } from "../../values/value.js";
import { argumentsFor } from "../generating/arguments.js";
import { importBlock, resourceBlock } from "../generating/blocks.js";
import { OwnSecrets } from "../generating/own-secrets.js";
import type { Instance } from "../resources/instance.js";
import { withSensitivity } from "../resources/stored-values.js";
import { accessToListed, identityOf, type ListedObject, type ListTerms } from "./list.js";

export interface StartedList {
  readonly address: InstanceAddress;
  /** Its `config` block, which is null at each of `secretPaths`. */
  readonly filter: Value;
  readonly secretPaths: readonly Path[];
}

export interface FoundObject {
  readonly displayName: string;
  readonly identity: Value;
  readonly identityVersion: number;
  /** With null for each secret. Absent unless the list or the generating asked for it. */
  readonly object?: Value;
  readonly generated?: { readonly address: string; readonly resource: string; readonly import: string };
}

export interface FinishedList {
  readonly address: InstanceAddress;
  readonly objects: readonly FoundObject[];
}

export function startedList({ address, schema }: Instance, { configuration }: ListTerms): StartedList {
  const filter = attributeOf(withSensitivity(schema.block, configuration, []), "config");
  const marks = SENSITIVE | EPHEMERAL;
  return { address, filter: unmarkDeep(nullMarked(filter, marks)), secretPaths: pathsMarked(filter, marks) };
}

/** Hands out the names of generated blocks, so that none is that of a declared or stored resource, or given twice. */
export class BlockNames {
  constructor(private readonly taken: Set<string>) {}

  take(type: string, wanted: string): string {
    const addressOf = (name: string): string => formatResourceName({ mode: "managed", type, name });
    let name = wanted;
    for (let number = 2; this.taken.has(addressOf(name)); number++) name = `${wanted}-${number}`;
    this.taken.add(addressOf(name));
    return name;
  }
}

/** With a `name`, blocks are generated for the object. */
export async function foundObject(list: Instance, listed: ListedObject, name?: string): Promise<FoundObject> {
  const { key, displayName, value } = listed;
  const access = accessToListed(list, name);
  const { block, identity } = access.schema;
  const secrets = new OwnSecrets(block, value ?? access.nothing);
  const found = {
    displayName: secrets.mask(displayName),
    identity: secrets.takenOutOf(identityOf(key)),
    identityVersion: identity?.version ?? 0,
    object: value && secrets.shownObject,
  };
  if (name === undefined || !value) return found;
  const to = { ...access.address, provider: formatProviderName(list.resource.provider) };
  const resource = resourceBlock(to, block, await argumentsFor(access, value), secrets);
  return { ...found, generated: { address: formatResourceName(to), resource, import: importBlock(to, key, secrets) } };
}
