import { modulePrefix } from "../../config/address-text.js";
import type { ProviderDeferral } from "../../providers/provider.js";
import type { StoredObject } from "../../state/object.js";
import { type Diagnostic, hasErrors } from "../../syntax/diagnostic.js";
import { unmarkDeep } from "../../values/construct.js";
import { pathsMarked } from "../../values/marks.js";
import { SENSITIVE, type Value } from "../../values/value.js";
import type { Instance } from "./instance.js";
import { storageProblems } from "./refresh.js";
import { amended, toStored, withSensitivity } from "./stored-values.js";

export type DataReading =
  { readonly value: Value; readonly object: StoredObject } | { readonly deferred: ProviderDeferral };

/** Reads a data source whose configuration is wholly known. */
export async function readData(instance: Instance, configuration: Value): Promise<DataReading> {
  const { schema } = instance;
  const request = { ...instance.request, configuration: unmarkDeep(configuration) };
  const reply = await instance.ask("read", request.configuration, (reader) => reader.readData(request));
  failCheck(instance, instance.locate(reply));
  instance.accept(reply);
  if (reply.deferred) return { deferred: reply.deferred };
  instance.refuseBug(
    "an invalid result",
    reply.value.kind === "null" ? ["it is null"] : storageProblems(instance, reply.value),
  );
  const value = withSensitivity(schema.block, reply.value, pathsMarked(configuration, SENSITIVE));
  const object = amended(storedData(instance, value), { secretPaths: reply.secretPaths });
  instance.walk.context.secrets.noteStored(object);
  return { value, object };
}

export function storedData({ schema, address, providerAddress: provider }: Instance, value: Value): StoredObject {
  return toStored({ address, provider, tainted: false, dependencies: [], createBeforeDestroy: false }, schema, {
    value,
  });
}

/** A check fails if its own data source cannot be read. */
function failCheck({ walk, resource, module }: Instance, diagnostics: readonly Diagnostic[] = []): void {
  if (resource.check === undefined || !hasErrors(diagnostics)) return;
  const name = `check.${resource.check}`;
  const messages = diagnostics.filter(({ severity }) => severity === "error").map(({ summary }) => summary);
  walk.evaluator.checks.note(modulePrefix(module.node.path) + name, module.prefix + name, {
    status: "fail",
    messages,
    diagnostics,
  });
}
