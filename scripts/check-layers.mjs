// Fails if an import points up the list of layers or sideways within one, or if files or folders import each other in
// a circle. An import of types counts like any other. Usage: node scripts/check-layers.mjs [PROJECT-FOLDER]
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path/posix";

/** From the top. A file lies in the longest entry that names it or a folder above it. */
const LAYERS = [
  ["src/cli"],
  ["src/ui", "src/index"],
  ["src/library"],
  ["src/debugger"],
  ["src/audit"],
  ["src/engine/project"],
  ["src/engine/commands"],
  ["src/engine/testing"],
  ["src/engine/run"],
  ["src/engine/api"],
  ["src/engine/applying", "src/engine/redacting", "src/engine/rollback", "src/engine/drift", "src/engine/querying"],
  ["src/engine/planning", "src/engine/recovery"],
  ["src/engine/looking", "src/engine/generating"],
  ["src/engine/checking"],
  ["src/engine/resources"],
  ["src/engine/walk"],
  ["src/engine/connections"],
  ["src/engine/modules"],
  ["src/engine/mocking"],
  ["src/engine/scheduling", "src/engine/host"],
  ["src/history"],
  ["src/graph"],
  ["src/backends/setup"],
  ["src/backends/registry"],
  ["src/backends/drivers"],
  ["src/backends/remote"],
  ["src/backends/journal-files"],
  ["src/backends/locking"],
  ["src/backends", "src/install"],
  ["src/store", "src/aws"],
  ["src/records"],
  ["src/plan", "src/tracing"],
  ["src/state", "src/providers"],
  ["src/config"],
  ["src/eval"],
  ["src/system"],
  ["src/syntax"],
  ["src/values"],
  ["journal"],
  ["machines"],
];

/** The folders that may import only some of what lies below them, or of the packages. */
const RESTRICTIONS = {
  machines: /^(machines\/|xstate$)/,
  "src/engine/scheduling": /^(src\/engine\/scheduling\/|src\/graph\/digraph|journal\/clock|tinyqueue$)/,
};

const IMPORT = /(?:^(?:import|export|\})[^"\n]*from |^import |\bimport\()"([^"]+)"/gm;

const depths = new Map(LAYERS.flatMap((layers, depth) => layers.map((layer) => [layer, depth])));

function layerOf(path) {
  const holders = [...depths.keys()].filter((it) => path.startsWith(`${it}/`) || path.startsWith(`${it}.`));
  return holders.sort((a, b) => b.length - a.length)[0];
}

/** The files and the packages that a file imports. */
function importsOf(file) {
  return [...readFileSync(file, "utf8").matchAll(IMPORT)].map(([, specifier]) => {
    if (!specifier.startsWith(".")) return specifier;
    const path = join(dirname(file), specifier);
    return [".ts", ".tsx"].map((ending) => path.replace(/\.js$/, ending)).find(existsSync) ?? path;
  });
}

function layerProblems(file, targets) {
  const from = layerOf(file);
  if (!from) return [`${file} lies in no layer`];
  const isAllowed = (target) => {
    const to = layerOf(target);
    return (RESTRICTIONS[from]?.test(target) ?? true) && (!to || to === from || depths.get(to) > depths.get(from));
  };
  return targets.filter((target) => !isAllowed(target)).map((target) => `${file} may not import ${target}`);
}

/** One circle for each link that closes one. */
function circlesIn(links) {
  const circles = [];
  const finished = new Set();
  const visit = (node, path) => {
    if (path.includes(node)) circles.push([...path.slice(path.indexOf(node)), node]);
    if (path.includes(node) || finished.has(node)) return;
    for (const next of new Set(links.get(node))) visit(next, [...path, node]);
    finished.add(node);
  };
  for (const node of links.keys()) visit(node, []);
  return circles;
}

/** The links between folders that lie side by side, each with all that is below it. */
function folderLinks(imports) {
  const links = new Map();
  for (const [file, targets] of imports) {
    for (const target of targets.filter((it) => imports.has(it))) {
      const [from, to] = [file, target].map((path) => dirname(path).split("/"));
      const fork = from.findIndex((name, depth) => name !== to[depth]);
      if (fork < 0 || fork >= to.length) continue;
      const [first, second] = [from, to].map((names) => names.slice(0, fork + 1).join("/"));
      links.set(first, [...(links.get(first) ?? []), second]);
    }
  }
  return links;
}

process.chdir(process.argv[2] ?? ".");
const files = ["src", "journal", "machines"]
  .filter(existsSync)
  .flatMap((root) => readdirSync(root, { recursive: true }).map((name) => join(root, name)))
  .filter((file) => /\.tsx?$/.test(file))
  .sort();
const imports = new Map(files.map((file) => [file, importsOf(file)]));
const problems = [
  ...[...imports].flatMap(([file, targets]) => layerProblems(file, targets)),
  ...[imports, folderLinks(imports)].flatMap(circlesIn).map((circle) => `A circle: ${circle.join(" -> ")}`),
];
console.log(problems.join("\n") || `The imports of ${files.length} files point down the layers, and form no circle.`);
process.exitCode = problems.length ? 1 : 0;
