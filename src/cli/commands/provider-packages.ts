import { resolve } from "node:path";
import { parseProviderSource } from "../../config/address-text.js";
import { loadConfiguration } from "../../config/load.js";
import { loadWithTests } from "../../config/tests/with-tests.js";
import { PLATFORM } from "../../install/providers/layout.js";
import { type LockOptions, lockProviders } from "../../install/providers/lock.js";
import { mirrorProviders } from "../../install/providers/make-mirror.js";
import { type ProviderNeeds, providerNeeds } from "../../install/providers/needs.js";
import { fail } from "../../syntax/diagnostic.js";
import type { Arguments } from "../arguments.js";
import type { CommandHandler } from "../command.js";
import type { Context } from "../context.js";
import { installing } from "../progress/install-progress.js";
import { constantValues, loaded, suiteOptions } from "./get.js";

export const lock: CommandHandler = async (context, args) => {
  const options = {
    platforms: platformsIn(args),
    mirror: mirrorIn(args),
    usesPluginCache: args.enabled("enable-plugin-cache"),
  };
  const { directory, dataDirectory } = context;
  const result = loadWithTests(directory, { dataDirectory, ...suiteOptions(context, args) });
  const needs = onlyNamed(providerNeeds(loaded(result).root, undefined, result.runModules.values()), args.operands);
  await installing(context, (installation) => lockProviders(needs, installation, options));
  return 0;
};

export const mirror: CommandHandler = async (context, args) => {
  const root = resolve(context.directory, args.operand(0));
  const options = { root, platforms: platformsIn(args), usesLockFile: args.enabled("lock-file") };
  const needs = needsOf(context, args);
  await installing(context, (installation) => mirrorProviders(needs, installation, options));
  return 0;
};

function needsOf(context: Context, args: Arguments): ProviderNeeds {
  const { directory, dataDirectory } = context;
  const { root } = loaded(loadConfiguration(directory, { dataDirectory, variables: constantValues(context, args) }));
  return providerNeeds(root, undefined);
}

function onlyNamed(needs: ProviderNeeds, addresses: readonly string[]): ProviderNeeds {
  if (addresses.length === 0) return needs;
  const named = addresses.map((address) => {
    const source = parseProviderSource(address);
    const constraints =
      needs.required.get(source) ??
      fail(`The configuration does not need ${address}`, '"cairn providers" lists the providers that it needs.');
    return [source, constraints] as const;
  });
  return { ...needs, required: new Map(named) };
}

function platformsIn(args: Arguments): string[] {
  const platforms = [...new Set(args.texts("platform"))];
  const wrong = platforms.find((platform) => !/^[a-z0-9]+_[a-z0-9]+$/.test(platform));
  if (wrong !== undefined) fail("Invalid value for -platform", `It takes a name such as linux_amd64, not "${wrong}".`);
  return platforms.length > 0 ? platforms : [PLATFORM];
}

function mirrorIn(args: Arguments): LockOptions["mirror"] {
  const [folder, url] = [args.text("fs-mirror"), args.text("net-mirror")];
  if (folder && url) fail("Two mirrors", "Give either -fs-mirror or -net-mirror.");
  if (folder) return { kind: "filesystem", location: folder };
  return url ? { kind: "network", location: url } : undefined;
}
