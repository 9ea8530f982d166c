import type { CommandHandler } from "../command.js";
import { projectFor } from "../project.js";
import { diagnosticToJson } from "../render/diagnostic.js";

export const validate: CommandHandler = async (context, args) => {
  const options = { tests: !args.enabled("no-tests"), testDirectory: args.text("test-directory") };
  const diagnostics = await (await projectFor(context, args)).validate(options);
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const warnings = diagnostics.length - errors;
  if (args.enabled("json")) {
    const report = { format_version: "1.0", valid: errors === 0, error_count: errors, warning_count: warnings };
    context.stdout.line(JSON.stringify({ ...report, diagnostics: diagnostics.map(diagnosticToJson) }, null, 2));
  } else {
    await context.report(diagnostics);
    const verdict = `The configuration is valid${warnings > 0 ? ", with the warnings above" : ""}.`;
    if (errors === 0) context.say(`${context.style.bold(context.style.green("Success!"))} ${verdict}`);
  }
  return errors === 0 ? 0 : 1;
};
