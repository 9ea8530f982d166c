import { missingArguments, repeatedArgument } from "./body-errors.js";
import type { Range } from "./source.js";
import type { Block, Body, BodyContent, BodyShape } from "./tree.js";

type Merge = (first: BodyContent, second: BodyContent) => BodyContent;

/** Two bodies that read as one. They are merged at each read, because JSON needs a shape to tell what is a block. */
class MergedBody implements Body {
  readonly syntax: Body["syntax"];
  readonly range: Range;

  constructor(
    private readonly first: Body,
    private readonly second: Body,
    private readonly merge: Merge,
  ) {
    this.syntax = first.syntax === second.syntax ? first.syntax : "json";
    this.range = first.range;
  }

  content(shape: BodyShape): BodyContent {
    const relaxed = withNothingRequired(shape);
    return this.checked(shape, this.first.content(relaxed), this.second.content(relaxed));
  }

  partialContent(shape: BodyShape): BodyContent & { remainder: Body } {
    const relaxed = withNothingRequired(shape);
    const first = this.first.partialContent(relaxed);
    const second = this.second.partialContent(relaxed);
    const remainder = new MergedBody(first.remainder, second.remainder, this.merge);
    return { ...this.checked(shape, first, second), remainder };
  }

  everything(): BodyContent {
    return this.merge(this.first.everything(), this.second.everything());
  }

  private checked(shape: BodyShape, first: BodyContent, second: BodyContent): BodyContent {
    const { attributes, blocks, diagnostics } = this.merge(first, second);
    return { attributes, blocks, diagnostics: [...diagnostics, ...missingArguments(shape, attributes, this.range)] };
  }
}

const withNothingRequired = ({ attributes, required = [], blocks }: BodyShape): BodyShape => ({
  attributes: [...attributes, ...required],
  blocks,
});

/** Everything in both bodies. An argument may be set in only one. */
export const joinBodies = (first: Body, second: Body): Body =>
  new MergedBody(first, second, (a, b) => {
    const diagnostics = [...a.diagnostics, ...b.diagnostics];
    for (const [name, attribute] of b.attributes) {
      const earlier = a.attributes.get(name);
      if (earlier) diagnostics.push(repeatedArgument(attribute, earlier));
    }
    return { attributes: new Map([...a.attributes, ...b.attributes]), blocks: [...a.blocks, ...b.blocks], diagnostics };
  });

const generatedType = ({ type, labels }: Block): string => (type === "dynamic" ? (labels[0] ?? type) : type);

/**
 * Applies an override file's body. An argument replaces the one of the same name, and a block replaces all blocks of
 * its type. Blocks of the `mergedTypes` are overridden argument by argument instead.
 */
export const overrideBody = (base: Body, override: Body, mergedTypes: readonly string[] = []): Body =>
  new MergedBody(base, override, (a, b) => {
    const replaced = new Set(b.blocks.map(generatedType));
    const blocks = b.blocks.map((block) => {
      const earlier = mergedTypes.includes(block.type) && a.blocks.find(({ type }) => type === block.type);
      return earlier ? { ...earlier, body: overrideBody(earlier.body, block.body) } : block;
    });
    return {
      attributes: new Map([...a.attributes, ...b.attributes]),
      blocks: [...a.blocks.filter((block) => !replaced.has(generatedType(block))), ...blocks],
      diagnostics: [...a.diagnostics, ...b.diagnostics],
    };
  });
