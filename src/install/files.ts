import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { dirname, join, relative, sep } from "node:path";

/** A link to a folder counts as a folder. */
export const isDirectory = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();

export const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();

/** Sorted, and empty where there is no such folder. */
export const namesIn = (directory: string): string[] => (isDirectory(directory) ? readdirSync(directory).sort() : []);

export const readText = (path: string): string => new TextDecoder().decode(readFileSync(path));

/** Puts a file, folder or link in the place of whatever is at `target`. */
export function moveInto(path: string, target: string): void {
  mkdirSync(dirname(target), { recursive: true });
  rmSync(target, { recursive: true, force: true });
  renameSync(path, target);
}

export function linkInto(directory: string, target: string): void {
  mkdirSync(dirname(target), { recursive: true });
  rmSync(target, { recursive: true, force: true });
  symlinkSync(directory, target, "junction");
}

/** Lends a folder inside `parent`, so that finished work can be renamed into place and unfinished work leaves nothing. */
export async function withScratch<T>(parent: string, work: (scratch: string) => Promise<T>): Promise<T> {
  mkdirSync(parent, { recursive: true });
  const scratch = mkdtempSync(join(parent, ".partial-"));
  try {
    return await work(scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Whether `path` is `directory` or lies below it. Only the texts are compared, and links are not followed. */
export const isWithin = (directory: string, path: string): boolean => relative(directory, path).split(sep)[0] !== "..";
