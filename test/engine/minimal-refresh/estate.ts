import { Folder } from "../../support/cli.js";

export const APPLY = "apply -auto-approve";
export const PLAN = "plan -minimal-refresh -var=v=2";
export const VARIABLE = 'variable "v" { default = 1 }\n';

export const thing = (name: string, ...lines: string[]): string => {
  const key = lines.some((line) => line.startsWith("count")) ? "${count.index}" : "";
  return `resource "sim_thing" "${name}" {\n name = "${name}${key}"\n${lines.join("\n")}\n}\n`;
};

export async function applied(main: string, files: Record<string, string> = {}): Promise<Folder> {
  const folder = await new Folder({ "main.tf": VARIABLE + main, ...files }).initialise();
  await folder.succeed(APPLY);
  return folder;
}

/** Runs a command, and gives the calls that it made and the names of the objects that it read. */
export async function watched(folder: Folder, words: string) {
  const start = folder.cloud.calls().length;
  const result = await folder.run(words);
  const calls: string[] = folder.cloud.calls().slice(start);
  const read = calls.flatMap((call) => /^read (.*)-\d+$/.exec(call)?.[1] ?? []).sort();
  return { ...result, calls, read };
}

export const drift = (folder: Folder, id: string, changed: object): void =>
  folder.cloud.put({ ...folder.cloud.get(id), ...changed });

export const TEN = thing("n", "count = 10", "value = count.index == 7 ? var.v : 0");
