import type { ResourceDeclaration } from "../../graph/declaration.js";
import { closeNodeOf, doneNodeOf } from "../../graph/walk-graph.js";
import type { DeferralReason } from "../../plan/plan.js";
import type { EphemeralLease } from "../../providers/provider.js";
import { diagnosticsOf } from "../../syntax/diagnostic.js";
import { unknownValue, unmarkDeep } from "../../values/construct.js";
import { markPaths, pathsMarked, withMarks } from "../../values/marks.js";
import { EPHEMERAL, isWhollyKnown, SENSITIVE } from "../../values/value.js";
import { consistsOf, SUCCEEDED, type Task } from "../scheduling/task.js";
import { type NodeActor, recordable } from "../walk/actors.js";
import { divisible } from "../walk/shares.js";
import type { Walk } from "../walk/walk.js";
import { blockNode, expandBlock, type Instance } from "./instance.js";

/** A lease is renewed this long before it runs out, or halfway if it is shorter. */
const RENEWAL_MARGIN_MILLISECONDS = 1000;

/** Lets a plan put an opening off to a later round. Answers whether it did. */
export type OpeningDeferral = (instance: Instance, actor: NodeActor<"ephemeral">, reason?: DeferralReason) => boolean;

/** The tasks that open a block's instances, and close them after their last user. */
export function ephemeralTasks(walk: Walk, declaration: ResourceDeclaration, defer?: OpeningDeferral): Task[] {
  const opened: Task[] = [];
  const open = (instance: Instance): Task =>
    walk.runner.task(instance.taskNode("ephemeral", instance.key), async (actor) => {
      instance.publish(unknownValue(instance.schema.block.type));
      await instance.checkPreconditions();
      const configuration = await instance.configuration();
      if (defer?.(instance, actor)) return SUCCEEDED;
      if (instance.unknownKeys || !isWhollyKnown(configuration)) {
        actor.send("SKIP", { data: { waitsFor: "its configuration" } });
        return SUCCEEDED;
      }
      actor.send("OPEN");
      const reply = instance.accept(await instance.reader.open(instance.address.type, unmarkDeep(configuration)));
      if (reply.deferred && defer?.(instance, actor, reply.deferred)) return SUCCEEDED;
      walk.context.secrets.note(reply.value, instance.schema.block);
      actor.send("OPENED");
      opened.push(hold(instance, actor, reply));
      // As in Terraform, the schema adds no marks: what is ephemeral is neither stored nor shown anyway.
      // The value is marked here, and not only where it is referred to, since `self` must not give it away either.
      const value = withMarks(markPaths(reply.value, pathsMarked(configuration, SENSITIVE), SENSITIVE), EPHEMERAL);
      instance.publish(value);
      await instance.checkPostconditions(value);
      return SUCCEEDED;
    });
  return [
    divisible((share) =>
      walk.runner.task(blockNode(declaration, doneNodeOf(declaration), share), async () =>
        consistsOf((await expandBlock(walk, declaration, share)).map(open)),
      ),
    ),
    { node: closeNodeOf(declaration), isCleanUp: true, run: async () => consistsOf(opened) },
  ];
}

/** Renews a lease for as long as it is held. Running the task ends that, and closes it. */
function hold(instance: Instance, actor: NodeActor<"ephemeral">, first: EphemeralLease): Task {
  const { walk, address, reader } = instance;
  const { clock } = walk.context;
  let lease = first;
  let cancel = (): void => {};
  let renewing = Promise.resolve();
  const renew = async (): Promise<void> => {
    try {
      const next = instance.accept(await reader.renew(address.type, lease));
      lease = { ...next, private: next.private ?? lease.private };
      actor.send("RENEW");
      schedule();
    } catch (caught) {
      const errors = diagnosticsOf(caught).map((diagnostic) => ({ ...diagnostic, address: instance.key }));
      walk.diagnostics.add(errors);
      actor.send("FAIL", { data: { errors: recordable(errors) } });
    }
  };
  const schedule = (): void => {
    if (lease.renewAt === undefined) return;
    const left = Math.max(0, lease.renewAt - clock.now());
    cancel = clock.after(left - Math.min(left / 2, RENEWAL_MARGIN_MILLISECONDS), () => {
      renewing = renew();
    });
  };
  schedule();
  const close = walk.runner.task(instance.taskNode("ephemeral", instance.key), async () => {
    cancel();
    await renewing;
    cancel();
    actor.send("CLOSE");
    instance.accept(await reader.close(address.type, lease));
    actor.send("CLOSED");
    return SUCCEEDED;
  });
  return { ...close, isCleanUp: true };
}
