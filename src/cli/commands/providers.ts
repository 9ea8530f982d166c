import type { ModuleNode } from "../../config/module.js";
import { keyOfTestFile } from "../../config/tests/suite.js";
import { type LoadedWithTests, loadWithTests } from "../../config/tests/with-tests.js";
import { schemasToJson } from "../../plan/json/schemas.js";
import { fail } from "../../syntax/diagnostic.js";
import type { CommandHandler } from "../command.js";
import { projectFor } from "../project.js";
import { plainText } from "../render/style.js";
import { treeLines } from "../render/tree.js";
import { loaded, suiteOptions } from "./get.js";

function branches({ module, children }: ModuleNode, tests: readonly string[][] = []): string[] {
  const requirements = [...module.requirements.values()].map(({ source, versions }) => [
    `provider[${source}] ${versions.join(", ")}`.trimEnd(),
  ]);
  const modules = [...children].map(([name, child]) => [`module.${name}`, ...branches(child)]);
  return treeLines([...requirements, ...tests, ...modules]);
}

function testBranches({ files, runModules }: LoadedWithTests): string[][] {
  return files.map((file) => {
    const runs = file.runs.flatMap((run) => {
      const root = runModules.get(run)?.root;
      return root ? [[`run.${run.name}`, ...branches(root)]] : [];
    });
    return [keyOfTestFile(file), ...treeLines(runs)];
  });
}

export const providers: CommandHandler = async (context, args) => {
  const project = await projectFor(context, args);
  const { directory, dataDirectory } = context;
  const result = loadWithTests(directory, { dataDirectory, ...suiteOptions(context, args) });
  const { root, snapshot } = loaded(result);
  if (Object.keys(snapshot.files).length === 0) fail("No configuration files", `${context.directory} has no .tf file.`);
  const stored = new Set([...(await project.state()).objects.values()].map(({ provider }) => provider.source));
  const lines = ["", "Providers required by configuration:", ".", ...branches(root, testBranches(result)), ""];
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
