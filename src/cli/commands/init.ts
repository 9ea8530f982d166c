import { gatherLooseJournals } from "../../backends/journal-files/paths.js";
import { checkUnusedBackend } from "../../backends/registry.js";
import { initialiseBackend } from "../../backends/setup/initialise.js";
import { currentWorkspace } from "../../backends/workspace.js";
import { loadWithTests } from "../../config/tests/with-tests.js";
import type { Installation } from "../../install/installation.js";
import { copyFromModule } from "../../install/modules/from-module.js";
import { installModules } from "../../install/modules/install.js";
import { installProviders } from "../../install/providers/install.js";
import { providerNeeds } from "../../install/providers/needs.js";
import type { State } from "../../state/state.js";
import { type Diagnostic, DiagnosticError, diagnosticsOf, fail } from "../../syntax/diagnostic.js";
import type { Block } from "../../syntax/tree.js";
import type { Arguments } from "../arguments.js";
import type { CommandHandler } from "../command.js";
import type { Context } from "../context.js";
import { lockOptions, notesIn } from "../options.js";
import { installing } from "../progress/install-progress.js";
import { loaded, suiteOptions } from "./get.js";

export const init: CommandHandler = async (context, args) => {
  await installing(context, (installation) => initialise(context, args, installation));
  const { title, command } = context.program;
  const done = `${title} has been successfully initialized!`;
  if (context.messages) context.messages.send("init_output", done, { message_code: "output_init_success_message" });
  else
    context.say(`
${context.style.bold(done)}${context.inAutomation ? "" : ` Run "${command} plan" next.`}`);
  return 0;
};

async function initialise(context: Context, args: Arguments, installation: Installation): Promise<void> {
  const { directory, dataDirectory, progress } = installation;
  const upgrade = args.enabled("upgrade");
  if (upgrade && args.text("lockfile") === "readonly")
    fail("Conflicting options", "-upgrade changes the lock file, which -lockfile=readonly forbids. Give one of them.");
  const original = args.text("from-module");
  if (original) await copyFromModule(original, installation);
  const options = suiteOptions(context, args);
  const result = args.enabled("get")
    ? await installModules(installation, { upgrade, ...options })
    : loadWithTests(directory, { dataDirectory, ...options });
  const configuration = loaded(result);
  for (const diagnostic of result.diagnostics) progress.warn(diagnostic);

  // Providers are installed even if the backend fails, because the commands that repair a state need them.
  const problems: Diagnostic[] = [];
  const note = (caught: unknown): undefined => void problems.push(...diagnosticsOf(caught));
  const state = await prepareState(context, args, installation, configuration.root.module.backend).catch(note);
  await installProviders(providerNeeds(configuration.root, state, result.runModules.values()), installation, {
    pluginDirectories: args.texts("plugin-dir"),
    upgrade,
    lockMode: (["readonly", "extend"] as const).find((mode) => mode === args.text("lockfile")),
  }).catch(note);
  if (problems.length > 0) throw new DiagnosticError(problems);
}

/** CDK for Terraform answers when it sees this, and would otherwise wait for ever. */
const COPY_QUESTION = "Do you want to copy existing state to the new backend?";

/** Takes only "yes" or "no". Leaving the state behind is as grave as copying it, so neither is the default. */
async function askToCopy(context: Context, question: string): Promise<boolean> {
  context.stdout.line(`\n${context.style.bold(COPY_QUESTION)}\n  ${question}`);
  context.stdout.line("  Enter 'yes' to copy it, or 'no' to go on without it.\n\n");
  const answer = (await context.input.ask("  Enter a value: ", {}))?.trim();
  context.stdout.line();
  if (answer === "yes" || answer === "no") return answer === "yes";
  return fail("Moving the state needs an answer", 'Run init again and answer "yes" or "no", or add -force-copy.');
}

async function prepareState(
  context: Context,
  args: Arguments,
  { dataDirectory, environment, progress }: Installation,
  block: Block | undefined,
): Promise<State | undefined> {
  if (!args.enabled("backend")) return void checkUnusedBackend(block);
  gatherLooseJournals(context.backendHost);
  const backend = await initialiseBackend({
    ...context.backendHost,
    block,
    overrides: args.texts("backend-config"),
    migrateState: args.enabled("migrate-state") || args.enabled("force-copy"),
    reconfigure: args.enabled("reconfigure"),
    forceCopy: args.enabled("force-copy"),
    ...lockOptions(args),
    notes: notesIn(args),
    confirm: context.mayAsk ? (question) => askToCopy(context, question) : undefined,
    report: (line) => progress.say(line),
  });
  const store = await backend.open(currentWorkspace(dataDirectory, environment), { access: "read", operation: "init" });
  try {
    return store.state;
  } finally {
    await store.close();
  }
}
