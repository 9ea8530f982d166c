import { isUtf8 } from "node:buffer";
import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, posix, relative, resolve } from "node:path";
import { readAtMost } from "../../system/bounded-read.js";
import { cleanPath } from "../../system/clean-path.js";
import { reasonOf } from "../../system/faults.js";
import { isOwnFile } from "../../system/own-files.js";
import { setValue, stringValue } from "../../values/construct.js";
import { LIMITS } from "../../values/limits.js";
import { pastLimit, reserve } from "../../values/meter.js";
import { quoteString } from "../../values/text.js";
import { setType, stringType } from "../../values/type.js";
import { ArgumentError, type ValueFunction } from "../scope.js";
import { DIGESTS } from "./cryptography.js";
import { lazyLibrary } from "./lazy.js";
import type { FunctionHost } from "./signature.js";
import { boolFunction, define, type FunctionFamily, stringFunction, text } from "./signature.js";

const glob = lazyLibrary<typeof import("glob")>("glob");

function expandHome(host: FunctionHost, path: string): string {
  if (!path.startsWith("~")) return path;
  if (!/^~($|[/\\])/.test(path)) throw new ArgumentError(0, "only the current user's home, ~/, can be expanded");
  return cleanPath(join(host.home ?? homedir(), path.slice(1)));
}

const locate = (host: FunctionHost, path: string): string => resolve(host.directory, expandHome(host, path));

function onDisk<Result>(path: string, action: () => Result): Result {
  try {
    return action();
  } catch (caught) {
    const fault = caught as NodeJS.ErrnoException;
    if (fault.code === undefined) throw caught;
    const advice =
      fault.code === "ENOENT" ? "; a file must exist before the run starts, so no resource can make it" : "";
    throw new ArgumentError(0, `${quoteString(path)} cannot be read: ${reasonOf(fault)}${advice}`);
  }
}

function readBytes(host: FunctionHost, path: string, most: number): Buffer | undefined {
  const location = locate(host, path);
  if (onDisk(path, () => isOwnFile(location))) {
    throw new ArgumentError(0, `${quoteString(path)} is one of cairn's own files, which a configuration cannot read`);
  }
  return onDisk(path, () => readAtMost(location, most));
}

function readContent(host: FunctionHost, path: string): Buffer {
  const bytes = readBytes(host, path, LIMITS.fileBytes);
  if (!bytes) throw pastLimit("fileBytes");
  reserve(2 * bytes.length);
  return bytes;
}

function readToHash(host: FunctionHost, path: string): Buffer {
  const bytes = readBytes(host, path, LIMITS.hashedBytes);
  if (!bytes) throw pastLimit("hashedBytes");
  return bytes;
}

export function readText(host: FunctionHost, path: string): string {
  const bytes = readContent(host, path);
  if (!isUtf8(bytes)) throw new ArgumentError(0, `${quoteString(path)} is not UTF-8 text; filebase64 reads any bytes`);
  return bytes.toString();
}

function fileExists(host: FunctionHost, path: string): boolean {
  const location = locate(host, path);
  const status = onDisk(path, () => statSync(location, { throwIfNoEntry: false }));
  if (status && !status.isFile()) {
    throw new ArgumentError(0, `this is ${status.isDirectory() ? "a directory" : "a special file"}, not a file`);
  }
  return status !== undefined && !onDisk(path, () => isOwnFile(location));
}

const CLOSED_PATTERN_PART = /^(?:\\.?|\[(?:\\.|[^\]\\])+\]|\{[^}]*\}|[^[{\\])*$/;

/** In Terraform's patterns `[!` is no negation, and braces may hold a single alternative. */
const forGlob = (pattern: string): string =>
  pattern.replace(/\\.|\[!|\{([^{},]*)\}/g, (found, only?: string) => only ?? (found === "[!" ? "[\\!" : found));

function fileSet(host: FunctionHost, path: string, pattern: string): string[] {
  const root = resolve(host.directory, path);
  if (existsSync(root) && !pattern.split("/").every((part) => CLOSED_PATTERN_PART.test(part))) {
    throw new ArgumentError(1, "each [ and { must be closed before the next slash, and [] must not be empty");
  }
  // A final ** matches only what lies below its directory.
  const whole = forGlob(cleanPath(posix.join(path, pattern))).replace(/(?<=^|\/)\*\*$/, "**/*");
  // As in Terraform, only that passes over a link that leads nowhere. Another pattern that matches one fails.
  const endsInAnyDepth = /(^|\/)\*\*$/.test(pattern);
  return glob()
    .globSync(whole, { cwd: host.directory, absolute: true, dot: true, follow: true, noext: true, nocase: false })
    .filter((match) => !endsInAnyDepth || existsSync(match))
    .filter((match) => onDisk(match, () => !isOwnFile(match) && statSync(match).isFile()))
    .map((match) => relative(root, match) || ".");
}

export const readingFiles = (definition: ValueFunction): ValueFunction => ({ ...definition, readsFiles: true });

/** The functions that read the disk. */
export function fileFunctions(host: FunctionHost): FunctionFamily {
  const digests = Object.entries(DIGESTS).map(([name, hash]) => [
    `file${name}`,
    readingFiles(stringFunction([text("path")], (path) => hash(readToHash(host, path)))),
  ]);
  return {
    ...Object.fromEntries(digests),
    file: readingFiles(stringFunction([text("path")], (path) => readText(host, path))),
    filebase64: readingFiles(stringFunction([text("path")], (path) => readContent(host, path).toString("base64"))),
    fileexists: readingFiles(boolFunction([text("path")], (path) => fileExists(host, path))),
    fileset: readingFiles(
      define({
        parameters: [text("path"), text("pattern")],
        returns: setType(stringType),
        call: ([path, pattern]) => setValue(fileSet(host, path, pattern).map(stringValue), stringType),
      }),
    ),
  };
}

export const pathFunctions = (host: FunctionHost): FunctionFamily => ({
  abspath: stringFunction([text("path")], (path) => resolve(host.directoryAsEntered ?? host.directory, path)),
  basename: stringFunction([text("path")], (path) => basename(path) || (path === "" ? "." : "/")),
  dirname: stringFunction([text("path")], (path) => cleanPath(path.slice(0, path.lastIndexOf("/") + 1))),
  pathexpand: stringFunction([text("path")], (path) => expandHome(host, path)),
});
