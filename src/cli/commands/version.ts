import manifest from "../../../package.json" with { type: "json" };
import { TERRAFORM_VERSION } from "../../config/version.js";
import { PLATFORM } from "../../install/providers/layout.js";
import { readLockFile } from "../../install/providers/lock-file.js";
import { diagnosticsOf } from "../../syntax/diagnostic.js";
import type { CommandHandler } from "../command.js";
import type { Context } from "../context.js";
import { plainLine } from "../render/style.js";

function selections(directory: string): [source: string, version: string][] {
  try {
    return [...readLockFile(directory).locks].map(([source, lock]) => [source, lock.version]);
  } catch (caught) {
    // Tools ask for the version before anything else, so a damaged lock file is left for other commands to report.
    diagnosticsOf(caught);
    return [];
  }
}

/**
 * Terragrunt asks with `-version`, and goes by the first two words: the program's name, and a release of Terraform.
 * So cairn's own version comes first only in the answer to `cairn version`.
 */
function heading({ program, host }: Context): string[] {
  const [own, terraform] = [`cairn v${manifest.version}`, `Terraform v${program.release ?? TERRAFORM_VERSION}`];
  return program.isStandIn || !host.argv.slice(2).includes("version")
    ? [terraform, `on ${PLATFORM}`, `provided by ${own}`]
    : [own, `on ${PLATFORM}`, `compatible with ${terraform}`];
}

export const version: CommandHandler = async (context, args) => {
  const providers = selections(context.directory);
  if (args.enabled("json")) {
    const report = {
      terraform_version: context.program.release ?? TERRAFORM_VERSION,
      cairn_version: manifest.version,
      platform: PLATFORM,
      provider_selections: Object.fromEntries(providers),
      terraform_outdated: false,
    };
    context.say(JSON.stringify(report, null, 2));
  } else {
    context.say(heading(context).join("\n"));
    for (const [source, selected] of providers) context.say(plainLine(`+ provider ${source} v${selected}`));
  }
  return 0;
};
