import type { Configuration } from "../../config/module.js";
import { Ancestry } from "../../graph/ancestry.js";
import { buildDeclarations } from "../../graph/declarations.js";
import type { Value } from "../../values/value.js";
import type { ProjectOptions } from "../api.js";
import { type Inspector, inspectorOf } from "../checking/inspection.js";
import { ProviderPool } from "../connections/provider-pool.js";
import { mocksOf } from "../mocking/mocks.js";
import { DiskReads } from "../modules/disk-reads.js";
import { RunSecrets } from "../modules/run-secrets.js";
import { ProjectFolder } from "./project-folder.js";

/** For a run that is over. It needs no provider, and so has none of their functions. */
export function recordedInspector(
  options: ProjectOptions,
  configuration: Configuration,
  values: ReadonlyMap<string, Value>,
): Inspector {
  const declarations = buildDeclarations(configuration.root, new Map());
  const variables = new Map([...values].map(([name, value]) => [name, { value, explicit: false }]));
  const sources = { configuration, variables, declarations, schemas: new Map() };
  const { host } = new ProjectFolder(options);
  const providers = new ProviderPool(new Map());
  return inspectorOf({
    ...host,
    ...sources,
    options: {},
    providers,
    mocks: mocksOf({ ...host, ...sources, providers }),
    ancestry: new Ancestry(declarations),
    diskReads: new DiskReads(host),
    secrets: new RunSecrets(sources),
  });
}
