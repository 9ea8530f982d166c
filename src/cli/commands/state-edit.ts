import { formatInstance, parseInstance, parseProviderSource, parseTarget } from "../../config/address-text.js";
import { removeObjects, replaceProvider, replaceState, setTainted } from "../../state/edit.js";
import { failMissing } from "../../state/edit-selection.js";
import { parseStateFile } from "../../state/file-reader.js";
import { fail } from "../../syntax/diagnostic.js";
import type { CommandHandler } from "../command.js";
import { decryptedState, readNamedFile } from "../files.js";
import { plainLine } from "../render/style.js";
import { runEdit, type StateEdit } from "../run/edit.js";

export const remove: CommandHandler = (context, args) => {
  const targets = args.operands.map((text) => parseTarget(text));
  return runEdit(context, args, "state rm", (state) => {
    const removed = removeObjects(state, targets);
    if (args.enabled("dry-run")) {
      return removed.length > 0 ? removed.map((address) => `Would remove ${address}`) : ["Would have removed nothing."];
    }
    if (removed.length === 0) failMissing(state, args.operand(0));
    const summary = `Successfully removed ${removed.length} resource instance(s).`;
    return [...removed.map((address) => `Removed ${address}`), summary];
  });
};

const marking =
  (tainted: boolean): CommandHandler =>
  (context, args) => {
    const address = parseInstance(args.operand(0));
    const name = formatInstance(address);
    return runEdit(context, args, tainted ? "taint" : "untaint", (state) => {
      if (setTainted(state, address, tainted)) {
        return [`Resource instance ${name} has been ${tainted ? "marked as tainted" : "successfully untainted"}.`];
      }
      return args.enabled("allow-missing")
        ? [`${name} is not in the state, so nothing changed.`]
        : failMissing(state, name);
    });
  };

export const taint = marking(true);
export const untaint = marking(false);

export const push: CommandHandler = async (context, args) => {
  const name = args.operand(0);
  const pushed = parseStateFile(decryptedState(context, await readNamedFile(context, name)), name);
  const replace: StateEdit = (state) => {
    replaceState(state, pushed, args.enabled("force"));
    return [`Replaced the state with ${name === "-" ? "standard input" : name}.`];
  };
  return runEdit(context, args, "state push", replace, "push");
};

export const changeProvider: CommandHandler = (context, args) => {
  const [from, to] = [parseProviderSource(args.operand(0)), parseProviderSource(args.operand(1))];
  return runEdit(context, args, "state replace-provider", async (state) => {
    const resources = replaceProvider(state, from, to);
    if (resources.length === 0) return ["No matching resources found."];
    context.say(`These go from ${from} to ${to}:\n${resources.map((name) => `  ${plainLine(name)}`).join("\n")}`);
    const { signal } = context.trapSignals();
    if (!args.enabled("auto-approve") && !(await context.confirm("Do you want to make these changes?", signal))) {
      fail("Cancelled", "The state is as it was.");
    }
    return [`Successfully replaced provider for ${resources.length} resources.`];
  });
};
