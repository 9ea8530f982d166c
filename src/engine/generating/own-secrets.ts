import type { BlockSchema } from "../../providers/schema.js";
import { isSingular, keyedMembers, nestedShape, nullAttributes, type ObjectShape } from "../../providers/shape.js";
import { nullValue } from "../../values/construct.js";
import { SecretTexts, secretsIn, textsIn } from "../../values/secret-texts.js";
import { isMapping, isSequence, type Value } from "../../values/value.js";
import { transform } from "../../values/walk.js";

/** A shorter secret, such as `true` or `prod`, turns up in other attributes by chance. */
const SHORTEST_COPY = 6;

/** Goes by the schema and not by marks, since one sensitive attribute marks a whole set of blocks. */
function secretsOf(shape: ObjectShape, object: Value): string[] {
  return keyedMembers(object).flatMap(([name, member]) => {
    const attribute = shape.attributes.get(String(name));
    if (attribute?.sensitive || attribute?.writeOnly) return textsIn(member);
    const nested = nestedShape(shape, String(name));
    if (!nested) return [];
    const objects = isSingular(nested.nesting) ? [member] : keyedMembers(member).map(([, inner]) => inner);
    return objects.flatMap((inner) => secretsOf(nested.shape, inner));
  });
}

/**
 * The secrets of one object, which its provider may have copied into an address, a name or its identity. They are what
 * its schema calls so, and what is marked in it.
 */
export class OwnSecrets {
  readonly #texts: SecretTexts;

  constructor(
    private readonly block: BlockSchema,
    private readonly object: Value,
  ) {
    const texts = [...secretsOf(block, object), ...secretsIn(object)];
    this.#texts = new SecretTexts(texts.filter(({ length }) => length >= SHORTEST_COPY));
  }

  areInText(text: string): boolean {
    return this.#texts.isIn(text);
  }

  areIn(value: Value): boolean {
    if (isSequence(value)) return value.items.some((item) => this.areIn(item));
    if (isMapping(value)) return [...value.entries].some(([key, member]) => this.areInText(key) || this.areIn(member));
    return textsIn(value).some((text) => this.areInText(text));
  }

  mask(text: string): string {
    return this.#texts.mask(text);
  }

  /** A value with null in place of each part that holds one of them. */
  takenOutOf(value: Value): Value {
    return transform(value, (part) => {
      const texts = isMapping(part) ? [...part.entries.keys()] : isSequence(part) ? [] : textsIn(part);
      return texts.some((text) => this.areInText(text)) ? nullValue(part.type) : part;
    });
  }

  /** The object with null in place of each secret, and of each copy. */
  get shownObject(): Value {
    return this.takenOutOf(nullAttributes(this.block, this.object, (it) => Boolean(it.sensitive || it.writeOnly)));
  }
}
