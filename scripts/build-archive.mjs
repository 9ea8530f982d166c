// Packs cairn, its libraries and the running Node for this platform. Usage: node scripts/build-archive.mjs [FOLDER]
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, relative, resolve } from "node:path";
import { create } from "tar";

const BESIDE_THE_PROGRAM = ["README.md", "CHANGELOG.md", "LICENSE", "docs", "examples/quickstart/main.tf"];
/** Types, source maps, and what SQLite is compiled from. A nested library has its own entry in the lock file. */
const NOT_RUN = /\.(d\.[cm]?ts|map)$|^(node_modules|dist-types)$/;
const SQLITE_SOURCES = /better-sqlite3\/(deps$|src$|build\/(?!Release(\/better_sqlite3\.node)?$))/;
/** ssh2 works without these, and what a build machine has compiled for it may not load elsewhere. */
const SSH_NATIVE_PARTS = /node_modules\/(buildcheck|cpu-features|nan|ssh2\/(test|lib\/protocol\/crypto\/(build|src)))$/;

function refuse(message) {
  console.error(message);
  process.exit(1);
}

function nodeLicence() {
  const places = ["../../LICENSE", "../../share/doc/nodejs/LICENSE"].map((place) => resolve(process.execPath, place));
  return places.find(existsSync) ?? refuse(`Node's licence must go with it, but is not at ${places.join(" or ")}.`);
}

function refuseSharedNode() {
  const isShared = ([name, value]) => /^node_shared(_|$)/.test(name) && String(value) === "true";
  if (Object.entries(process.config.variables).some(isShared))
    refuse("This Node needs libraries that other machines lack. Build the archive with a Node from nodejs.org.");
}

function copyLibraries(target) {
  const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
  for (const [folder, { dev, optional }] of Object.entries(packages)) {
    if (folder === "" || dev || (optional && !existsSync(folder))) continue;
    const filter = (path) =>
      !NOT_RUN.test(relative(folder, path)) && !SQLITE_SOURCES.test(path) && !SSH_NATIVE_PARTS.test(path);
    cpSync(folder, join(target, folder), { recursive: true, filter });
  }
}

/** Lays the archive's contents out, and gives what the program there says of itself. */
function stage(root) {
  const library = join(root, "lib");
  execFileSync(process.execPath, ["scripts/build.mjs", join(library, "dist")], { stdio: "inherit" });
  rmSync(join(library, "dist", "library"), { recursive: true });
  copyLibraries(library);
  cpSync(process.execPath, join(library, "node"));
  cpSync(nodeLicence(), join(library, "node.LICENSE"));
  cpSync("scripts/archive-launcher.sh", join(root, "bin", "cairn"));
  for (const path of BESIDE_THE_PROGRAM) cpSync(path, join(root, path), { recursive: true });
  return JSON.parse(execFileSync(join(root, "bin", "cairn"), ["version", "-json"], { cwd: root }));
}

refuseSharedNode();
const folder = resolve(process.argv[2] ?? "release");
const scratch = mkdtempSync(join(tmpdir(), "cairn-archive-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
const { cairn_version, platform } = stage(join(scratch, "cairn"));
const file = join(folder, `cairn_${cairn_version}_${platform}.tar.gz`);
mkdirSync(folder, { recursive: true });
await create({ file, cwd: scratch, gzip: true, portable: true }, ["cairn"]);
writeFileSync(
  `${file}.sha256`,
  `${createHash("sha256").update(readFileSync(file)).digest("hex")}  ${basename(file)}\n`,
);
console.log(file);
