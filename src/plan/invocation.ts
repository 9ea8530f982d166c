import type { ProviderAddress } from "../config/address.js";
import type { ActionTrigger } from "../config/module.js";
import type { CallSubject } from "../state/object.js";
import type { Value } from "../values/value.js";

/** Which entry of a resource's `lifecycle` asks for an invocation. Both count from zero. */
export type TriggerPlace = { readonly block: number; readonly position: number };

/** One run of an action that a plan asks for. `address` is the action's instance. */
export interface Invocation extends CallSubject {
  readonly provider: ProviderAddress;
  /** It carries its sensitive marks. Write-only arguments are null in it. */
  readonly configuration: Value;
  /** It has write-only arguments, which the apply must evaluate. */
  readonly hasWriteOnly?: boolean;
  /** Absent under `-invoke`. */
  readonly trigger?: TriggerPlace & {
    readonly onFailure: ActionTrigger["onFailure"];
    /** The node of the write or the delete that it comes before or after. */
    readonly operation: string;
  };
  /** An earlier apply, or an earlier round, has made the change and has not come to the action. */
  readonly isOwed?: boolean;
}

export const comesBefore = ({ occasion }: CallSubject): boolean => occasion?.event.startsWith("before_") ?? false;

export const isForDelete = ({ occasion }: CallSubject): boolean => occasion?.event.endsWith("_destroy") ?? false;

/** An event as Terraform's JSON spells it, such as "AfterCreate". */
export const eventInJson = (event: string): string =>
  event.replace(/(?:^|_)(.)/g, (_, first: string) => first.toUpperCase());
