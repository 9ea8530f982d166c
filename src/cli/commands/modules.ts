import { type DeclaredModule, declaredModules } from "../../config/declared-modules.js";
import type { CommandHandler } from "../command.js";
import { projectFor } from "../project.js";
import { plainLine } from "../render/style.js";
import { treeLines } from "../render/tree.js";

const flattened = (modules: readonly DeclaredModule[]): object[] =>
  modules.flatMap(({ name, source, version = "", calls }) => [{ key: name, source, version }, ...flattened(calls)]);

function branch({ name, source, version, constraint, calls }: DeclaredModule): string[] {
  const versions = version ? ` ${version}${constraint ? ` (${constraint})` : ""}` : "";
  return [plainLine(`"${name}"[${source}]${versions}`), ...treeLines(calls.map(branch))];
}

export const modules: CommandHandler = async (context, args) => {
  const { root } = await (await projectFor(context, args)).configuration();
  const declared = declaredModules(root, context.backendHost.dataDirectory);
  if (args.enabled("json")) {
    // Terraform prints null for none.
    context.stdout.line(
      JSON.stringify({ format_version: "1.0", modules: declared.length ? flattened(declared) : null }),
    );
  } else if (declared.length === 0) context.say("No modules found in configuration.");
  else context.say(["", "Modules declared by configuration:", ".", ...treeLines(declared.map(branch)), ""].join("\n"));
  return 0;
};
