export interface DrawnNode {
  readonly id: string;
  readonly label: string;
}

/** What `graph` prints, in no particular language. */
export interface Drawing {
  /** The nodes by their module's address, which is empty for the root. */
  readonly modules: ReadonlyMap<string, readonly DrawnNode[]>;
  readonly arrows: readonly { readonly from: string; readonly to: string; readonly isInCycle: boolean }[];
}

const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

const quoted = (text: string): string => JSON.stringify(text);

export function toDot({ modules, arrows }: Drawing): string {
  const clusters = [...modules].flatMap(([name, nodes]) => {
    const members = nodes.map(({ id, label }) => `${quoted(id)} [label=${quoted(label)}];`);
    if (!name) return members;
    const body = [`label = ${quoted(name)}`, 'fontname = "sans-serif"', ...members];
    return [`subgraph ${quoted(`cluster_${name}`)} {`, ...indented(body), "}"];
  });
  const edges = arrows.map(
    ({ from, to, isInCycle }) =>
      `${quoted(from)} -> ${quoted(to)}${isInCycle ? ' [color = "red", penwidth = "2.0"]' : ""};`,
  );
  const lines = ['rankdir = "RL";', 'node [shape = rect, fontname = "sans-serif"];', ...clusters, ...edges];
  return ["digraph G {", ...indented(lines), "}"].join("\n");
}

/** Mermaid cannot quote an id, and takes a dash for the start of an arrow unless a word goes on after it. */
const mermaidId = (text: string): string =>
  text.replace(/[^\w.-]|-(?!\w)/gu, (character) => `_${character.codePointAt(0)}_`);

const mermaidNode = (id: string, label: string): string => `${mermaidId(id)}["${label.replaceAll('"', "#quot;")}"]`;

export function toMermaid({ modules, arrows }: Drawing): string {
  const clusters = [...modules].flatMap(([name, nodes]) => {
    const members = nodes.map(({ id, label }) => mermaidNode(id, label));
    return name ? [`subgraph ${mermaidNode(`cluster_${name}`, name)}`, ...indented(members), "end"] : members;
  });
  const edges = arrows.map(({ from, to }) => `${mermaidId(from)} --> ${mermaidId(to)}`);
  const inCycles = arrows.flatMap(({ isInCycle }, position) => (isInCycle ? [position] : []));
  const styles = inCycles.length > 0 ? [`linkStyle ${inCycles.join(",")} stroke:red,stroke-width:2px`] : [];
  return ["flowchart LR", ...indented([...clusters, ...edges, ...styles])].join("\n");
}
