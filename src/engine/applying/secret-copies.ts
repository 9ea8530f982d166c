import { blockOf } from "../../config/address-text.js";
import { objectKey, type StoredObject } from "../../state/object.js";
import { unmarkedSecretsOf } from "../../state/object-secrets.js";
import type { State } from "../../state/state.js";
import { unmarkDeep } from "../../values/construct.js";
import { pathsMarked } from "../../values/marks.js";
import type { PublicWords } from "../../values/public-words.js";
import { SecretTexts } from "../../values/secret-texts.js";
import { SENSITIVE, type Value } from "../../values/value.js";
import { amended } from "../resources/stored-values.js";

/** The unmarked secrets of one block. */
interface Holder {
  readonly byObject: Map<string, readonly string[]>;
  texts?: SecretTexts;
}

/**
 * Finds where a written object holds an unmarked secret of something that it depends on. The object is stored with
 * those places, so that views still mask them once their source has changed or gone.
 */
export class SecretCopies {
  readonly #holders = new Map<string, Holder>();

  constructor(
    state: State,
    private readonly publicWords: PublicWords,
  ) {
    for (const object of state.objects.values()) this.#note(object);
  }

  #note(object: StoredObject): void {
    const texts = unmarkedSecretsOf(object);
    if (texts.length === 0 && !this.#holders.has(blockOf(object.address))) return;
    const byObject = this.#holders.get(blockOf(object.address))?.byObject ?? new Map();
    this.#holders.set(blockOf(object.address), { byObject: byObject.set(objectKey(object), texts) });
  }

  /** An object that is about to be stored, with the places of its copies. */
  withCopies(object: StoredObject, value: Value): StoredObject {
    const holders = this.#holders.size > 0 ? object.dependencies.flatMap((it) => this.#holders.get(it) ?? []) : [];
    const secretPaths = holders.flatMap((holder) => {
      holder.texts ??= new SecretTexts([...holder.byObject.values()].flat(), this.publicWords);
      return pathsMarked(holder.texts.mark(unmarkDeep(value)), SENSITIVE);
    });
    // A remote state has named its own.
    const own = object.address.mode === "data" ? object.secretPaths : undefined;
    const distinct = [...new Map(secretPaths.map((path) => [JSON.stringify(path), path])).values()];
    const result = amended(object, { secretPaths: own ?? (distinct.length > 0 ? distinct : undefined) });
    this.#note(result);
    return result;
  }
}
