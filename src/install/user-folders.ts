import { homedir } from "node:os";
import { join } from "node:path";
import type { Environment } from "../system/environment.js";

/** Where an installation happens. */
export interface WorkingFolders {
  readonly directory: string;
  readonly dataDirectory: string;
  readonly environment: Environment;
}

export const homeDirectory = (environment: Environment): string => environment.HOME || homedir();

/** The user's cache of schemas and package hashes. Deleting it loses only time. */
export const cacheDirectory = (environment: Environment): string =>
  join(environment.XDG_CACHE_HOME || join(homeDirectory(environment), ".cache"), "cairn");

/** Where Terraform and OpenTofu keep a user's tokens and plugins. */
export const settingsDirectory = (environment: Environment): string => join(homeDirectory(environment), ".terraform.d");
