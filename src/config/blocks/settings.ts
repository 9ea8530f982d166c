import type { Diagnostic } from "../../syntax/diagnostic.js";
import { asKeyword, attributesOf } from "../../syntax/static.js";
import type { Block, Body, BodyShape, Expression } from "../../syntax/tree.js";
import { DiagnosticCollector } from "../diagnostic-collector.js";
import type { Module, ProviderRequirement } from "../module.js";
import { allowsModule, TERRAFORM_RELEASES, TERRAFORM_VERSION } from "../version.js";
import { Fields } from "./fields.js";
import { checkProviderName } from "./meta-arguments.js";
import { readRequirement, readVersionConstraint } from "./provider.js";

const SHAPE: BodyShape = {
  attributes: ["required_version", "experiments", "language"],
  blocks: {
    required_providers: [],
    provider_meta: ["provider"],
    backend: ["type"],
    cloud: [],
    state_store: ["type"],
    encryption: [],
  },
};

const REFUSED_BLOCKS: Readonly<Record<string, string>> = {
  cloud: "cairn does not run in HCP Terraform. Use a backend block instead.",
  state_store: "cairn does not keep state through providers. Use a backend block instead.",
  encryption: "cairn does not encrypt state as OpenTofu does. Use a backend that encrypts what it stores.",
};

export interface TerraformSettings extends Pick<Module, "providerMeta" | "backend"> {
  readonly requirements: Map<string, ProviderRequirement>;
}

/** Reads a module's terraform blocks: those of its ordinary files, then those of its override files. */
export function readSettings(
  blocks: readonly Block[],
  overrides: readonly Block[],
  isCalled: boolean,
  problems: DiagnosticCollector,
): TerraformSettings {
  const contents = (from: readonly Block[]): Fields[] => from.map((block) => checkedFields(block, isCalled, problems));
  const [primary, overriding] = [contents(blocks), contents(overrides)];
  const inForce = (type: string): Block[] => {
    const [first, second] = primary.flatMap((fields) => fields.blocks(type));
    if (first && second) problems.duplicate(`${type} block`, second.headerRange, first.headerRange);
    return [...(first ? [first] : []), ...overriding.flatMap((fields) => fields.singleBlock(type) ?? [])];
  };
  const requirements = new Map<string, ProviderRequirement>();
  for (const { body } of inForce("required_providers")) {
    for (const [name, attribute] of attributesOf(body, problems.diagnostics)) {
      problems.attempt(() => requirements.set(name, readRequirement(attribute, problems)));
    }
  }
  const providerMeta = new Map([...readProviderMeta(primary, problems), ...readProviderMeta(overriding, problems)]);
  return { requirements, providerMeta, backend: inForce("backend").at(-1) };
}

function checkedFields(block: Block, isCalled: boolean, problems: DiagnosticCollector): Fields {
  const fields = new Fields(block.body.content(SHAPE), problems);
  for (const [type, detail] of Object.entries(REFUSED_BLOCKS)) {
    if (type === "cloud" && isCalled) {
      for (const { headerRange } of fields.blocks(type))
        problems.warning("Cloud block ignored", "Only the root module says where the state is kept.", headerRange);
    } else fields.refuseBlocks(type, `The ${type} block is not supported`, detail);
  }
  fields.keyword("language", ["TF2021"]);
  fields.list("experiments", (item) => {
    const summary = `The experiment ${asKeyword(item) ?? "named here"} is not supported`;
    return problems.error(summary, "cairn has no language experiments. Remove it from the list.", item.range);
  });
  return fields;
}

function readProviderMeta(contents: readonly Fields[], problems: DiagnosticCollector): Map<string, Body> {
  const bodies = new Map<string, Body>();
  for (const { labels, body, headerRange } of contents.flatMap((fields) => fields.blocks("provider_meta"))) {
    const [name = ""] = labels;
    problems.attempt(() => checkProviderName(name, headerRange));
    problems.declare(bodies, "provider_meta", name, body);
  }
  return bodies;
}

export const WRONG_VERSION = "Unsupported Terraform Core version";

/** Checks `required_version` alone, since the rest of a module for another version may not even decode. */
export function checkRequiredVersion(blocks: readonly Block[], overrides: readonly Block[]): Diagnostic[] {
  const constraintsIn = (from: readonly Block[]): Expression[] =>
    from.flatMap(({ body }) => body.partialContent(SHAPE).attributes.get("required_version")?.expression ?? []);
  const overriding = constraintsIn(overrides).slice(-1);
  const problems = new DiagnosticCollector();
  for (const expression of overriding.length > 0 ? overriding : constraintsIn(blocks)) {
    const text = problems.attempt(() => readVersionConstraint(expression));
    if (TERRAFORM_RELEASES.some((release) => allowsModule(text, release))) continue;
    const detail = `This module needs Terraform ${text}, and cairn answers as Terraform ${TERRAFORM_RELEASES[0]} to ${TERRAFORM_VERSION}. Widen the constraint, or use a version of the module that allows it.`;
    problems.error(WRONG_VERSION, detail, expression.range);
  }
  return problems.diagnostics;
}
