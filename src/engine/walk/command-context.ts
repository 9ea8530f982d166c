import type { GivenValue } from "../../config/variable-sources.js";
import type { Ancestry } from "../../graph/ancestry.js";
import type { Parallelism, WalkPhase } from "../../records/event-data.js";
import type { Interceptor } from "../connections/connections.js";
import type { ProviderPaces } from "../connections/provider-paces.js";
import type { ProviderPool } from "../connections/provider-pool.js";
import type { RememberedAnswers } from "../connections/remembered-answers.js";
import type { EvaluationInputs, Evaluator } from "../modules/evaluator.js";
import type { VariableOptions } from "../modules/variables.js";
import type { NodeSpans } from "./node-spans.js";
import type { PausePoint } from "./pauses.js";

/** The ways in which a caller steers the walks of a command. */
export interface WalkOptions extends VariableOptions {
  readonly parallelism?: Parallelism;
  /** With false, cairn does not look for the object of a create, neither before it nor after a kill. */
  readonly look?: boolean;
  /** How long the look before a create may take. By default ten seconds. */
  readonly lookTimeoutMilliseconds?: number;
  /** How late a new object may show in a look. It overrules the default of ten seconds, and every rule. */
  readonly lookAgainMilliseconds?: number;
  /** Hears that a look waits, for objects that show late or for one that is still being set up. */
  readonly onLookWait?: (addresses: readonly string[], reason: "late" | "not_ready", milliseconds: number) => void;
  /** Start nothing new, and let running calls finish. */
  readonly signal?: AbortSignal;
  /** Ask the providers to stop, and give up on them within seconds. */
  readonly forceSignal?: AbortSignal;
  /** The node goes on when this resolves. */
  readonly pause?: (point: PausePoint) => Promise<void>;
  /** Whether `pause` is also to hold this variable, local or output, once it has its value in each module instance. */
  readonly pausesAtValue?: (node: string, phase: WalkPhase) => boolean;
  /** Hears what a running action has to say, masked. `node` names the invocation. */
  readonly onActionProgress?: (node: string, message: string) => void;
  readonly onProvisionerOutput?: (address: string, provisioner: string, line: string) => void;
}

/** All that stays the same through the walks of one command. */
export interface CommandContext extends EvaluationInputs {
  readonly options: WalkOptions;
  /** The root module's, as far as they have been given or asked for. */
  readonly variables: Map<string, GivenValue>;
  readonly providers: ProviderPool;
  readonly intercept?: Interceptor;
  /** Absent unless the parallelism is "auto". */
  readonly paces?: ProviderPaces;
  readonly ancestry: Ancestry;
  /** Gets the values of each plan walk and each apply walk, once it has ended. */
  readonly onWalked?: (evaluator: Evaluator) => void;
  /** Absent unless the command is traced. */
  readonly nodeSpans?: NodeSpans;
  /** Only while a round may be planned more than once. */
  readonly answers?: RememberedAnswers;
}
