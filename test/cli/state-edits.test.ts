import { describe, expect, it } from "vitest";
import { BUILT_IN_PROVIDER } from "../../src/config/address.js";
import { parseInstance, parseTarget } from "../../src/config/address-text.js";
import { removeObjects, replaceProvider, replaceState, setTainted } from "../../src/state/edit.js";
import { moveObjects } from "../../src/state/edit-move.js";
import { State } from "../../src/state/state.js";

const common = { provider: { module: [], source: BUILT_IN_PROVIDER }, dependencies: [], createBeforeDestroy: false };
const object = (address, more = {}) => ({
  ...common,
  address: parseInstance(address),
  tainted: false,
  schemaVersion: 0,
  attributes: "{}",
  sensitivePaths: [],
  ...more,
});
const doubt = (address, more = {}) => ({
  ...common,
  address: parseInstance(address),
  action: "create",
  run: "r",
  time: 0,
  ...more,
});

function stateOf(addresses, identity = {}) {
  const state = Object.assign(new State(), identity);
  for (const address of addresses.split(" ").filter(Boolean)) state.apply({ kind: "put", object: object(address) });
  return state;
}

const keys = (state) => [...state.objects.keys()].sort().join(" ");
const move = (state, from, to, other) => moveObjects(state, parseTarget(from), parseTarget(to), other);

describe("moving", () => {
  it.each([
    ["a resource", "t.a", "t.a", "t.b", "t.b"],
    ["a resource to an instance", "t.a t.c[0]", "t.a", "t.c[1]", "t.c[0] t.c[1]"],
    ["an instance to a resource", "t.c[0] t.c[1]", "t.c[0]", "t.a", "t.a t.c[1]"],
    ["all instances", "t.c[0] t.c[1]", "t.c", "module.m.t.d", "module.m.t.d[0] module.m.t.d[1]"],
    ["a data source", "data.t.a t.a", "data.t.a", "data.t.b", "data.t.b t.a"],
    [
      "a module with its children",
      "module.m.t.a module.m.module.k.t.a",
      "module.m",
      "module.n[0]",
      "module.n[0].module.k.t.a module.n[0].t.a",
    ],
    ["a module into itself", "module.m.t.a", "module.m", "module.m.module.k", "module.m.module.k.t.a"],
    [
      "one module instance",
      "module.m[0].t.a module.m[1].t.a",
      "module.m[0]",
      "module.n",
      "module.m[1].t.a module.n.t.a",
    ],
  ])("moves %s", (_name, before, from, to, after) => {
    const state = stateOf(before);
    move(state, from, to);
    expect(keys(state)).toBe(after);
  });

  it.each([
    ["onto an instance", "t.a", "t.c[0]", /already/],
    ["onto itself", "t.a", "t.a", /already/],
    ["onto a resource", "t.c", "t.a", /already/],
    ["onto a module", "module.m", "module.n", /already/],
    ["to another type", "t.a", "u.a", /type/],
    ["to a data source", "t.a", "data.t.a", /kind/],
    ["all instances to one", "t.c", "t.d[0]", /keyed/],
    ["a resource to a module", "t.a", "module.k", /resource/],
    ["a module to a resource", "module.m", "t.z", /module/],
    ["what is not there", "t.nothing", "t.z", /not in the state/],
  ])("refuses to move %s", (_name, from, to, message) => {
    const state = stateOf("t.a t.c[0] module.m.t.a module.n.t.b");
    expect(() => move(state, from, to)).toThrow(message);
    expect(keys(state)).toBe("module.m.t.a module.n.t.b t.a t.c[0]");
  });

  it("takes deposed objects and doubts along, and leaves no stale order behind", () => {
    const state = stateOf("t.a");
    state.apply({ kind: "put", object: object("t.a", { deposed: "0000abcd" }) });
    state.apply({ kind: "put", object: object("t.user", { dependencies: ["t.a"] }) });
    state.apply({ kind: "doubt", doubt: doubt("t.a") });
    state.apply({ kind: "doubt", doubt: doubt("t.new", { dependencies: ["t.a"] }) });
    move(state, "t.a", "t.b");
    expect(keys(state)).toBe("t.b t.b (deposed 0000abcd) t.user");
    expect([...state.doubts.keys()].sort()).toEqual(["t.b", "t.new"]);
    expect(state.objects.get("t.user").dependencies).toEqual(["t.b"]);
    expect(state.doubts.get("t.new").dependencies).toContain("t.b");
    expect(() => move(state, "t.user", "t.new")).toThrow(/already/);
  });
});

describe("other edits", () => {
  it("removes all that the addresses cover, but no doubt", () => {
    const state = stateOf("t.a t.c[0] t.c[1] module.m[0].t.a module.m[1].t.a");
    state.apply({ kind: "doubt", doubt: doubt("t.c[2]") });
    expect(
      removeObjects(
        state,
        ["t.c", "t.c[0]", "module.m"].map((text) => parseTarget(text)),
      ),
    ).toHaveLength(4);
    expect([keys(state), state.doubts.size]).toEqual(["t.a", 1]);
  });

  it("taints only a managed instance, and untaints only a tainted one", () => {
    const state = stateOf("t.a data.t.a");
    expect(() => setTainted(state, parseInstance("t.a"), false)).toThrow(/not tainted/);
    expect(() => setTainted(state, parseInstance("data.t.a"), true)).toThrow(/managed/);
    expect(setTainted(state, parseInstance("t.b"), true)).toBe(false);
    expect(setTainted(state, parseInstance("t.a"), true)).toBe(true);
    expect(state.objects.get("t.a").tainted).toBe(true);
  });

  it("hands objects and doubts to another provider", () => {
    const state = stateOf("t.c[0] t.c[1]");
    state.apply({ kind: "doubt", doubt: doubt("t.d") });
    expect(replaceProvider(state, BUILT_IN_PROVIDER, "example.com/a/b")).toEqual(["t.c", "t.d"]);
    expect(state.doubts.get("t.d").provider.source).toBe("example.com/a/b");
  });

  it.each([
    ["another lineage", { lineage: "other", serial: 9 }, /unrelated/],
    ["a lower serial", { lineage: "ours", serial: 4 }, /older/],
    ["other content under the same serial", { lineage: "ours", serial: 5 }, /differs/],
  ])("pushes %s only by force", (_name, identity, message) => {
    const state = stateOf("t.a", { lineage: "ours", serial: 5 });
    expect(() => replaceState(state, stateOf("t.b", identity), false)).toThrow(message);
    replaceState(state, stateOf("t.b", identity), true);
    expect(keys(state)).toBe("t.b");
    expect(state.serial).toBeGreaterThanOrEqual(5);
  });
});
