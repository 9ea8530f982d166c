import type { InstanceAddress, InstanceKey } from "../../config/address.js";
import { blockOf, formatInstance, parseInstance } from "../../config/address-text.js";
import type { ModuleNode, Repetition } from "../../config/module.js";
import type { RunStatus } from "../../records/run-facts.js";
import type { State } from "../../state/state.js";
import { fail, hasErrors } from "../../syntax/diagnostic.js";
import { inspect } from "../checking/inspection.js";
import { expand } from "../modules/expansion.js";
import { adoptJob, requireCreate } from "../recovery/adoption.js";
import { type ProviderJob, runProviderJobs } from "../recovery/provider-jobs.js";
import { importObject, nothingToImport } from "../resources/refresh.js";
import { declarationOf, valuesIn } from "../resources/stored-objects.js";
import { idOf, toStored } from "../resources/stored-values.js";
import type { Command } from "../run/command.js";
import type { CommandContext } from "../walk/command-context.js";

/** An object under a key that its block lacks would be deleted by the next apply. Keys that are unknown pass. */
async function requireDeclared(context: CommandContext, state: State, address: InstanceAddress): Promise<void> {
  const inspection = await inspect(context, { objects: state.objects.values(), lookUp: valuesIn(context, state) });
  const require = async (repetition: Repetition | undefined, depth: number, key: InstanceKey): Promise<void> => {
    const scope = inspection.scopeAt(address.module.slice(0, depth));
    const { unknown, repeats } = await inspection.evaluate(() => expand(repetition ?? {}, scope));
    if (unknown || repeats.some((repeat) => repeat.key === key)) return;
    fail("No instance to import into", `The configuration declares no ${formatInstance(address)}. Check its keys.`);
  };
  let node: ModuleNode | undefined = context.configuration.root;
  for (const [depth, { name, key }] of address.module.entries()) {
    node = node?.children.get(name);
    await require(node?.call, depth, key);
  }
  await require(declarationOf(context, address)?.resource, address.module.length, address.key);
}

/** Brings an existing object into the state at an address that the configuration declares. */
export async function importInto(command: Command, text: string, id: string): Promise<RunStatus> {
  const address = parseInstance(text);
  const key = formatInstance(address);
  if (address.mode !== "managed") fail("Only a managed resource can be imported", `${key} is not one.`);
  const inputs = command.load();
  const store = await command.open("write", inputs.configuration.root.module);
  const { state } = store;
  return command.withContext(inputs, async (context) => {
    const { provider } =
      declarationOf(context, address) ?? fail("No resource block to import into", `Declare ${blockOf(address)} first.`);
    if (state.objects.has(key))
      fail("The address is taken", `${key} has an object already. To import another, first run "cairn state rm".`);
    // The object's arguments are not evaluated, so it has no marks that would tell.
    const isKnownSecret = context.secrets.mask(id) !== id;
    const importing: ProviderJob["run"] = async (access, actor) => {
      actor.send("PLAN");
      const found = (await importObject(access, { id })) ?? nothingToImport(access, { id });
      const object = toStored(
        { address, provider, tainted: false, dependencies: [], createBeforeDestroy: false },
        access.schema,
        found,
      );
      actor.send("PLANNED", { data: { action: "no-op", imported: true } });
      actor.send("UNCHANGED", {
        data: { id: isKnownSecret ? undefined : idOf(found.value) },
        effects: [{ kind: "put", object }, { kind: "supersede" }],
      });
    };
    const doubt = state.doubts.get(key);
    if (!doubt) await requireDeclared(context, state, address);
    if (doubt) requireCreate(doubt);
    const run = await command.begin(store, context);
    const { actors, tally } = run;
    const job = doubt ? adoptJob(run, doubt, { adopt: id }) : { node: key, address, provider, run: importing };
    const diagnostics = await runProviderJobs(context, actors, state, [job], true);
    command.report(diagnostics);
    if (hasErrors(diagnostics) || !state.objects.has(key)) return "failed";
    tally.imported++;
    return "succeeded";
  });
}
