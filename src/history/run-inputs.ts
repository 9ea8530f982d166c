import type { Journal } from "../../journal/journal.js";
import type { ResourceName } from "../config/address.js";
import { typeNameOf } from "../config/address-text.js";
import { loadSnapshot } from "../config/load.js";
import type { Configuration, ConfigurationSnapshot } from "../config/module.js";
import { type WithheldLiteral, withoutCredentials } from "../config/withheld-literals.js";
import type { Declarations } from "../graph/declaration.js";
import { buildDeclarations } from "../graph/declarations.js";
import type { EventValueNames } from "../records/event-data.js";
import type { RecordedEvent } from "../records/events.js";
import { DiagnosticError, hasErrors } from "../syntax/diagnostic.js";
import { unpack } from "../values/packed.js";
import { mayHoldPlaceholder } from "../values/placeholder.js";
import type { Type } from "../values/type.js";
import { typeFromJson } from "../values/type-text.js";
import { isMapping, type Value } from "../values/value.js";
import { attempt } from "./attempt.js";

export type InputsEvent = RecordedEvent<"run.inputs">;

function loaded(snapshot: ConfigurationSnapshot, withheld?: readonly WithheldLiteral[]): Configuration {
  const { configuration, diagnostics } = loadSnapshot(snapshot, withheld);
  if (!configuration || hasErrors(diagnostics)) throw new DiagnosticError(diagnostics);
  return configuration;
}

/** What a run recorded so that it can be read without its folder or its providers. Each part is decoded on first use. */
export class RunInputs {
  /** The version of each provider. */
  readonly providers: Readonly<Record<string, string>>;
  /** The root variables whose values the journal does not keep. */
  readonly withheldVariables: readonly string[];
  /** The credentials that its configuration has only as stars, and evaluates as unknown. */
  readonly withheldLiterals: readonly WithheldLiteral[];
  readonly #decodedTypes = new Map<string, Type | undefined>();
  #configuration?: Configuration;
  #declarations?: Declarations;
  #variables?: ReadonlyMap<string, Value>;
  #types?: Map<string, unknown>;
  #secrets?: Map<string, readonly string[]>;

  constructor(
    private readonly journal: Journal,
    private readonly event: InputsEvent,
  ) {
    const { providers, withheldVariables, withheldLiterals = [] } = event.data;
    this.providers = providers;
    this.withheldVariables = withheldVariables;
    this.withheldLiterals = withheldLiterals;
  }

  get seq(): number {
    return this.event.seq;
  }

  /** A quick look at the text, which spares parsing a large configuration that declares no secret. */
  get mayDeclareSecrets(): boolean {
    return /sensitive|ephemeral/.test(this.#text("configuration"));
  }

  /** False only if nothing could give an object a mark: no declaration, no schema and no other state. */
  get mayMarkSecrets(): boolean {
    return this.mayDeclareSecrets || /\["|terraform_remote_state/.test(this.#text("secretAttributes"));
  }

  /** None if the configuration no longer loads, which must not put the rest of the history out of reach. */
  get declarations(): Declarations {
    this.#declarations ??= attempt(() => buildDeclarations(this.configuration.root, new Map())) ?? new Map();
    return this.#declarations;
  }

  get configuration(): Configuration {
    if (!this.#configuration) {
      const text = this.#text("configuration");
      const snapshot: ConfigurationSnapshot = JSON.parse(text);
      // A redaction's placeholder shifts all that follows it in a file.
      const haveMoved = this.withheldLiterals.length > 0 && mayHoldPlaceholder(text);
      this.#configuration = loaded(
        snapshot,
        haveMoved ? withoutCredentials(loaded(snapshot)).withheld : this.withheldLiterals,
      );
    }
    return this.#configuration;
  }

  /** The root variables that were kept, as they were given: not yet converted to their types. */
  get variables(): ReadonlyMap<string, Value> {
    if (!this.#variables) {
      const packed = unpack(this.#text("variables"));
      this.#variables = isMapping(packed) ? packed.entries : new Map();
    }
    return this.#variables;
  }

  typeOf(resource: Pick<ResourceName, "mode" | "type">): Type | undefined {
    const name = typeNameOf(resource);
    if (!this.#decodedTypes.has(name)) {
      this.#types ??= new Map(Object.entries(JSON.parse(this.#text("types"))));
      this.#decodedTypes.set(name, this.#types.has(name) ? typeFromJson(this.#types.get(name)) : undefined);
    }
    return this.#decodedTypes.get(name);
  }

  /** The attributes and blocks that are, or can hold, something that the provider calls sensitive. */
  secretsOf(resource: Pick<ResourceName, "mode" | "type">): readonly string[] {
    this.#secrets ??= new Map(Object.entries(JSON.parse(this.#text("secretAttributes"))));
    return this.#secrets.get(typeNameOf(resource)) ?? [];
  }

  #text(name: EventValueNames["run.inputs"]): string {
    const hash = this.event.values?.[name];
    return hash ? this.journal.value(hash) : "{}";
  }
}
