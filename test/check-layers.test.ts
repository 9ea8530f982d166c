import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { Folder } from "./support/cli.js";

function check(files: Record<string, string>) {
  const { dir } = new Folder(files);
  const { status, stdout } = spawnSync(process.execPath, ["scripts/check-layers.mjs", dir], { encoding: "utf8" });
  return { status, lines: stdout.trim().split("\n") };
}

const typeFrom = (path: string): string => `import type { Name } from "${path}.js";\n`;

test("an import may point down between the engine's folders", () => {
  const files = { "src/engine/planning/a.ts": typeFrom("../walk/b"), "src/engine/walk/b.ts": "" };
  expect(check(files).status).toBe(0);
});

test("an import of a type may not point up between them", () => {
  const files = { "src/engine/planning/a.ts": "", "src/engine/walk/b.ts": typeFrom("../planning/a") };
  expect(check(files)).toEqual({ status: 1, lines: ["src/engine/walk/b.ts may not import src/engine/planning/a.ts"] });
});

test("files of one folder may not import each other's types in a circle", () => {
  const files = { "src/engine/walk/a.ts": typeFrom("./b"), "src/engine/walk/b.ts": typeFrom("./a") };
  expect(check(files)).toEqual({
    status: 1,
    lines: ["A circle: src/engine/walk/a.ts -> src/engine/walk/b.ts -> src/engine/walk/a.ts"],
  });
});

test("folders of one layer may not form a circle, though no files do", () => {
  const files = {
    "src/cli/one/a.ts": typeFrom("../two/b"),
    "src/cli/two/b.ts": "",
    "src/cli/two/c.ts": typeFrom("../one/a"),
  };
  expect(check(files)).toEqual({ status: 1, lines: ["A circle: src/cli/one -> src/cli/two -> src/cli/one"] });
});
