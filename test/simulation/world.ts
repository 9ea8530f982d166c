import { Cloud } from "./cloud.js";
import { configurationOf } from "./configuration.js";
import type { Design } from "./design.js";
import { assertBarriers, assertInOrder, assertNothingLost } from "./invariants.js";
import { type Aid, simulatedProvider, type Write } from "./provider.js";
import type { Random } from "./random.js";
import { Stage } from "./stage.js";
import type { Sabotage } from "./storage.js";

/** A cloud whose things refer to each other. It checks the invariants around every command. */
export class World extends Stage<Write> {
  readonly cloud = new Cloud();
  #design: Design;

  constructor(
    random: Random,
    sabotage?: Sabotage,
    private readonly aid: Aid = "nothing",
  ) {
    super(random, sabotage);
  }

  configure(design: Design): void {
    this.#design = design;
    this.writeFiles(configurationOf(design));
  }

  protected provider() {
    return simulatedProvider(this.cloud, this.aid, {
      delay: () => this.delay(),
      // A read that fails ends the plan, and so has to be rare.
      mishap: (call) => this.mishap(call, call === "write" ? 25 : 3),
      onWrite: (write) => this.witness(`${write.action} ${write.thing.id ?? write.thing.name}`, write),
    });
  }

  protected checkCall(write: Write, earlier: readonly Write[]): void {
    assertBarriers(write, this.state, this.cloud);
    assertInOrder(write, earlier, this.#design);
  }

  protected checkAfterCommand(): void {
    assertNothingLost(this.cloud, this.state);
  }
}
