import { formatInstance } from "../../config/address-text.js";
import type { Provisioner } from "../../config/module.js";
import { removalOf } from "../../graph/removals.js";
import { localExecSchema, runLocalExec } from "../../providers/local-exec.js";
import { MARK_VARIABLE } from "../../providers/process-family.js";
import type { StoredObject } from "../../state/object.js";
import { type Diagnostic, diagnosticsOf, fail } from "../../syntax/diagnostic.js";
import { unmarkDeep } from "../../values/construct.js";
import { deepMarks, isWhollyKnown, type Value } from "../../values/value.js";
import type { ObjectAccess } from "./instance.js";

/** An object with no block has those of the `removed` block that speaks of it. */
export function provisionersOf({ walk, declaration, address }: ObjectAccess, when: Provisioner["when"]): Provisioner[] {
  const holder = declaration?.resource ?? removalOf(walk.context.configuration.root, address);
  return holder?.provisioners.filter((provisioner) => provisioner.when === when) ?? [];
}

/**
 * An object that is taken as the result of a create in doubt has had none of its provisioners. With no block it may
 * be about to move to one that has some.
 */
export const asAdopted = (access: ObjectAccess): Pick<StoredObject, "provisioned"> =>
  !access.declaration || provisionersOf(access, "create").length > 0 ? { provisioned: 0 } : {};

/** Runs a provisioner whose processes are to bear this mark, and resolves to its errors. */
type ProvisionerRun = (mark: string, onStart: (pid: number) => void) => Promise<readonly Diagnostic[]>;

/** Evaluates a provisioner. */
export async function prepareProvisioner(
  access: ObjectAccess,
  { type, body, range }: Provisioner,
  self: Value,
): Promise<ProvisionerRun> {
  const { walk } = access;
  const { directory, environment, options, nodeSpans } = walk.context;
  const settings = await walk.evaluator.decode(body, localExecSchema, access.scope(self));
  if (!isWhollyKnown(settings))
    fail("Provisioner's arguments are not known", "It refers to something that this run left out.", range);
  const carrier = await nodeSpans?.trace.carrier();
  const isSecret = deepMarks(settings) !== 0;
  const say = (line: string): void => options.onProvisionerOutput?.(formatInstance(access.address), type, line);
  const hidden = "The command and its output are not shown, since its arguments are sensitive or ephemeral.";
  return async (mark, onStart) => {
    if (isSecret) say(hidden);
    try {
      await runLocalExec(unmarkDeep(settings), {
        directory,
        environment: { ...environment, ...carrier, [MARK_VARIABLE]: mark },
        onStart,
        signal: options.forceSignal,
        onLine: isSecret ? () => {} : say,
      });
      return [];
    } catch (caught) {
      return diagnosticsOf(caught).map((diagnostic) => ({
        ...diagnostic,
        range,
        detail: isSecret ? hidden : diagnostic.detail,
      }));
    }
  };
}
