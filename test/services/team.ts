import { existsSync, rmSync } from "node:fs";
import { expect, vi } from "vitest";
import { type Folder, ProcessFolder } from "../support/cli.js";
import type { Store } from "./backend-stores.js";

export const APPLY = "apply -auto-approve";
export const PATIENCE = { timeout: 60_000, interval: 20 };

const RESOURCES = `
variable "secret" {
  default   = "none"
  sensitive = true
}
variable "size" { default = 1 }
resource "sim_thing" "net" { name = "net" }
resource "sim_thing" "db" {
  name = "db"
  uses = [sim_thing.net.id]
}
resource "sim_thing" "app" {
  count  = var.size
  name   = "app\${count.index}"
  secret = var.secret
  uses   = [sim_thing.db.id]
}
output "db" { value = sim_thing.db.id }
`;

/** A fresh clone on a machine of its own. Clones of one team share the simulated cloud. */
export function cloneOf(store: Store, teammate?: Folder): Folder {
  const folder = new ProcessFolder({ "main.tf": RESOURCES, "backend.tf": `terraform {\n${store.block}\n}\n` });
  Object.assign(folder.env, store.environment, { CAIRN_LOCK_LEASE_SECONDS: "6" });
  if (teammate) {
    folder.cloud = teammate.cloud;
    folder.env.SIM_DIR = teammate.cloud.dir;
  }
  return folder;
}

export async function terraform(folder: Folder, words: string, expected = 0): Promise<string> {
  const plugins = words.startsWith("init") ? [`-plugin-dir=${folder.mirrors[0]}`] : [];
  const { code, stdout, stderr } = await folder.exec("terraform", [...words.split(" "), ...plugins]);
  expect(code, stdout + stderr).toBe(expected);
  return stdout + stderr;
}

/** Starts an apply by Terraform, and resolves once it is inside a create. */
export async function holdTerraform(folder: Folder, call: string, words: string): Promise<() => Promise<string>> {
  folder.cloud.faults = { [call]: "before" };
  const finished = terraform(folder, words);
  await vi.waitFor(() => expect(existsSync(folder.cloud.path("trapped"))).toBe(true), PATIENCE);
  return () => {
    folder.cloud.faults = {};
    rmSync(folder.cloud.path("trapped"));
    return finished;
  };
}
