import manifest from "../../../package.json" with { type: "json" };
import { TERRAFORM_VERSION } from "../../config/version.js";
import { PLATFORM } from "../../install/providers/layout.js";
import { readLockFile } from "../../install/providers/lock-file.js";
import { diagnosticsOf } from "../../syntax/diagnostic.js";
import type { CommandHandler } from "../command.js";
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

export const version: CommandHandler = async (context, args) => {
  const providers = selections(context.directory);
  if (args.enabled("json")) {
    const report = {
      terraform_version: TERRAFORM_VERSION,
      cairn_version: manifest.version,
      platform: PLATFORM,
      provider_selections: Object.fromEntries(providers),
      terraform_outdated: false,
    };
    context.say(JSON.stringify(report, null, 2));
  } else {
    context.say(`cairn v${manifest.version}\non ${PLATFORM}\ncompatible with Terraform v${TERRAFORM_VERSION}`);
    for (const [source, selected] of providers) context.say(plainLine(`+ provider ${source} v${selected}`));
  }
  return 0;
};
