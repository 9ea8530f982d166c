import { describe, expect, test } from "vitest";
import { box, Estate } from "./estate.js";

const boxes = (keys: readonly string[], ...lines: string[]): string => `resource "toy_box" "each" {
  for_each = toset(${JSON.stringify(keys)})
  name = each.key
  ${lines.join("\n  ")}
}
`;

// Each of these keys is "k" with what a node's name could end in.
describe.each(["k (old)", "k (doubt)", "k (deposed 1f)", "k (all)", "k[*]"])("the for_each key %j", (key) => {
  const address = `toy_box.each["${key}"]`;

  test("a skip leads to the error of that instance, and not to another's story", async () => {
    const estate = new Estate(boxes(["k", key]) + box("app", `parent = ${address}.id`));
    estate.refused.add(key);
    await estate.apply({}, "failed");
    const answer = await estate.why("toy_box.app");
    expect(answer).toContain(`it had to wait for ${address}\n`);
    expect(answer).toContain(`${address} could not be created`);
    expect(answer).toContain(`no room for ${key}`);
  });

  test("its delete is put down to the keys", async () => {
    const estate = new Estate(boxes(["k", key]));
    await estate.apply();
    estate.write(boxes(["k"]));
    await estate.apply();
    const answer = await estate.why(address);
    expect(answer).toContain(`${address} was deleted`);
    expect(answer).toContain("the for_each of toy_box.each changed");
  });

  test("its own value is followed, and its story is told beside a later one of its block", async () => {
    const sized = (own: number, other: number): string =>
      `locals { sizes = { "${key}" = ${own}, k = ${other} } }\n${boxes(["k", key], "size = local.sizes[each.key]")}`;
    const estate = new Estate(sized(1, 5));
    await estate.apply();
    estate.write(sized(2, 5));
    await estate.apply();
    estate.write(sized(2, 6));
    await estate.apply();
    expect(await estate.why(address)).toContain(`local.sizes["${key}"] changed: 1 → 2`);
    expect(await estate.why("toy_box.each")).toContain(`${address} was updated`);
  });
});
