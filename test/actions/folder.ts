import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { Folder } from "../support/cli.js";

export function addActionProvider(folder: Folder): void {
  const registry = "../mirror/registry.terraform.io/hashicorp";
  const [platform] = readdirSync(join(folder.dir, registry, "sim/1.0.0"));
  const launcher = `#!/bin/sh\nexec "${process.execPath}" "${resolve("test/providers/fixtures/action-plugin.mjs")}"\n`;
  folder.write(`${registry}/act/1.0.0/${platform}/terraform-provider-act_v1.0.0`, launcher, 0o755);
}

/** A folder whose mirror also has the provider "act". */
export class ActionFolder extends Folder {
  #seen = 0;

  static async with(main: string, files: Record<string, string> = {}): Promise<ActionFolder> {
    const folder = new ActionFolder({ "main.tf": main, ...files });
    addActionProvider(folder);
    return folder.initialise();
  }

  /** The writes and the actions since this was last asked. */
  deeds(): string[] {
    const all = this.cloud
      .calls()
      .filter((call) => /^(run|create|update|delete) /.test(call))
      .map((call) => (call.startsWith("run") ? call : call.replace(/-\d+$/, "")));
    const fresh = all.slice(this.#seen);
    this.#seen = all.length;
    return fresh;
  }

  async applied(flags = ""): Promise<string[]> {
    await this.succeed(`apply -auto-approve ${flags}`);
    return this.deeds();
  }
}

/** An action that logs "run NAME TEXT". `text` is an expression. */
export const action = (name: string, text = "null", more = ""): string =>
  `action "act_run" "${name}" {\n${more}\nconfig {\nname = "${name}"\ntext = ${text}\n}\n}\n`;

export const trigger = (events: string, actions: string, more = ""): string =>
  `action_trigger {\nevents = [${events}]\nactions = [${actions.split(" ").map((it) => `action.act_run.${it}`)}]\n${more}\n}\n`;

export const thing = (name: string, body = "", lifecycle = ""): string =>
  `resource "sim_thing" "${name}" {\n${body.includes("name =") ? "" : `name = "${name}"\n`}${body}\nlifecycle {\n${lifecycle}\n}\n}\n`;

export const variable = (name: string, value: string, more = ""): string =>
  `variable "${name}" {\ndefault = ${value}\n${more}\n}\n`;
