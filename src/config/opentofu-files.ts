import { type Diagnostic, error, hasErrors } from "../syntax/diagnostic.js";
import { parseFile } from "../syntax/parse.js";
import type { Range, SourceFile } from "../syntax/source.js";
import type { Block, BodyShape } from "../syntax/tree.js";
import type { Target } from "./address.js";
import { formatResourceName } from "./address-text.js";
import { readMoved, readRemoved } from "./blocks/refactoring.js";
import { DiagnosticCollector } from "./diagnostic-collector.js";
import type { Module, UnreadBlock } from "./module.js";
import { FILE_SHAPE } from "./module-decoder.js";

export const OPENTOFU_FILE = /^[^.].*\.tofu(?:\.json)?$/s;

/** The name under which Terraform would read a `.tofu` file. */
export const twinOf = ({ name }: SourceFile): string => name.replace(/\.tofu(?=(\.json)?$)/, ".tf");

const BACKEND = "backend";
const SETTINGS_SHAPE: BodyShape = { attributes: [], blocks: { backend: ["type"], cloud: [] } };
const REPETITION_SHAPE: BodyShape = { attributes: ["count", "for_each"] };

/** Enough of a block to tell whether another file declares the same. */
interface Outline {
  readonly name?: string;
  readonly range: Range;
  readonly text: string;
  /** The text of what decides which instances there are, such as `count` or `for_each`. */
  readonly instances: string;
}

const textAt = ({ file, start, end }: Range): string => file.text.slice(start, end).replace(/\s+/g, " ");

const nameOf = ({ module, resource }: Target): string =>
  [...module.map(({ name }) => `module.${name}`), ...(resource ? [formatResourceName(resource)] : [])].join(".");

function outlinesOf(block: Block): Outline[] {
  const { type, labels, body, headerRange: range } = block;
  const text = textAt(body.range);
  switch (type) {
    case "terraform":
      return body
        .partialContent(SETTINGS_SHAPE)
        .blocks.map(({ headerRange }) => ({ name: BACKEND, range: headerRange, text: "", instances: "" }));
    case "locals":
      return [...body.everything().attributes.values()].map(({ name, nameRange, expression }) => ({
        name: `local.${name}`,
        range: nameRange,
        text: textAt(expression.range),
        instances: "",
      }));
    case "moved": {
      const moved = readMoved(block, new DiagnosticCollector());
      return moved ? [{ name: nameOf(moved.from), range, text, instances: text }] : [];
    }
    case "removed": {
      const removed = readRemoved(block, new DiagnosticCollector());
      return removed?.destroy === false ? [{ name: nameOf(removed.from), range, text, instances: "kept" }] : [];
    }
    default: {
      const prefix = type === "resource" ? [] : [type === "variable" ? "var" : type];
      const repetition = [...body.partialContent(REPETITION_SHAPE).attributes.values()];
      const instances = repetition.map(({ name, expression }) => `${name} ${textAt(expression.range)}`).join();
      return [{ name: [...prefix, ...labels].join("."), range, text, instances }];
    }
  }
}

function outlinesIn(file: SourceFile): Outline[] {
  const { body, diagnostics } = parseFile(file);
  const content = body.partialContent(FILE_SHAPE);
  const mistakes = [...diagnostics, ...content.diagnostics];
  const range = mistakes[0]?.range ?? { file, start: 0, end: 0 };
  return [...content.blocks.flatMap(outlinesOf), ...(hasErrors(mistakes) ? [{ range, text: "", instances: "" }] : [])];
}

/** Where one folder's `.tofu` files, which cairn does not run, say something that its `.tf` files do not. */
export function unreadBlocks(unread: readonly SourceFile[], read: readonly SourceFile[]): UnreadBlock[] {
  const known = read.flatMap(outlinesIn);
  const texts = new Set(known.map(({ name, text }) => `${name} ${text}`));
  const repetitions = new Set(known.map(({ name, instances }) => `${name} ${instances}`));
  return unread.flatMap((file) => {
    const hasTwin = read.some(({ name }) => name === twinOf(file));
    return outlinesIn(file)
      .filter(({ name, text }) => !texts.has(`${name} ${text}`))
      .map(({ name, range, instances }) => ({
        name,
        range,
        hasTwin,
        addsInstances: !repetitions.has(`${name} ${instances}`),
      }));
  });
}

/** Refuses a backend that only a `.tofu` file declares. cairn would find no state, and create everything again. */
export function checkUnreadBackend(root: Module, unread: readonly UnreadBlock[] = []): Diagnostic[] {
  const block = root.backend ? undefined : unread.find(({ name }) => name === BACKEND);
  if (!block) return [];
  const detail = "cairn reads only .tf and .tf.json files, and would not find the state. Declare it in one of those.";
  return [error(`The backend is declared only in ${block.range.file.name}`, detail, block.range)];
}

/** For a folder that has `.tofu` files and no others. `call` is the block that leads to it. */
export const onlyForOpenTofu = (file: SourceFile, call?: Range): Diagnostic =>
  error(
    `${file.name} is for OpenTofu`,
    `cairn reads only .tf and .tf.json files, and this folder has none. Rename it to ${twinOf(file)}.`,
    call,
  );
