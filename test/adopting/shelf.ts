import { fileURLToPath } from "node:url";
import { Folder } from "../support/cli.js";

const PLUGIN = fileURLToPath(new URL("shelf-plugin.mjs", import.meta.url));
const PLATFORM = `${process.platform}_${process.arch === "x64" ? "amd64" : process.arch}`;

/** An initialised folder whose provider `shelf` has these objects. */
export async function shelfWith(objects: readonly object[], files: Record<string, string>): Promise<Folder> {
  const folder = new Folder({
    "versions.tf": 'terraform {\n  required_providers {\n    shelf = { source = "hashicorp/shelf" }\n  }\n}\n',
    "../shelf.json": JSON.stringify(objects),
    ...files,
  });
  folder.env.SHELF = folder.path("../shelf.json");
  folder.write(
    `../mirror/registry.terraform.io/hashicorp/shelf/1.0.0/${PLATFORM}/terraform-provider-shelf_v1.0.0`,
    `#!/bin/sh\nexec "${process.execPath}" "${PLUGIN}"\n`,
    0o755,
  );
  return folder.initialise();
}

export const importOf = (name: string, id = name): string => `import {\n  to = shelf_item.${name}\n  id = "${id}"\n}\n`;

/** A secret in every place that the schema has for one, and copied to some that it does not know of. */
export const VAULT = {
  name: "vault",
  secret: "quince-1",
  token: "quince-2",
  text: "postgres://app:quince-1@db",
  tags: { "quince-2": "key" },
  one: { label: "plain", key: "quince-3" },
  several: [{ key: "quince-4" }],
  keyed: { a: { key: "quince-5" } },
  hidden: { label: "quince-6" },
  part: [{ label: "outer", inner: [{ label: "inside", key: "quince-7" }] }],
  named: { "quince-7": {} },
};
