import type { ChangeOperation } from "../../graph/operations.js";
import type { ResourceChange } from "../../plan/plan.js";
import type { ApplyReply, RemoteObject } from "../../providers/provider.js";
import { withoutWriteOnly } from "../../providers/schema-paths.js";
import { objectKey } from "../../state/object.js";
import { isHarmless } from "../../state/prospect.js";
import type { Effect } from "../../state/state.js";
import { type Diagnostic, hasErrors, warning } from "../../syntax/diagnostic.js";
import { unknownAsNull } from "../../values/walk.js";
import type { ObjectAccess } from "../resources/instance.js";
import { provisionersOf, refuseWinRm } from "../resources/provisioners.js";
import { idOf, packChange, storedValue, toRemote, toStored, withSensitivity } from "../resources/stored-values.js";
import type { NodeActor } from "../walk/actors.js";
import { type Execution, intentFor } from "./execution.js";

const leftBehind = (key: string, id: string | undefined): Diagnostic =>
  warning(
    "A real object is left behind",
    `${key}${id === undefined ? "" : ` (id ${id})`} was made by its real provider, and is now mocked or overridden, so it only leaves the state. Delete it by hand, and give the run that mocks it a state_key of its own.`,
  );

/** What the provider's plan for a delete hands to its apply. */
async function plannedDelete(access: ObjectAccess, change: ResourceChange, prior: RemoteObject): Promise<RemoteObject> {
  const { walk, providerAddress, nothing: value } = access;
  const { identity } = prior;
  // The two halves of such a replacement have one plan, which is that of the create.
  if (change.action === "delete-create") return { value, private: change.private ?? prior.private, identity };
  if (!walk.context.schemas.get(providerAddress.source)?.capabilities.planDestroy) return { ...prior, value };
  if (change.action === "delete") return { value, private: change.private, identity: change.afterIdentity ?? identity };
  // The delete of an object that this round has deposed is planned only now.
  const request = { ...access.request, prior, proposed: value, configuration: value };
  const reply = access.accept(await access.connection.provider.plan(request));
  access.refuseBug("an invalid plan", [
    ...(reply.deferred ? ["it deferred a delete that was approved"] : []),
    ...(reply.value.kind === "null" ? [] : ["it planned an object for a delete"]),
  ]);
  return { value, private: reply.private, identity: reply.identity ?? identity };
}

/** Deletes one object, or lets it leave the state now that its container has taken it away. */
export async function applyDelete(
  execution: Execution,
  access: ObjectAccess,
  operation: ChangeOperation,
  actor: NodeActor<"object">,
): Promise<void> {
  const { change } = operation;
  const { walk, state, tally } = execution;
  const { schema, nothing } = access;
  const key = objectKey(operation);
  const object = state.objects.get(key);
  if (!object) {
    actor.send("GONE", { data: { action: "delete" } });
    return;
  }
  const before = storedValue(object, schema.block.type);
  const data = { action: "delete", id: idOf(before) } as const;
  const removal: Effect = { kind: "remove", key };
  if (change.container !== undefined) {
    const settled: Effect[] = state.doubts.get(key)?.action === "delete" ? [{ kind: "settle", key }] : [];
    actor.send("COVERED", { data: { ...data, container: change.container }, effects: [removal, ...settled] });
    tally.destroyed++;
    return;
  }
  const final = { ...change, action: "delete", before, after: nothing } as const;
  const remote = toRemote(object, schema);
  const planned = await plannedDelete(access, change, remote);
  if (!(await walk.runner.pause("write", access.taskNode("object", operation.node), { change: final })))
    return actor.send("SKIP");
  const intent = intentFor(object, "delete");
  // Destroy provisioners are skipped for tainted objects (set-up may never have run) and for deposed ones (they could
  // undo the successor's set-up).
  const provisioners = object.tainted || object.deposed ? [] : provisionersOf(access, "destroy");
  refuseWinRm(access, provisioners, before);
  // An object is not deleted for a successor that would be refused.
  if (change.action === "delete-create") refuseWinRm(access, provisionersOf(access, "create"), change.after);
  if (!(await execution.provision(access, actor, provisioners, before, object)) || walk.runner.isStopping)
    return actor.send("SKIP");

  await execution.announce(actor, "DESTROY", intent, {
    data: { ...data, configuredFrom: change.configuredFrom },
    values: packChange(final),
  });
  const request = { ...access.request, prior: remote.value, planned, configuration: nothing };
  // The id that a test has made up may be that of somebody's real object.
  const reply: ApplyReply = object.madeUp ? { value: nothing } : await execution.call(access, actor, intent, request);
  const diagnostics = access.locate(reply);
  const remains = reply.value.kind !== "null" && reply.value.kind !== "unknown";
  if (remains && !hasErrors(diagnostics))
    diagnostics.push(access.providerBug("inconsistent result after apply", ["it returned an object for a delete"]));
  if (hasErrors(diagnostics)) {
    const value = withSensitivity(
      schema.block,
      withoutWriteOnly(schema.block, unknownAsNull(reply.value)),
      object.sensitivePaths,
    );
    const left = {
      value,
      private: reply.private,
      identity: reply.identity?.kind === "object" ? reply.identity : remote.identity,
    };
    // As in Terraform, the flag is dropped: the writes that it made this delete wait for are done.
    const placement = { ...object, createBeforeDestroy: false };
    execution.fail(actor, intent, diagnostics, {
      data,
      effects: remains ? [{ kind: "put", object: toStored(placement, schema, left) }] : [],
    });
  }
  if (access.mock && !isHarmless(object)) diagnostics.push({ ...leftBehind(key, data.id), address: key });
  walk.diagnostics.add(diagnostics);
  actor.send("DESTROYED", { data, effects: [removal, { kind: "settle", key }] });
  tally.destroyed++;
}
