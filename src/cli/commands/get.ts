import type { RootValues } from "../../config/load.js";
import type { Configuration } from "../../config/module.js";
import type { SuiteOptions } from "../../config/tests/with-tests.js";
import type { LoadResult } from "../../config/tree-builder.js";
import { collectVariables } from "../../config/variable-sources.js";
import { installModules } from "../../install/modules/install.js";
import { DiagnosticError, hasErrors } from "../../syntax/diagnostic.js";
import type { Arguments } from "../arguments.js";
import type { CommandHandler } from "../command.js";
import type { Context } from "../context.js";
import { variableArguments } from "../options.js";
import { installing } from "../progress/install-progress.js";

export const get: CommandHandler = async (context, args) => {
  const options = { upgrade: args.enabled("update"), ...suiteOptions(context, args) };
  loaded(await installing(context, (installation) => installModules(installation, options)));
  return 0;
};

/** The root variables' values, which a module's source needs if it uses a const variable. */
export const constantValues =
  ({ directory, environment }: Context, args: Arguments): RootValues =>
  ({ variables: declared }) => {
    const { values, diagnostics } = collectVariables({
      directory,
      environment,
      arguments: variableArguments(args),
      declared,
    });
    if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics);
    return new Map([...values].map(([name, { value }]) => [name, value]));
  };

export const suiteOptions = (context: Context, args: Arguments): SuiteOptions => ({
  variables: constantValues(context, args),
  testDirectory: args.text("test-directory"),
});

export function loaded({ configuration, diagnostics }: LoadResult): Configuration {
  if (!configuration) throw new DiagnosticError(diagnostics);
  return configuration;
}
