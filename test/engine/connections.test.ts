import { expect, test } from "vitest";
import { openProject } from "../../src/engine/project.js";
import { defineProvider } from "../../src/index.js";
import { Folder } from "../support/cli.js";

test("a substitute answers for one provider configuration, or for one object", async () => {
  const made: string[] = [];
  const maker = (label: string) =>
    defineProvider({
      resources: {
        box_item: {
          attributes: { name: { type: "string", required: true } },
          create: ({ name }) => void made.push(`${name} by ${label}`),
          delete: () => {},
        },
      },
    });
  const folder = new Folder({
    "main.tf": `terraform {
        required_providers { box = { source = "example/box" } }
      }
      provider "box" { alias = "other" }
      resource "box_item" "plain" {
        for_each = toset(["a", "b"])
        name     = each.key
      }
      resource "box_item" "aliased" {
        provider = box.other
        name     = "c"
      }`,
  });
  const substitutes = {
    forInstance: ({ configuration }) => (configuration.alias === "other" ? maker("the stand-in") : undefined),
    forObject: ({ serves }, configured) =>
      serves.key === "b" ? { ...configured, apply: async ({ planned }) => planned } : undefined,
  };
  const project = openProject({
    directory: folder.dir,
    providers: { "example/box": maker("the real one") },
    substitutes,
  });
  expect(await project.apply()).toMatchObject({ status: "succeeded", counts: { added: 3 } });
  expect(made.sort()).toEqual(["a by the real one", "c by the stand-in"]);
});
