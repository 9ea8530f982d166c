import { isUtf8 } from "node:buffer";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { type Diagnostic, diagnosticsOf, fail } from "../../syntax/diagnostic.js";
import { decodeSource } from "../../syntax/encoding.js";
import { formatSource } from "../../syntax/format.js";
import { onDiskAsync } from "../../system/faults.js";
import type { Arguments } from "../arguments.js";
import type { CommandHandler } from "../command.js";
import type { Context } from "../context.js";
import { plainLine, plainText } from "../render/style.js";

const FORMATTABLE = /\.(tf|tfvars|(tftest|tfmock|tfquery|cairn)\.hcl)$/;
/** The exit statuses of `terraform fmt`. */
const FAILED = 2;
const UNTIDY = 3;

function filesIn(directory: string, recursive: boolean): string[] {
  return readdirSync(directory, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith("."))
    .flatMap((entry) => {
      const path = join(directory, entry.name);
      if (entry.isDirectory()) return recursive ? filesIn(path, true) : [];
      return FORMATTABLE.test(entry.name) ? [path] : [];
    });
}

function filesOf(context: Context, target: string, recursive: boolean): string[] {
  const path = resolve(context.directory, target);
  const found = statSync(path, { throwIfNoEntry: false }) ?? fail(`No file or folder at ${target}`);
  if (found.isDirectory()) return filesIn(path, recursive);
  return FORMATTABLE.test(path)
    ? [path]
    : fail(
        `Cannot format ${target}`,
        "fmt takes .tf and .tfvars files, and .tftest.hcl, .tfmock.hcl, .tfquery.hcl and .cairn.hcl ones.",
      );
}

async function showDifference(context: Context, name: string, before: string, after: string): Promise<void> {
  const { createTwoFilesPatch } = await import("diff");
  const patch = createTwoFilesPatch(`old/${name}`, `new/${name}`, before, after, undefined, undefined, { context: 3 });
  const text = patch.replace(/^=+\n/, "");
  context.stdout.write(context.stdout.isTerminal ? plainText(text) : text);
}

/** Formats one file as the flags ask, and tells whether it was in the standard layout already. */
async function formatFile(context: Context, args: Arguments, path: string): Promise<boolean> {
  const name = relative(context.directory, path);
  const bytes = readFileSync(path);
  if (!isUtf8(bytes)) fail(`${name} is not UTF-8 text`, "Save it in the UTF-8 encoding.");
  const text = bytes.toString();
  const formatted = formatSource({ name, text });
  if (formatted === text) return true;
  if (args.enabled("list")) context.say(plainLine(name));
  if (args.enabled("write") && !args.enabled("check")) writeFileSync(path, formatted);
  if (args.enabled("diff")) await showDifference(context, name, text, formatted);
  return false;
}

async function formatInput(context: Context, args: Arguments): Promise<boolean> {
  const file = decodeSource("<stdin>", await buffer(context.input.stream));
  const { text } = file;
  const formatted = formatSource(file);
  if (args.enabled("diff") && formatted !== text) await showDifference(context, "<stdin>", text, formatted);
  if (!args.enabled("diff") && !args.enabled("check")) context.stdout.write(formatted);
  return formatted === text;
}

export const fmt: CommandHandler = async (context, args) => {
  const diagnostics: Diagnostic[] = [];
  let tidy = true;
  // One bad file must not keep the others from being formatted.
  const attempt = (work: () => Promise<boolean>): Promise<unknown> =>
    onDiskAsync("Cannot format", work).then(
      (wasTidy) => (tidy &&= wasTidy),
      (caught) => diagnostics.push(...diagnosticsOf(caught)),
    );
  for (const target of args.operands.length > 0 ? args.operands : ["."]) {
    await attempt(async () => {
      if (target === "-") return formatInput(context, args);
      for (const path of filesOf(context, target, args.enabled("recursive")))
        await attempt(() => formatFile(context, args, path));
      return true;
    });
  }
  await context.report(diagnostics);
  if (diagnostics.length > 0) return FAILED;
  return args.enabled("check") && !tidy ? UNTIDY : 0;
};
