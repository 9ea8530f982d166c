import { fail } from "../syntax/diagnostic.js";
import type { Range } from "../syntax/source.js";
import { didYouMean } from "../syntax/suggest.js";
import type { BackendDefinition } from "./definition.js";
import { http } from "./drivers/http/definition.js";
import { local } from "./drivers/local/definition.js";
import { pg } from "./drivers/pg/definition.js";
import { s3 } from "./drivers/s3/definition.js";

/** The types that a `backend` block may name, each as its folder in drivers/ is named. No other file lists them. */
export const BACKENDS = { local, s3, pg, http } satisfies Record<string, BackendDefinition>;

export type BackendType = keyof typeof BACKENDS;

const isBackendType = (type: string): type is BackendType => Object.hasOwn(BACKENDS, type);

export function checkBackendType(type: string, range?: Range): BackendType {
  if (isBackendType(type)) return type;
  const types = Object.keys(BACKENDS);
  const listed = `${types.slice(0, -1).join(", ")} and ${types.at(-1)}`;
  fail(
    `The ${JSON.stringify(type)} backend is not supported`,
    `cairn has the backends ${listed}.${didYouMean(type, types)} Terraform's "init -migrate-state" can move a state to one of them.`,
    range,
  );
}
