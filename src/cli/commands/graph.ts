import { formatBlock } from "../../config/address-text.js";
import { allModules } from "../../config/tree.js";
import { configurationOf } from "../../engine/run/project-folder.js";
import { decodePlan } from "../../plan/file.js";
import type { Plan } from "../../plan/plan.js";
import { parseNode } from "../../records/node-id.js";
import { addToGroup } from "../../values/group-by.js";
import type { CommandHandler } from "../command.js";
import type { Context } from "../context.js";
import { readNamedFile } from "../files.js";
import { projectFor } from "../project.js";
import { type Drawing, type DrawnNode, toDot, toMermaid } from "../render/drawing.js";

type Edges = ReadonlyMap<string, readonly string[]>;

/** All that can be reached from `starts`, without going on past a node where `stops` holds. */
function reach(edges: Edges, starts: Iterable<string>, stops: (node: string) => boolean = () => false): Set<string> {
  const reached = new Set(starts);
  for (const node of reached) {
    if (stops(node)) continue;
    for (const next of edges.get(node) ?? []) reached.add(next);
  }
  return reached;
}

/** The edges among the kept nodes, looking through the others, and without those that a longer path implies. */
function narrow(edges: Edges, kept: ReadonlySet<string>): Edges {
  const isKept = (node: string): boolean => kept.has(node);
  const nearest = new Map(
    [...kept].map((node) => [node, [...reach(edges, edges.get(node) ?? [], isKept)].filter(isKept)]),
  );
  return new Map(
    [...nearest].map(([node, targets]) => {
      const implied = reach(
        nearest,
        targets.flatMap((target) => nearest.get(target) ?? []),
      );
      return [node, targets.filter((target) => !implied.has(target))];
    }),
  );
}

const isProvider = (node: string): boolean => parseNode(node).kind === "provider";

/** A delete waits for the resources that use its object, and for its provider. */
function forDestroy(edges: Edges, resources: ReadonlySet<string>): Edges {
  const waits = new Map<string, string[]>([...edges.keys()].filter(isProvider).map((provider) => [provider, []]));
  for (const resource of resources) waits.set(resource, (edges.get(resource) ?? []).filter(isProvider));
  for (const [user, used] of narrow(edges, resources)) for (const resource of used) addToGroup(waits, resource, user);
  return waits;
}

function drawingOf(edges: Edges, drawsCycles: boolean): Drawing {
  const nodes = [...edges.keys()].sort();
  const modules = new Map<string, DrawnNode[]>([["", []]]);
  for (const id of nodes) {
    const prefix = /^(?:module\.[^.]+\.)*/.exec(id)?.[0] ?? "";
    addToGroup(modules, prefix.slice(0, -1), { id, label: id.slice(prefix.length) });
  }
  const arrows = nodes.flatMap((from) =>
    (edges.get(from) ?? [])
      .toSorted()
      .map((to) => ({ from, to, isInCycle: drawsCycles && reach(edges, [to]).has(from) })),
  );
  return { modules, arrows };
}

const savedPlan = async (context: Context, name: string): Promise<Plan> =>
  decodePlan(context.encryption.plans.decrypt(await readNamedFile(context, name)), name);

export const graph: CommandHandler = async (context, args) => {
  const project = await projectFor(context, args);
  const name = args.text("plan");
  const plan = name ? await savedPlan(context, name) : undefined;
  const configuration = plan ? configurationOf(plan.configuration) : await project.configuration();
  const edges = await project.graph(configuration);
  const resources = allModules(configuration.root).flatMap(({ path, module }) =>
    [...module.resources.values()].flatMap((resource) =>
      resource.mode === "action" ? [] : formatBlock(path, resource),
    ),
  );
  const isDestroy = args.text("type") === "plan-destroy" || plan?.settings.mode === "destroy";
  const drawn = (): Edges => {
    if (isDestroy) return forDestroy(edges, new Set(resources));
    return plan || args.has("type") ? edges : narrow(edges, new Set(resources));
  };
  const render = args.text("format") === "mermaid" ? toMermaid : toDot;
  context.stdout.line(render(drawingOf(drawn(), args.enabled("draw-cycles"))));
  return 0;
};
