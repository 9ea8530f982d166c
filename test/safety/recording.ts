import { existsSync, readdirSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { enlarge } from "../providers/plugins.js";
import { Folder, type Invocation, jsonLines } from "../support/cli.js";

const REQUIREMENTS = 'terraform {\n  required_providers {\n    rec = { source = "hashicorp/rec" }\n  }\n}\n';
export const APPLY = "apply -auto-approve";

export const thing = (name: string, more = "", label = "a"): string =>
  `resource "rec_thing" "${label}" {\n  name = "${name}"\n  ${more}\n}\n`;

export const withTraits = (traits: string): Invocation => ({ environment: { REC: traits } });

/** A folder that uses the provider of test/providers/fixtures/recording-plugin.mjs. */
export class RecordingFolder extends Folder {
  static async with(main: string, { isLarge = false } = {}): Promise<RecordingFolder> {
    const folder = new RecordingFolder({ "requirements.tf": REQUIREMENTS, "main.tf": main });
    const mirror = "../mirror/registry.terraform.io/hashicorp";
    const [platform] = readdirSync(folder.path(`${mirror}/sim/1.0.0`));
    const launcher = `${mirror}/rec/1.0.0/${platform}/terraform-provider-rec_v1.0.0`;
    const script = resolve("test/providers/fixtures/recording-plugin.mjs");
    folder.write(launcher, `#!/bin/sh\nexec "${process.execPath}" "${script}"\n`, 0o755);
    if (isLarge) enlarge(folder.path(launcher));
    folder.env.REC_CALLS = folder.path("../calls");
    return folder.initialise();
  }

  /** The requests to that method since the last `forgetCalls`. */
  calls(method: string) {
    return existsSync(this.env.REC_CALLS) ? jsonLines(this.read("../calls")).filter(({ call }) => call === method) : [];
  }

  forgetCalls(): void {
    rmSync(this.env.REC_CALLS, { force: true });
  }

  /** Writes a state with the one object rec_thing.a. */
  store(instance: object): void {
    const provider = 'provider["registry.terraform.io/hashicorp/rec"]';
    const resources = [{ mode: "managed", type: "rec_thing", name: "a", provider, instances: [instance] }];
    const state = { version: 4, terraform_version: "1.5.0", serial: 1, lineage: "l", outputs: {}, resources };
    this.write("terraform.tfstate", JSON.stringify(state));
  }
}
