import { openSync, realpathSync, writeSync } from "node:fs";
import { relative, resolve } from "node:path";
import type { BackendHost } from "../backends/definition.js";
import type { Project, ProjectOptions, ProjectReader } from "../engine/api.js";
import { openProject } from "../engine/project.js";
import type { Backend } from "../store/store.js";
import { fail } from "../syntax/diagnostic.js";
import { onDisk } from "../system/faults.js";
import { isLogged, logSettings } from "../system/log-settings.js";
import type { Arguments } from "./arguments.js";
import type { Context } from "./context.js";
import { optimiseSparingly } from "./optimiser.js";
import { variableArguments } from "./options.js";

export type OpenedProject = Project & ProjectReader;

/** Where `TF_LOG` sends its lines: the file `TF_LOG_PATH`, or standard error. */
function openTrace(context: Context): (line: string) => void {
  const path = context.environment.TF_LOG_PATH;
  if (!path) return (line) => context.stderr.line(line);
  const file = onDisk("Cannot open TF_LOG_PATH", () => openSync(resolve(context.directory, path), "a", 0o600));
  return (line) => {
    try {
      writeSync(file, `${line}\n`);
    } catch {
      // A log that cannot be written must not stop a run.
    }
  };
}

export function projectOptionsIn(context: Context): ProjectOptions {
  optimiseSparingly();
  const { directory, originalDirectory, environment, encryption, command } = context;
  const onProviderLog = (text: string): void => context.stderr.write(text);
  return { directory, originalDirectory, environment, encryption, command, onProviderLog };
}

export function projectIn(context: Context, options: Partial<ProjectOptions> = {}): OpenedProject {
  const project = openProject({ ...projectOptionsIn(context), ...options });
  const { level, isJson } = logSettings(context.environment, "CORE");
  if (isLogged("debug", level)) {
    const trace = openTrace(context);
    project.events.subscribe(({ time, values: _, ...event }) => {
      const stamp = new Date(time).toISOString();
      const entry = { "@level": "debug", "@message": event.name, "@timestamp": stamp, event };
      trace(isJson ? JSON.stringify(entry) : `${stamp} [DEBUG] ${JSON.stringify(event)}`);
    });
  }
  return project;
}

/** Goes by real paths, since a wrapper may name the working folder itself through a link. */
const folderFrom = (directory: string, name: string): string =>
  onDisk(
    `Cannot read the folder ${name}`,
    () => relative(realpathSync(directory), realpathSync(resolve(directory, name))) || ".",
  );

/** The project, with the state file that the flag names, and the root module that `-config` names, if they were given. */
export async function projectFor(context: Context, args: Arguments, flag = "state"): Promise<OpenedProject> {
  const backend = await namedBackend(context.backendHost, args.text(flag), args.text("journal"));
  const config = args.text("config");
  const rootFolder = config && folderFrom(context.directory, config);
  return projectIn(context, {
    backend,
    rootFolder,
    readsQueries: args.enabled("query"),
    variableArguments: variableArguments(args),
  });
}

async function namedBackend(host: BackendHost, state?: string, journal?: string): Promise<Backend | undefined> {
  if (!journal)
    return state ? (await import("../backends/drivers/local/local.js")).stateFileBackend(host, state) : undefined;
  if (state) fail("Conflicting options", "-journal and -state each name what is to be read. Give one of them.");
  return (await import("../backends/journal-files/archive.js")).archiveBackend(host, journal);
}

/** Refuses a flag that names a state file under a remote backend. Terraform ignores it, and obeying it would plan everything anew. */
export async function requireLocalBackend(project: OpenedProject, flag: string): Promise<void> {
  const { backend } = (await project.configuration()).root.module;
  if (backend && backend.labels[0] !== "local") {
    fail(
      `-${flag} needs the local backend`,
      `This configuration keeps its state elsewhere. Leave -${flag} out.`,
      backend.range,
    );
  }
}
