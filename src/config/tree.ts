import type { ModuleNode } from "./module.js";

/** Each module before those that it calls. */
export function allModules(root: ModuleNode): ModuleNode[] {
  const nodes: ModuleNode[] = [];
  const visit = (node: ModuleNode): void => {
    nodes.push(node);
    for (const child of node.children.values()) visit(child);
  };
  visit(root);
  return nodes;
}

/** About how many things a module declares, with those of the modules below it that `includes` lets in. */
export function declarationCountOf(node: ModuleNode, includes = (_child: ModuleNode): boolean => true): number {
  const { variables, locals, outputs, resources, calls } = node.module;
  let count = variables.size + locals.size + outputs.size + resources.size + calls.size;
  for (const child of node.children.values()) if (includes(child)) count += declarationCountOf(child, includes);
  return count;
}

export function moduleAt(root: ModuleNode, path: readonly string[]): ModuleNode | undefined {
  let node: ModuleNode | undefined = root;
  for (const name of path) node = node?.children.get(name);
  return node;
}

export const rootOf = (node: ModuleNode): ModuleNode => (node.parent ? rootOf(node.parent) : node);
