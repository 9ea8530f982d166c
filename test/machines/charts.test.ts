import { describe, expect, it } from "vitest";
import { adjacencyMapToArray, getAdjacencyMap, getShortestPaths, toDirectedGraph } from "xstate/graph";
import { CHARTS, hasTag } from "../../machines/charts.js";
import { Actors } from "../../src/engine/walk/actors.js";

const SETBACKS = "FAIL:failed SKIP:skipped";
const CALL_SETBACKS = "FAIL:failed LOST:inDoubt";

/**
 * Where each event leads from each state. Any other event must be refused. "a|b" means b if the chart remembers a
 * finished write or a fault, and otherwise a. Stored journals replay through these, so a row may only gain events.
 */
const EXPECTED = {
  object: {
    pending: `PLAN:planning LOAD:planned RECALL:inDoubt ${SETBACKS}`,
    planning: `PLANNED:planned DEFER:deferred ${SETBACKS}`,
    deferred: "NEXT_ROUND:pending FAIL:failed",
    planned: `APPLY:applying UNCHANGED:applied ADOPT:written PROVISION:preparing DESTROY:destroying COVERED:destroyed
      GONE:destroyed FORGET:forgotten HOLD:inDoubt DEFER:deferred ${SETBACKS}`,
    applying: `APPLIED:applied WRITTEN:written ${CALL_SETBACKS}`,
    written: `PROVISION:provisioning APPLIED:applied HOLD:inDoubt ${SETBACKS}`,
    provisioning: `PROVISIONED:written ${CALL_SETBACKS}`,
    preparing: `PROVISIONED:planned ${CALL_SETBACKS}`,
    destroying: `DESTROYED:destroyed ${CALL_SETBACKS}`,
    inDoubt: "RETRY:planned|written FOUND:inDoubt FAIL:inDoubt ADOPT:applied GONE:destroyed",
    failed: "RETRY:planned|written",
    skipped: "RETRY:planned|written",
    applied: "",
    destroyed: "",
    forgotten: "",
  },
  data: {
    pending: `PLAN:planning LOAD:planned FORGET:forgotten ${SETBACKS}`,
    planning: `READ:reading PLANNED:planned DEFER:deferred ${SETBACKS}`,
    deferred: "NEXT_ROUND:pending FAIL:failed",
    planned: `READ:reading DEFER:deferred ${SETBACKS}`,
    reading: `APPLIED:applied PLANNED:planned DEFER:deferred ${SETBACKS}`,
    failed: "RETRY:planned",
    skipped: "RETRY:planned",
    applied: "",
    forgotten: "",
  },
  ephemeral: {
    pending: `OPEN:opening DEFER:deferred ${SETBACKS}`,
    opening: "OPENED:open DEFER:deferred FAIL:failed",
    open: "RENEW:open FAIL:open CLOSE:closing",
    closing: "CLOSED:closed|failed FAIL:failed",
    closed: "",
    deferred: "",
    failed: "",
    skipped: "",
  },
  provider: {
    pending: `CONFIGURE:configuring ${SETBACKS}`,
    configuring: "CONFIGURED:ready FAIL:failed",
    ready: "STOP:stopped",
    stopped: "",
    failed: "",
    skipped: "",
  },
  value: {
    pending: `PLANNED:planned APPLIED:applied DEFER:deferred ${SETBACKS}`,
    planned: "",
    applied: "",
    deferred: "",
    failed: "FAIL:failed",
    skipped: "FAIL:failed",
  },
  action: {
    pending: `PLANNED:planned LOAD:planned RECALL:inDoubt ${SETBACKS}`,
    planned: `INVOKE:invoking HOLD:inDoubt ${SETBACKS}`,
    invoking: `INVOKED:invoked ${CALL_SETBACKS}`,
    inDoubt: "RETRY:planned CONFIRM:invoked",
    failed: "RETRY:planned",
    skipped: "RETRY:planned",
    invoked: "",
  },
};

const EVENTS = [...new Set(Object.values(CHARTS).flatMap((chart) => chart.events))];
const remembers = ({ context }) => Boolean(context?.written || context?.isFaulty);

/** The count of provisioners has no bound and chooses no transition, so it does not tell states apart. */
const TRAVERSAL = {
  events: EVENTS.map((type) => ({ type })),
  filterEvents: (snapshot, event) => snapshot.status === "active" && snapshot.can(event),
  serializeState: (snapshot) => `${snapshot.value} ${remembers(snapshot)}`,
};

const eventsOf = ({ steps }) => steps.slice(1).map(({ event }) => event.type);

/** An actor of the engine's that has taken these events, with the transitions that it records from then on. */
function actorAfter(chart, events) {
  const actors = new Actors();
  const actor = actors.at("node", chart);
  for (const event of events) actor.send(event);
  actor.rest();
  const recorded: string[] = [];
  actors.log = { record: ({ from, name, to }) => recorded.push(`${from} ${name} ${to}`) };
  return { actor, recorded };
}

