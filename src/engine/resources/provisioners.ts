import { formatInstance } from "../../config/address-text.js";
import type { Provisioner } from "../../config/module.js";
import { evaluate } from "../../eval/evaluate.js";
import { removalOf } from "../../graph/removals.js";
import { attempt } from "../../history/attempt.js";
import { runLocalExec } from "../../providers/local-exec.js";
import { MARK_VARIABLE } from "../../providers/process-family.js";
import { CONNECTION_SCHEMA, PROVISIONER_SCHEMAS } from "../../providers/provisioner-schemas.js";
import type { BlockSchema } from "../../providers/schema.js";
import { attributeOf } from "../../providers/shape.js";
import type { StoredObject } from "../../state/object.js";
import { type Diagnostic, diagnosticsOf, error, fail } from "../../syntax/diagnostic.js";
import type { Body } from "../../syntax/tree.js";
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

export interface ProvisionerOutcome {
  readonly errors: readonly Diagnostic[];
  /** The run was stopped before it had done anything, so `on_failure` cannot excuse it. */
  readonly isStillDue?: boolean;
}

/** Runs a provisioner whose processes are to bear this mark. */
type ProvisionerRun = (mark: string, onStart: (pid: number) => void) => Promise<ProvisionerOutcome>;

const PATH_ARGUMENTS = ["script", "scripts", "source", "destination"];
const HIDDEN = "The command and its output are not shown, since its arguments are sensitive or ephemeral.";

/** Refuses the provisioners that are known by now to connect by WinRM, so that nothing is changed for them first. */
export function refuseWinRm(access: ObjectAccess, provisioners: readonly Provisioner[], self: Value): void {
  for (const { type, connection } of provisioners) {
    const written = type === "local-exec" ? undefined : connection?.partialContent({ attributes: ["type"] });
    const expression = written?.attributes.get("type")?.expression;
    // A mistake in it is reported when the provisioner is due, and may be none by then.
    const value = expression && attempt(() => evaluate(expression, access.scope(self)));
    if (value?.kind !== "string" || value.value !== "winrm") continue;
    const detail = `The ${type} provisioner of ${formatInstance(access.address)} would connect by WinRM. Run OpenSSH on that host, and set type = "ssh" and target_platform = "windows".`;
    fail("WinRM is not supported", detail, expression?.range);
  }
}

async function known(
  access: ObjectAccess,
  { range }: Provisioner,
  body: Body,
  schema: BlockSchema,
  self: Value,
): Promise<Value> {
  const value = await access.walk.evaluator.decode(body, schema, access.scope(self));
  if (isWhollyKnown(value)) return value;
  return fail("Provisioner's arguments are not known", "It refers to something that this run left out.", range);
}

/** Evaluates a provisioner. */
export async function prepareProvisioner(
  access: ObjectAccess,
  provisioner: Provisioner,
  self: Value,
): Promise<ProvisionerRun> {
  const { type, body, connection, range } = provisioner;
  const { directory, environment, clock, options, nodeSpans } = access.walk.context;
  refuseWinRm(access, [provisioner], self);
  const settings = await known(access, provisioner, body, PROVISIONER_SCHEMAS[type], self);
  const isRemote = type !== "local-exec";
  const block = isRemote && connection && (await known(access, provisioner, connection, CONNECTION_SCHEMA, self));
  const carrier = await nodeSpans?.trace.carrier();
  const isSecret = deepMarks(settings) !== 0;
  const say = (line: string): void => options.onProvisionerOutput?.(formatInstance(access.address), type, line);
  const run: ProvisionerRun = async (mark, onStart) => {
    if (!isRemote) {
      await runLocalExec(unmarkDeep(settings), {
        directory,
        environment: { ...environment, ...carrier, [MARK_VARIABLE]: mark },
        onStart,
        signal: options.forceSignal,
        onLine: isSecret ? () => {} : say,
      });
      return { errors: [] };
    }
    if (!block) fail(`The ${type} provisioner has no connection`, "Add a connection block to it or to its resource.");
    const { provisionRemotely } = await import("../../providers/ssh/provision.js");
    const { signal, forceSignal } = options;
    const remote = { directory, environment, clock, signal, forceSignal, isSecret, onLine: say };
    if (await provisionRemotely(type, unmarkDeep(settings), unmarkDeep(block), remote)) return { errors: [] };
    const detail = "cairn was stopped while it waited for the host. Nothing was done there.";
    return { errors: [error(`The ${type} provisioner has not run`, detail, range)], isStillDue: true };
  };
  // Of a remote provisioner's arguments, messages name only the paths.
  const hidesDetail = isRemote ? PATH_ARGUMENTS.some((name) => deepMarks(attributeOf(settings, name)) !== 0) : isSecret;
  return (mark, onStart) => {
    if (isSecret && type !== "file") say(HIDDEN);
    return run(mark, onStart).catch((caught: unknown) => ({
      errors: diagnosticsOf(caught).map((it) => ({ ...it, range, detail: hidesDetail ? HIDDEN : it.detail })),
    }));
  };
}
