import { type Diagnostic, hasErrors } from "../../syntax/diagnostic.js";
import { isWhollyKnown } from "../../values/value.js";
import type { ListReply } from "../provider.js";
import type { ResourceSchema } from "../schema.js";
import { methods } from "./messages.js";
import { diagnosticFromWire, identityFromWire, valueFromWire } from "./wire-values.js";

/** Gathers the events of one ListResource call into a reply. */
export class Listing {
  readonly #objects: ListReply["objects"][number][] = [];
  readonly #diagnostics: Diagnostic[];
  #hasFailed: boolean;

  constructor(
    private readonly schema: ResourceSchema,
    private readonly limit: number,
    validation: readonly Diagnostic[] = [],
  ) {
    this.#diagnostics = [...validation];
    this.#hasFailed = hasErrors(validation);
  }

  /** The limit is kept here, since the plugin framework leaves it to each provider. */
  wantsMore(): boolean {
    return !this.#hasFailed && this.#objects.length < this.limit;
  }

  /** Throws if the event cannot be read, or tells of an object that it does not identify. */
  add(encoded: Uint8Array): void {
    const event = methods.list.response.decode(encoded);
    const diagnostics = event.diagnostics?.map(diagnosticFromWire) ?? [];
    this.#diagnostics.push(...diagnostics);
    this.#hasFailed = hasErrors(diagnostics);
    const isOnlyWarning = diagnostics.length > 0 && !event.identity && !event.displayName;
    if (this.#hasFailed || isOnlyWarning) return;
    const identity = identityFromWire(event.identity, this.schema);
    if (!identity || !isWhollyKnown(identity)) throw new RangeError("a listed object has no whole identity");
    const value = event.value && valueFromWire(event.value, this.schema.block.type);
    if (value && !isWhollyKnown(value)) throw new RangeError("a listed object is not wholly known");
    const object = { key: { identity }, displayName: event.displayName || undefined };
    this.#objects.push(value && value.kind !== "null" ? { ...object, value } : object);
  }

  reply(...failures: readonly Diagnostic[]): ListReply {
    const diagnostics = [...this.#diagnostics, ...failures];
    return { objects: this.#objects, diagnostics: diagnostics.length > 0 ? diagnostics : undefined };
  }
}
