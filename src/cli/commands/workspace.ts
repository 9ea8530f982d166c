import { denialIn } from "../../backends/denial.js";
import {
  checkDeletable,
  checkWorkspaceName,
  currentWorkspace,
  findWorkspaces,
  hasWorkspace,
  selectWorkspace,
} from "../../backends/workspace.js";
import { replaceState } from "../../state/edit.js";
import { instancesOf } from "../../state/edit-selection.js";
import { parseStateFile } from "../../state/file-reader.js";
import type { State } from "../../state/state.js";
import type { Backend, OpenOptions, StateStore } from "../../store/store.js";
import { type Diagnostic, DiagnosticError, diagnosticsOf, fail } from "../../syntax/diagnostic.js";
import { didYouMean } from "../../syntax/suggest.js";
import type { CommandHandler } from "../command.js";
import type { Context } from "../context.js";
import { decryptedState, readNamedFile } from "../files.js";
import { answerInJson } from "../json-answer.js";
import { runOptions } from "../options.js";
import { projectIn } from "../project.js";
import { counted, plainLine } from "../render/style.js";
import { concludeEdit } from "../run/outcome.js";

const current = ({ dataDirectory, environment }: Context): string => currentWorkspace(dataDirectory, environment);

const failUnknown = (name: string, known: readonly string[]): never =>
  fail(`Workspace "${name}" doesn't exist.`, `"cairn workspace new" creates one.${didYouMean(name, known)}`);

function checkSelectable({ environment }: Context, name: string): void {
  checkWorkspaceName(name);
  if (environment.TF_WORKSPACE && environment.TF_WORKSPACE !== name) {
    fail("TF_WORKSPACE decides the workspace", `It is "${environment.TF_WORKSPACE}". Change it, or unset it first.`);
  }
}

export const show: CommandHandler = async (context) => {
  context.say(plainLine(current(context)));
  return 0;
};

async function listing(
  context: Context,
): Promise<{ readonly workspaces: { name: string; is_current: boolean }[]; readonly diagnostics: Diagnostic[] }> {
  const selected = current(context);
  const { names, warning } = await findWorkspaces(await projectIn(context).backend(), selected);
  const workspaces = names.map((name) => ({ name, is_current: name === selected }));
  return { workspaces, diagnostics: warning ? [warning] : [] };
}

export const list: CommandHandler = async (context, args) => {
  if (args.enabled("json")) {
    return answerInJson(context, { workspaces: [] }, async () => {
      const { workspaces, diagnostics } = await listing(context);
      return { members: { workspaces }, diagnostics };
    });
  }
  const { workspaces, diagnostics } = await listing(context);
  for (const { name, is_current } of workspaces) context.say(`${is_current ? "*" : " "} ${plainLine(name)}`);
  context.say("");
  await context.report(diagnostics, context.stderr);
  return 0;
};

export const create: CommandHandler = async (context, args) => {
  const [name, file] = [args.operand(0), args.text("state")];
  checkSelectable(context, name);
  const initial = file && parseStateFile(decryptedState(context, await readNamedFile(context, file)), file);
  const project = projectIn(context, { workspace: name });
  const backend = await project.backend();
  if (await hasWorkspace(backend, name)) {
    fail(`Workspace "${name}" already exists`, `Switch to it with "cairn workspace select ${name}".`);
  }
  await backend.createWorkspace(name);
  selectWorkspace(context.dataDirectory, name);
  context.say(`Created and switched to workspace "${name}"!`);
  if (!initial) return 0;
  const fill = (state: State): string => {
    replaceState(state, initial, true);
    return `Copied ${file}.`;
  };
  return concludeEdit(context, await project.editState("workspace new", fill, runOptions(context, args)), []);
};

export const select: CommandHandler = async (context, args) => {
  const name = args.operand(0);
  checkSelectable(context, name);
  const { names: known } = await findWorkspaces(await projectIn(context, { workspace: name }).backend(), name);
  if (!known.includes(name)) return args.enabled("or-create") ? create(context, args) : failUnknown(name, known);
  selectWorkspace(context.dataDirectory, name);
  context.say(`Switched to workspace "${name}".`);
  return 0;
};

/** Deleting adds nothing to a shared journal, so it is enough to see what that holds, or that there is none. */
async function openToDelete(
  backend: Backend,
  name: string,
  locking: Pick<OpenOptions, "lock" | "lockTimeoutMilliseconds">,
): Promise<StateStore> {
  const options = { operation: "workspace delete", ...locking };
  try {
    return await backend.open(name, { ...options, access: "write" });
  } catch (caught) {
    denialIn(caught);
    const store = await backend.open(name, { ...options, access: "plan" });
    if (!store.storage.unseenJournal) return store;
    await store.close();
    throw caught;
  }
}

export const remove: CommandHandler = async (context, args) => {
  const name = args.operand(0);
  const backend = await projectIn(context).backend();
  const { names: known } = await findWorkspaces(backend, name);
  if (!known.includes(name)) failUnknown(name, known);
  checkDeletable(name);
  if (name === current(context)) fail(`Workspace "${name}" is selected`, "Select another one first.");

  const store = await openToDelete(backend, name, runOptions(context, args));
  const held = [...store.state.objects.values(), ...store.state.doubts.values()];
  const managed = instancesOf(held.filter(({ address }) => address.mode === "managed"));
  await store.close();
  if (managed.length > 0 && !args.enabled("force")) {
    const detail = [...managed.map((address) => `  ${address}`), "Destroy them first, or abandon them with -force."];
    fail(`Workspace "${name}" still manages ${counted(managed.length, "object")}`, detail.join("\n"));
  }
  await backend.deleteWorkspace(name);
  context.say(`Deleted workspace "${plainLine(name)}"!`);
  if (managed.length > 0) context.say(`Nothing manages its ${counted(managed.length, "object")} any more.`);
  return 0;
};

export const forceUnlock: CommandHandler = async (context, args) => {
  const project = projectIn(context);
  const backend = await project.backend();
  const question = "If the lock's holder is still running, two runs will write one state. Release the lock?";
  if (!args.enabled("force") && !(await context.confirm(question))) fail("Cancelled", "The lock is as it was.");
  await backend.forceUnlock(project.workspace, args.operand(0)).catch((caught: unknown) => {
    throw new DiagnosticError(
      diagnosticsOf(caught).map((reason) => ({ ...reason, summary: `Failed to unlock state: ${reason.summary}` })),
    );
  });
  context.say("The state has been unlocked.");
  return 0;
};
