/** Draws branches under a parent. Each is its own line, followed by those of its branches. */
export const treeLines = (branches: readonly (readonly string[])[]): string[] =>
  branches.flatMap((lines, index) => {
    const [fork, stem] = index === branches.length - 1 ? ["└── ", "    "] : ["├── ", "│   "];
    return lines.map((line, row) => (row === 0 ? fork : stem) + line);
  });
