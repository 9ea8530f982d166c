import { randomUUID } from "node:crypto";
import { type Diagnostic, error } from "../../syntax/diagnostic.js";
import { nullValue, unknownValue } from "../../values/construct.js";
import { identical } from "../../values/identical.js";
import { fromNative, toNative } from "../../values/native.js";
import { describeProblem, ValueError } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import { unknownAsNull } from "../../values/walk.js";
import type { ValueReply } from "../in-process.js";
import type { ApplyRequest, PlanReply, PlanRequest } from "../provider.js";
import type { BlockSchema } from "../schema.js";
import { attributeOf, mapMembers } from "../shape.js";
import { describeThrown } from "../thrown.js";
import type {
  AttributeDeclarations,
  Existing,
  HandlerContext,
  ResourceDefinition,
  WriteOperation,
} from "./definition.js";
import { declaredBlock } from "./definition.js";

type Context = HandlerContext<unknown>;

export const plainObject = (value: Value): Existing<AttributeDeclarations> =>
  toNative(unknownAsNull(value)) as Existing<AttributeDeclarations>;

export const handlerFailure = (action: string, caught: unknown): Diagnostic =>
  error(`The provider failed to ${action}`, describeThrown(caught));

/** Merges a handler's result into an object. An attribute of the wrong type is reported, and the others are kept. */
export function withResult(block: BlockSchema, object: Value, result: unknown): ValueReply {
  const found = new Map(Object.entries(result ?? {}));
  const diagnostics: Diagnostic[] = [];
  const value = mapMembers(object, (member, key) => {
    const name = String(key);
    try {
      return found.get(name) === undefined ? member : fromNative(found.get(name), block.attributes.get(name)?.type);
    } catch (caught) {
      if (!(caught instanceof ValueError)) throw caught;
      const detail = `The provider's value for "${name}" does not fit its declaration: ${describeProblem(caught)}.`;
      diagnostics.push(error("Invalid provider result", detail));
      return member;
    }
  });
  return { value: unknownAsNull(value), diagnostics };
}

function operationOf({ prior, planned, idempotencyKey }: ApplyRequest): WriteOperation<AttributeDeclarations> {
  if (planned.value.kind === "null") return { action: "delete", existing: plainObject(prior) };
  const wanted = plainObject(planned.value);
  if (prior.kind !== "null") return { action: "update", wanted, existing: plainObject(prior) };
  // A create that comes with no key repeats no other.
  return { action: "create", wanted, idempotencyKey: idempotencyKey ?? randomUUID() };
}

/** Throws a TypeError, since a mistake here is the program's. */
function checkDefinition(type: string, definition: ResourceDefinition<AttributeDeclarations, unknown>): void {
  const { batch, find, unique } = definition;
  if (!batch && !(definition.create && definition.delete)) {
    throw new TypeError(`${type} needs "create" and "delete", or else "batch".`);
  }
  if (batch && !(Number.isInteger(batch.size) && batch.size >= 1 && batch.waitMilliseconds >= 0)) {
    throw new TypeError(`The batch of ${type} needs a whole "size" of 1 or more, and "waitMilliseconds".`);
  }
  for (const flag of ["unique", "idempotent"] as const) {
    if (typeof (definition[flag] ?? false) !== "boolean") {
      throw new TypeError(`"${flag}" of ${type} must be true or false.`);
    }
  }
  if (find && !definition.import) throw new TypeError(`${type} has "find", so it needs "import" for the ids it gives.`);
  if (unique && !find) throw new TypeError(`${type} is "unique", so it needs "find".`);
}

/** The planning and writing of one resource type that a program has defined. */
export class DefinedResource {
  readonly version = 0;
  readonly block: BlockSchema;

  constructor(
    type: string,
    readonly definition: ResourceDefinition<AttributeDeclarations, unknown>,
  ) {
    checkDefinition(type, definition);
    this.block = declaredBlock(type, definition.attributes);
  }

  plan({ prior: { value: prior }, proposed, configuration }: PlanRequest): PlanReply {
    if (proposed.kind === "null" || identical(prior, proposed)) return { value: proposed };
    const { attributes, update, batch } = this.definition;
    const isNew = prior.kind === "null";
    const value = mapMembers(proposed, (member, key) => {
      const name = String(key);
      const attribute = this.block.attributes.get(name);
      const isOpen = attribute?.computed && attributeOf(configuration, name).kind === "null";
      return isOpen && (isNew || attributes[name]?.changesOnUpdate) ? unknownValue(attribute.type) : member;
    });
    const requiresReplace = Object.entries(isNew ? {} : attributes)
      .filter(([, { forcesReplacement }]) => forcesReplacement || !(update || batch))
      .filter(([name]) => !identical(attributeOf(prior, name), attributeOf(proposed, name)))
      .map(([attribute]) => [{ attribute }]);
    return { value, requiresReplace };
  }

  async apply(request: ApplyRequest, context: Context): Promise<ValueReply> {
    if (this.definition.batch) return this.outcome(request, (await this.performBatch([request], context))[0]);
    const result = await this.perform(operationOf(request), context).catch((caught) =>
      caught instanceof Error ? caught : new Error(describeThrown(caught)),
    );
    return this.outcome(request, result);
  }

  async applyBatch(requests: readonly ApplyRequest[], context: Context): Promise<ValueReply[]> {
    const results = await this.performBatch(requests, context);
    return requests.map((request, index) => this.outcome(request, results[index]));
  }

  private async performBatch(requests: readonly ApplyRequest[], context: Context): Promise<readonly unknown[]> {
    const results = await this.definition.batch?.apply(requests.map(operationOf), context);
    if (results?.length !== requests.length) throw new Error(`the handler gave ${results?.length ?? "no"} results`);
    return results;
  }

  private async perform(operation: WriteOperation<AttributeDeclarations>, context: Context): Promise<unknown> {
    switch (operation.action) {
      case "create":
        return this.definition.create?.(operation.wanted, { ...context, idempotencyKey: operation.idempotencyKey });
      case "update":
        return this.definition.update?.(operation.wanted, operation.existing, context);
      case "delete":
        return this.definition.delete?.(operation.existing, context);
    }
  }

  private outcome({ prior, planned }: ApplyRequest, result: unknown): ValueReply {
    const isDelete = planned.value.kind === "null";
    if (result instanceof Error) {
      const action = isDelete ? "delete" : prior.kind === "null" ? "create" : "update";
      return { value: prior, diagnostics: [handlerFailure(`${action} the object`, result)] };
    }
    return isDelete ? { value: nullValue(this.block.type) } : withResult(this.block, planned.value, result);
  }
}