describe.each(Object.entries(CHARTS))("the %s chart", (name, chart) => {
  const paths = getShortestPaths(chart, TRAVERSAL);

  it("reaches every state that it has, and has the expected ones", () => {
    const states = Object.keys(EXPECTED[name]).sort();
    expect(Object.keys(chart.states).sort()).toEqual(states);
    expect([...new Set(paths.map(({ state }) => state.value))].sort()).toEqual(states);
  });

  it.each(paths.map((path) => [path.state.value, eventsOf(path).join(" "), path]))(
    "takes the expected events in %s, after [%s], and records no other",
    (from, _, path) => {
      const targets = new Map(EXPECTED[name][from].split(/\s+/).map((entry) => entry.split(":")));
      for (const event of EVENTS) {
        const { actor, recorded } = actorAfter(name, eventsOf(path));
        const [plain, remembering = plain] = targets.get(event)?.split("|") ?? [];
        const to = remembers(path.state) ? remembering : plain;
        if (to) actor.send(event);
        else expect(() => actor.send(event)).toThrow(`cannot take ${event} while it is ${from}`);
        expect(recorded).toEqual(to ? [`${from} ${event} ${to}`] : []);
        expect(actor.state).toBe(to ?? from);
      }
    },
  );

  it("gives each state the tags that its name has in every chart", () => {
    for (const { state } of paths) {
      for (const tag of ["working", "inFlight", "open", "done", "failed"])
        expect(hasTag(state.value, tag), `${state.value} ${tag}`).toBe(state.hasTag(tag));
    }
  });

  it("can fail wherever it is working", () => {
    const working = paths.filter(({ state }) => state.hasTag("working") || state.value === "pending");
    expect(working.filter(({ state }) => !state.can({ type: "FAIL" }))).toEqual([]);
  });
});

describe("an operation on an object", () => {
  const transitions = adjacencyMapToArray(getAdjacencyMap(CHARTS.object, TRAVERSAL));
  const eventsWhere = (fits) => [...new Set(transitions.filter(fits).map(({ event }) => event.type))].sort();

  it("is never written or deleted again once its write has succeeded", () => {
    expect(eventsWhere(({ state }) => state.context.written)).not.toEqual([]);
    expect(eventsWhere(({ state, nextState }) => state.context.written && nextState.matches("planned"))).toEqual([]);
    expect(eventsWhere(({ state, nextState }) => state.context.written && !nextState.context.written)).toEqual([]);
  });

  it("gets in flight only by announcing a write", () => {
    expect(eventsWhere(({ nextState }) => nextState.hasTag("inFlight"))).toEqual(["APPLY", "DESTROY", "PROVISION"]);
  });

  it("leaves a write only with its outcome, or in doubt", () => {
    expect(eventsWhere(({ state, nextState }) => state.hasTag("inFlight") && !nextState.hasTag("open"))).toEqual([
      "APPLIED",
      "DESTROYED",
      "FAIL",
      "PROVISIONED",
      "WRITTEN",
    ]);
  });

  it("leaves a doubt only by an answer", () => {
    expect(eventsWhere(({ state, nextState }) => state.matches("inDoubt") && !nextState.hasTag("open"))).toEqual([
      "ADOPT",
      "GONE",
      "RETRY",
    ]);
  });

  it("counts the provisioners that have run, across a kill", () => {
    const events = "LOAD APPLY WRITTEN PROVISION PROVISIONED PROVISION LOST RETRY".split(" ");
    expect(actorAfter("object", events).actor.progress).toEqual({ written: true, provisioned: 1 });
  });
});

const TITLES = {
  object: "An operation on a managed object",
  data: "A data source",
  ephemeral: "An ephemeral resource",
  provider: "A provider configuration",
  value: "A named value, or the keys of a block",
  action: "An invocation of an action",
};

function sectionOf([name, chart]) {
  const states = toDirectedGraph(chart).children;
  const arrows = new Map<string, string[]>();
  for (const { source, target, transition } of states.flatMap(({ edges }) => edges)) {
    const arrow = `${source.key} --> ${target.key}`;
    const label = transition.guard ? `${transition.eventType} if ${transition.guard}` : transition.eventType;
    arrows.set(arrow, [...(arrows.get(arrow) ?? []), label]);
  }
  const lines = [...arrows].map(([arrow, labels]) => `  ${arrow}: ${labels.join(", ")}`);
  const tagged = [...new Set(states.flatMap(({ stateNode }) => stateNode.tags))].sort().map((tag) => {
    const holders = states.filter(({ stateNode }) => stateNode.tags.includes(tag));
    return `- \`${tag}\`: ${holders.map(({ stateNode }) => stateNode.key).join(", ")}`;
  });
  const diagram = ["```mermaid", "stateDiagram-v2", `  [*] --> ${chart.config.initial}`, ...lines, "```"];
  return [`## ${TITLES[name]}`, "", ...diagram, "", ...tagged, ""].join("\n");
}

it("has its diagrams in the manual", async () => {
  const opening = `# Statecharts

These are the charts in \`machines/\`, each with its states by tag. \`machines/tags.ts\` says what the tags mean, and
[Architecture](architecture.md#actors) how the engine uses the charts. \`npx vitest run test/machines -u\` writes this page.
`;
  const page = [opening, ...Object.entries(CHARTS).map(sectionOf)].join("\n");
  await expect(page).toMatchFileSnapshot("../../docs/statecharts.md");
});
