import { formatInstance } from "../../config/address-text.js";
import { comesBefore, type Invocation, isForDelete } from "../../plan/invocation.js";
import { type Schemas, schemaOf } from "../../plan/object-value.js";
import type { Plan, ResourceChange } from "../../plan/plan.js";
import { isReplacement } from "../../plan/summary.js";
import { objectKey } from "../../state/object.js";
import { groupBy } from "../../values/group-by.js";
import type { PublicWords } from "../../values/public-words.js";
import { resourceLines } from "./block-difference.js";
import { headerOf, headingLines, joinLines, objectName } from "./change.js";
import { diffContext, indent } from "./diff-context.js";
import type { Style } from "./style.js";

/** Shows a plan's invocations: those of a change under that change, and the others by themselves. */
export class InvocationView {
  /** By the `objectKey` of the caller. */
  readonly #triggered: ReadonlyMap<string, readonly Invocation[]>;
  /** Those that `-invoke` asks for, and those that are owed. */
  readonly standalone: readonly Invocation[];
  readonly #doubts: Plan["priorState"]["doubts"];

  constructor(
    { invocations = [], priorState }: Pick<Plan, "invocations" | "priorState">,
    private readonly schemas: Schemas,
    private readonly style: Style,
    private readonly publicWords?: PublicWords,
  ) {
    const isTriggered = ({ trigger, isOwed }: Invocation): boolean => trigger !== undefined && !isOwed;
    this.#triggered = groupBy(invocations.filter(isTriggered), (it) => objectKey(it.occasion?.caller ?? it));
    this.standalone = invocations.filter((it) => !isTriggered(it));
    this.#doubts = priorState.doubts;
  }

  /** The paragraphs that follow a change, in the order in which they run. */
  of(change: ResourceChange): string[] {
    const { address, deposeAs } = change;
    const own = this.#triggered.get(objectKey(change)) ?? [];
    const deposed = (deposeAs && this.#triggered.get(objectKey({ address, deposed: deposeAs }))) || [];
    const moment = (it: Invocation): string => {
      const half = isForDelete(it) ? "the destroy" : "the create";
      return `${comesBefore(it) ? "before" : "after"} ${isReplacement(change) ? half : "this change"}`;
    };
    return [...groupBy([...own, ...deposed], moment)].map(([when, row]) =>
      joinLines([
        this.style.bold(`    # Actions to be invoked ${when} in order:`),
        ...row.flatMap((it) => this.#lines(it)),
      ]),
    );
  }

  alone(invocation: Invocation): string {
    const { address, occasion, isOwed } = invocation;
    const notes = occasion
      ? [
          `${occasion.event === "invoke" ? "" : `${occasion.event} `}${isOwed ? "is still owed " : ""}for ${objectName(occasion.caller)}`,
        ]
      : [];
    const proviso = this.#doubts.has(objectKey(invocation)) ? " only if its doubt is answered with -retry" : "";
    const heading = headingLines(`${formatInstance(address)} will be invoked${proviso}`, notes, this.style);
    return joinLines([...heading, ...this.#lines(invocation)]);
  }

  #lines(invocation: Invocation): string[] {
    const { address, configuration } = invocation;
    const context = diffContext(this.style, { publicWords: this.publicWords, hidesMarkers: true });
    const body = resourceLines({ after: configuration }, schemaOf(invocation, this.schemas)?.block, context);
    const config = body.length ? ["    config {", ...indent(body, "      "), "    }"] : [];
    return indent([`${headerOf(address)} {`, ...config, "}"], "    ");
  }
}
