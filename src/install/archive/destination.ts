import { copyFileSync, existsSync, mkdirSync, openSync, realpathSync, rmSync, statSync, symlinkSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { fail } from "../../syntax/diagnostic.js";
import { isWithin } from "../files.js";
import { type SizeLimit, tooLarge } from "../size-limit.js";

const MOST_ENTRIES = 100_000;

/** The new folder that an archive is unpacked into. Links are made last, so that nothing is written through one. */
export class UnpackFolder {
  private readonly root: string;
  private readonly links: { name: string; path: string; target: string }[] = [];
  private bytes = 0;
  private entries = 0;

  constructor(
    directory: string,
    private readonly archive: string,
    private readonly limit: SizeLimit,
  ) {
    mkdirSync(directory, { recursive: true });
    this.root = realpathSync(directory);
  }

  addDirectory(name: string): void {
    mkdirSync(this.admit(name, 0), { recursive: true });
  }

  /** Creates a file, and gives its descriptor for the caller to fill and close. */
  addFile(name: string, size: number, mode: number): number {
    const path = this.admit(name, size);
    mkdirSync(dirname(path), { recursive: true });
    return openSync(path, "w", mode & 0o111 ? 0o755 : 0o644);
  }

  addCopy(name: string, original: string): void {
    const from = this.pathOf(original);
    const path = this.admit(name, statSync(from).size);
    mkdirSync(dirname(path), { recursive: true });
    copyFileSync(from, path);
  }

  addLink(name: string, target: string): void {
    const path = this.admit(name, 0);
    if (isAbsolute(target) || !isWithin(this.root, resolve(dirname(path), target))) this.escapes(name);
    mkdirSync(dirname(path), { recursive: true });
    this.links.push({ name, path, target });
  }

  finish(): void {
    // Each link's folder already exists as a real one, so a link in place of a folder fails here.
    for (const { path, target } of this.links) symlinkSync(target, path);
    // A link that looks harmless can still lead out by way of another.
    for (const { name, path } of this.links) {
      if (!existsSync(path)) rmSync(path);
      else if (!isWithin(this.root, realpathSync.native(path))) this.escapes(name);
    }
  }

  /** Counts an entry against the limits, and gives the path that it may be written to. */
  private admit(name: string, size: number): string {
    this.bytes += size;
    if (this.bytes > this.limit.bytes) tooLarge(`Unpacked, ${this.archive}`, this.limit);
    if (++this.entries > MOST_ENTRIES)
      fail("Too large to install", `${this.archive} has over ${MOST_ENTRIES} entries.`);
    return this.pathOf(name);
  }

  private pathOf(name: string): string {
    if (isAbsolute(name) || name.split(/[/\\]/).includes("..")) this.escapes(name);
    return join(this.root, name);
  }

  private escapes(name: string): never {
    return fail("Unsafe archive", `In ${this.archive}, "${name}" leads outside the folder. Nothing was installed.`);
  }
}
