import type { Candidate, Difference, SecondLook } from "../../state/looks.js";
import { MASK } from "../../values/secret-texts.js";

export interface LookSecrets {
  mask(text: string): string;
  /** Whether an attribute holds a secret. The value that an object was found with is then one too, whatever its text. */
  isSecret(attribute: string): boolean;
}

function maskedDifference(difference: Difference, { mask, isSecret }: LookSecrets): Difference {
  const { attribute, planned, found } = difference;
  if (isSecret(attribute)) return { ...difference, planned: MASK, found: MASK };
  return { ...difference, planned: mask(planned), found: mask(found) };
}

/** A recorded look without what has become secret since. */
export function maskedLook(look: SecondLook, secrets: LookSecrets): SecondLook {
  const masked = ({ id, differences, isEarlier }: Candidate): Candidate => ({
    id: secrets.mask(id) === id ? id : MASK,
    differences: differences.map((difference) => maskedDifference(difference, secrets)),
    isEarlier,
  });
  return { ...look, candidates: look.candidates.map(masked), error: look.error && secrets.mask(look.error) };
}
