import { parseExpression } from "../syntax/parse.js";
import type { Expression } from "../syntax/tree.js";
import type { Stop } from "./stops.js";
import { type BreakpointSite, covers } from "./targets.js";

export interface Breakpoint {
  readonly id: number;
  readonly site: BreakpointSite | "failure";
  readonly condition?: Expression;
}

export class Breakpoints {
  readonly #byId = new Map<number, Breakpoint>();
  #lastId = 0;

  add(site: Breakpoint["site"], condition?: string): Breakpoint {
    const parsed = condition === undefined ? undefined : parseExpression({ name: "<condition>", text: condition });
    const breakpoint = { id: ++this.#lastId, site, condition: parsed };
    this.#byId.set(breakpoint.id, breakpoint);
    return breakpoint;
  }

  /** Answers whether there was one. */
  delete(id: number): boolean {
    return this.#byId.delete(id);
  }

  all(): Breakpoint[] {
    return [...this.#byId.values()];
  }

  /** Those that are set at a stop, whatever their conditions say. */
  at({ kind, address }: Stop): Breakpoint[] {
    return this.all().filter(({ site }) => {
      if (site === "failure" || kind === "failure") return site === kind;
      return address !== undefined && site.targets.some((target) => covers(target, address));
    });
  }
}
