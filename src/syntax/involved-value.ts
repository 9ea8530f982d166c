import { nullValue } from "../values/construct.js";
import { nullMarked, withMarks } from "../values/marks.js";
import { formatNumber } from "../values/number.js";
import { pack, unpack } from "../values/packed.js";
import type { SecretTexts } from "../values/secret-texts.js";
import { dynamicType } from "../values/type.js";
import { SENSITIVE } from "../values/value.js";
import { transform } from "../values/walk.js";

/** One of the values that a failed expression read. It is plain data, and holds nothing that carried a mark. */
export type InvolvedValue = {
  /** As it is written, such as `var.zones[0]`. */
  readonly traversal: string;
  /** The words that follow it, such as `is "a"`. */
  readonly statement: string;
  /** It is the key or the value of the element that a `for` was at. */
  readonly isElement?: boolean;
  /** Terraform does not list it, so people are shown it and `-json` leaves it out. */
  readonly isExtra?: boolean;
  /** The value itself, for an element that is not too large, and for a number that the statement rounds. */
  readonly packed?: string;
};

export const SENSITIVE_STATEMENT = "has a sensitive value";

const PACKED_SECRET = pack(withMarks(nullValue(dynamicType), SENSITIVE));

export const withheldValue = ({ traversal, isElement, isExtra }: InvolvedValue): InvolvedValue => ({
  traversal,
  statement: SENSITIVE_STATEMENT,
  ...(isExtra && { isExtra }),
  ...(isElement && { isElement, packed: PACKED_SECRET }),
});

export const asExtra = (value: InvolvedValue): InvolvedValue => ({ ...value, isExtra: true });

/** `SecretTexts` finds a secret of one or two characters only in quotes, which a number lacks. */
const isSecretNumber = (digits: string, secrets: SecretTexts): boolean => secrets.isIn(`"${digits}"`);

/** The same without these secrets. A string that holds one is withheld whole, and an element keeps its other parts. */
export function valueWithout(given: InvolvedValue, secrets: SecretTexts): InvolvedValue {
  if (secrets.isEmpty) return given;
  const involved = { ...given, traversal: secrets.mask(given.traversal) };
  const digits = involved.traversal === "count.index" ? undefined : /^is (-?\d+)$/.exec(involved.statement)?.[1];
  if (secrets.isIn(involved.statement) || (digits && isSecretNumber(digits, secrets))) return withheldValue(involved);
  if (involved.packed === undefined) return involved;
  const marked = transform(secrets.mark(unpack(involved.packed)), (part) =>
    part.kind === "number" && isSecretNumber(formatNumber(part.value), secrets) ? withMarks(part, SENSITIVE) : part,
  );
  const value = nullMarked(marked, SENSITIVE);
  const packed = pack(value);
  // The names of an object's attributes cannot carry a mark.
  return value.marks & SENSITIVE || secrets.isIn(packed) ? withheldValue(involved) : { ...involved, packed };
}

export interface Message {
  readonly summary: string;
  readonly detail?: string;
  readonly values?: readonly InvolvedValue[];
}

/** A message without these secrets, in its words and in the values that it lists. */
export function messageWithout<Given extends Message>(message: Given, secrets: SecretTexts): Given {
  const { summary, detail } = message;
  const values = message.values?.map((it) => valueWithout(it, secrets));
  return {
    ...message,
    summary: secrets.mask(summary),
    detail: detail && secrets.mask(detail),
    ...(values && { values }),
  };
}

/** Such as `var.size is 50`. */
export const involvedText = ({ traversal, statement }: InvolvedValue): string => `${traversal} ${statement}`;
