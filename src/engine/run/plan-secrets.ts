import type { Plan } from "../../plan/plan.js";
import { secretTextsOf, unmarkedSecretsIn } from "../../state/object-secrets.js";
import { SecretTexts, secretsIn, textsIn } from "../../values/secret-texts.js";
import { type RunSecrets, withLines } from "../modules/run-secrets.js";

/** Masks, in a text that was made from a plan, each secret that the plan's JSON spells out. */
export function planMask(plan: Plan, secrets: RunSecrets): (text: string) => string {
  const changes = [...plan.changes, ...plan.drift, ...plan.deferred.map(({ change }) => change)];
  const outputs = plan.outputs.filter(({ beforeSensitive, afterSensitive }) => beforeSensitive || afterSensitive);
  const planned = new SecretTexts(
    [
      ...changes.flatMap(({ before, after }) => [...secretsIn(before), ...secretsIn(after)]),
      ...[...(plan.invocations ?? []), ...(plan.deferredInvocations ?? [])].flatMap((it) =>
        secretsIn(it.configuration),
      ),
      ...outputs.flatMap(({ before, after }) => [...textsIn(before), ...textsIn(after)]),
      // What a data source has read is in no change.
      ...[...plan.priorState.objects.values()].flatMap((object) => secretTextsOf(object, object.sensitivePaths)),
      ...secrets.secretDefaults(),
    ].flatMap(withLines),
    secrets.publicWords,
  );
  const { texts, withheldTexts } = secrets.ingredients;
  const all = [secrets, planned, unmarkedSecretsIn(plan.priorState, secrets.publicWords), texts, withheldTexts];
  return (text) => all.reduce((masked, known) => known.mask(masked), text);
}
