import { expect, test } from "vitest";
import { Folder } from "../support/cli.js";

test("modules shows each call with its full source and its installed version, and no password", async () => {
  const installed = [
    { Key: "net.vpc", Source: "registry.terraform.io/a/b/aws", Version: "1.2.0", Dir: "got" },
    { Key: "app", Source: "git::https://me:quince@example.com/app.git", Dir: "got" },
  ];
  const folder = new Folder({
    "main.tf": `module "net" { source = "./x/../net/" }\nmodule "app" { source = "${installed[1].Source}" }`,
    "net/main.tf": 'module "vpc" {\n source = "a/b/aws"\n version = ">= 1.0"\n}',
    "got/main.tf": "",
    ".terraform/modules/modules.json": JSON.stringify({ Modules: installed }),
  });
  expect((await folder.succeed("modules")).trim().split("\n")).toEqual([
    "Modules declared by configuration:",
    ".",
    '├── "app"[git::https://me:******@example.com/app.git]',
    '└── "net"[./net]',
    '    └── "vpc"[registry.terraform.io/a/b/aws] 1.2.0 (>= 1.0)',
  ]);
  expect(JSON.parse(await folder.succeed("modules -json")).modules.slice(1)).toEqual([
    { key: "net", source: "./net", version: "" },
    { key: "vpc", source: "registry.terraform.io/a/b/aws", version: "1.2.0" },
  ]);
});
