import type { ModuleNode } from "../../config/module.js";
import { schemasToJson } from "../../plan/json/schemas.js";
import { fail } from "../../syntax/diagnostic.js";
import type { CommandHandler } from "../command.js";
import { projectFor } from "../project.js";
import { plainText } from "../render/style.js";
import { treeLines } from "../render/tree.js";

function branches({ module, children }: ModuleNode): string[] {
  const requirements = [...module.requirements.values()].map(({ source, versions }) => [
    `provider[${source}] ${versions.join(", ")}`.trimEnd(),
  ]);
  const modules = [...children].map(([name, child]) => [`module.${name}`, ...branches(child)]);
  return treeLines([...requirements, ...modules]);
}

export const providers: CommandHandler = async (context, args) => {
  const project = await projectFor(context, args);
  const { root, snapshot } = await project.configuration();
  if (Object.keys(snapshot.files).length === 0) fail("No configuration files", `${context.directory} has no .tf file.`);
  const stored = new Set([...(await project.state()).objects.values()].map(({ provider }) => provider.source));
  const lines = ["", "Providers required by configuration:", ".", ...branches(root), ""];
  if (stored.size > 0) {
    lines.push("Providers required by state:", "", ...[...stored].sort().map((source) => `    provider[${source}]\n`));
  }
  context.say(plainText(`${lines.join("\n")}\n`));
  return 0;
};

export const schema: CommandHandler = async (context, args) => {
  if (!args.enabled("json")) fail("Missing -json", 'Schemas are printed only as JSON: "cairn providers schema -json".');
  context.stdout.line(schemasToJson(await (await projectFor(context, args)).schemas()));
  return 0;
};
