// Tests the lookup rules for AWS on the configurations in ./lookups. `-t NAME` runs one of them.
// A comment just above a resource block can make an exception for it:
//   # Not lost: REASON        its creates are left alone
//   # moto forgets WHAT       the next plan may change it, as it would after an undisturbed apply
//   # moto cannot delete WHY  its deletes succeed without a call
import { readdirSync, readFileSync } from "node:fs";
import { test } from "vitest";
import { blockOf, formatInstance } from "../../src/config/address-text.js";
import { parseRuleFile } from "../../src/config/rule-file.js";
import type { Project, ProjectReader, RunResult } from "../../src/engine/api.js";
import { checkLookupRules } from "../../src/engine/checking/lookup-rules.js";
import { evaluate } from "../../src/eval/evaluate.js";
import { withNames } from "../../src/eval/scope.js";
import { AWS_LOOKUPS } from "../../src/graph/rules/aws-lookups/all.js";
import type { ResourceChange } from "../../src/plan/plan.js";
import { storedIdOf } from "../../src/state/object.js";
import { textOf } from "../../src/syntax/source.js";
import { nullValue, unmarkDeep } from "../../src/values/construct.js";
import { encodeJson } from "../../src/values/json.js";
import { stepKey } from "../../src/values/path.js";
import { changedPaths, unknownAsNull, valueAt } from "../../src/values/walk.js";
import { scope } from "../eval/context.js";
import { type Ledger, LostCreates, lost } from "./lost-creates.js";
import { deleteQueue, openOnMoto, overriding } from "./moto-project.js";

const FIXTURES = "test/services/lookups";
/** What the fixtures give to write-only arguments. They join it from parts, since the journal keeps their text. */
const WRITE_ONLY_SECRET = "never-stored";
const OPTIONS = { parallelism: 50, lookAgainMilliseconds: 0, lookTimeoutMilliseconds: 120_000 };
const RULE_FILES = AWS_LOOKUPS.map((text) => parseRuleFile({ name: "a built-in lookup rule", text }));
const RULES = RULE_FILES.flatMap(({ lookupRules }) => lookupRules);

function ruleFor({ type, planned }: Ledger) {
  const names = withNames(scope, new Map([["planned", planned]]));
  return RULES.find((rule) => rule.type === type && (!rule.when || evaluate(rule.when, names).value === true));
}

/** The blocks that have a comment above them which begins so. */
function blocksMarked(fixture: string, mark: string): Set<string> {
  const text = readFileSync(`${FIXTURES}/${fixture}/main.tf`, "utf8");
  const marked = text.matchAll(new RegExp(`^# ${mark}.*\\n(?:#.*\\n)*resource "(.+?)" "(.+?)"`, "gm"));
  return new Set([...marked].map(([, type, name]) => `${type}.${name}`));
}

/** What has gone wrong, other than what the test has done itself, with all that cairn knows of each doubt. */
function troubleIn({ diagnostics, state }: RunResult): string {
  const problems = diagnostics.filter(({ summary }) => !summary.startsWith("The test has lost"));
  const doubts = [...(state?.doubts ?? [])].map(([key, { firstLook, secondLook }]) => ({ key, firstLook, secondLook }));
  return [
    ...problems.map(({ address, summary, detail }) => `${address ?? ""} ${summary}: ${detail ?? ""}`),
    ...doubts.map((it) => JSON.stringify(it)),
  ].join("\n");
}

/** Applies, and resumes for as long as that gets further. */
async function applyWithResumes(project: Project, { ledgers }: LostCreates): Promise<RunResult> {
  const losses = () => [...ledgers.values()].reduce((sum, { attempts }) => sum + Math.min(attempts, 2), 0);
  let result = await project.apply(OPTIONS);
  for (let before = -1; result.status !== "succeeded" && before !== losses(); ) {
    before = losses();
    result = await project.resume(OPTIONS);
  }
  return result;
}

/** The creates that have left more than one object, or whose object is not in the state. Look-alikes may have swapped. */
async function miscounted(project: ProjectReader, { ledgers }: LostCreates): Promise<string[]> {
  const { objects } = await project.state();
  return [...ledgers].flatMap(([address, ledger]) => {
    const rule = ruleFor(ledger);
    if (rule?.isRepeatable) return [];
    const kin = [...ledgers.values()].filter(({ type }) => type === ledger.type);
    const [id, made] = [storedIdOf(objects.get(address)), kin.flatMap((it) => it.made)];
    if (ledger.made.length - ledger.deleted !== 1)
      return `${address} made ${ledger.made} and deleted ${ledger.deleted}`;
    // An id with a time stamp in it, or one that a `read` has made up, is not that of the create.
    const isComparable = rule?.source?.way !== "read" && made.every((it) => it && !/\d{18}/.test(it));
    return isComparable && !made.includes(id) ? `${address} has ${id}, and the creates made ${made}` : [];
  });
}

/**
 * A resume repeats a put without a look, so its rule's way to look serves only the destroy that follows a kill. This
 * makes the puts anew and loses them, except those that would wait for another.
 */
async function losePutsAgain(project: Project & ProjectReader, { ledgers }: LostCreates): Promise<[string, Ledger][]> {
  const { objects } = await project.state();
  const all = [...ledgers].filter(([, ledger]) => ruleFor(ledger)?.isRepeatable && ruleFor(ledger).source);
  const blocks = new Set(all.map(([address]) => blockOf(objects.get(address).address)));
  const puts = all.filter(([address]) => !objects.get(address).dependencies.some((block) => blocks.has(block)));
  if (puts.length === 0) return [];
  await project.editState("state rm", (state) => {
    for (const [key] of puts) state.apply({ kind: "remove", key });
    return "Forgot the puts";
  });
  for (const [, ledger] of puts) Object.assign(ledger, { attempts: 1, sightings: 0 });
  await project.apply({ ...OPTIONS, refresh: false, targets: puts.map(([address]) => address) });
  return puts;
}

function describeChange({ action, address, before, after }: ResourceChange): string {
  const shown = (value, path) => encodeJson(unknownAsNull(unmarkDeep(valueAt(value, path) ?? nullValue())));
  const paths = changedPaths(before, after).filter((path) => valueAt(after, path)?.kind !== "unknown");
  const differences = paths.map(
    (path) => `${path.map(stepKey).join(".")} ${shown(before, path)} to ${shown(after, path)}`,
  );
  return `${action} ${formatInstance(address)}: ${differences.join(", ")}`;
}

const filesWith = (directory: string, text: string): string[] =>
  readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => `${parentPath}/${name}`)
    .filter((file) => readFileSync(file).includes(text));

const exercised = new Set();

test.concurrent.for(readdirSync(FIXTURES))(
  "%s: every lost create is settled with nobody's help",
  { timeout: 1_200_000 },
  async (fixture, { expect, onTestFinished }) => {
    const losing = new LostCreates(blocksMarked(fixture, "Not lost"), blocksMarked(fixture, "moto cannot delete"));
    const { project, endpoint, directory } = await openOnMoto(
      `${FIXTURES}/${fixture}`,
      onTestFinished,
      losing.intercept,
    );
    const applied = await applyWithResumes(project, losing);
    expect(applied.status, troubleIn(applied)).toBe("succeeded");
    for (const ledger of losing.ledgers.values()) exercised.add(ruleFor(ledger));
    expect.soft(await miscounted(project, losing)).toEqual([]);
    expect.soft(filesWith(directory, WRITE_ONLY_SECRET)).toEqual([]);

    const planned = await project.plan(OPTIONS);
    expect(planned.status, troubleIn(planned)).toBe("succeeded");
    const forgotten = blocksMarked(fixture, "moto forgets");
    const unfinished = planned.plan.changes
      .filter(({ action, address }) => action !== "no-op" && address.mode === "managed")
      .filter(({ address }) => !forgotten.has(`${address.type}.${address.name}`))
      .map(describeChange);
    expect.soft(unfinished).toEqual([]);

    const puts = await losePutsAgain(project, losing);
    for (const { address, attributes } of applied.state.objects.values())
      if (address.type === "aws_sqs_queue") await deleteQueue(endpoint, JSON.parse(attributes));
    // A put with no parent in the state may have been there before, so a destroy asks about it.
    const answerDoubt = async ({ repeatable, foundId }) => (repeatable && foundId ? { adopt: foundId } : "wait");
    const destroyed = await project.apply({ ...OPTIONS, mode: "destroy", answerDoubt });
    expect(destroyed.status, troubleIn(destroyed)).toBe("succeeded");
    const unseen = puts.filter(([, { sightings }]) => sightings === 0).map(([address]) => address);
    expect(unseen, "the destroy's looks have missed these puts").toEqual([]);
  },
);

test.concurrent("a security group that is cut off after its first call does not keep AWS's rule for all egress", async ({
  expect,
  onTestFinished,
}) => {
  const halfMade = new Map<string, string>();
  const cutOff = async (name: string) => {
    const response = await fetch(endpoint, {
      method: "POST",
      headers: { authorization: "AWS4-HMAC-SHA256 Credential=test/20260101/eu-west-1/ec2/aws4_request" },
      body: new URLSearchParams({
        Action: "CreateSecurityGroup",
        GroupName: name,
        GroupDescription: "Managed by Terraform",
      }),
    });
    halfMade.set(name, /sg-\w+/.exec(await response.text())[0]);
    throw lost();
  };
  const intercept = ({ serves: { name } }, provider) =>
    overriding(provider, { apply: (request) => (halfMade.has(name) ? provider.apply(request) : cutOff(name)) });
  const { project, endpoint } = await openOnMoto("test/services/cut-off-groups", onTestFinished, intercept);
  await project.apply(OPTIONS);
  const resumed = await project.resume(OPTIONS);
  expect(resumed.status, troubleIn(resumed)).toBe("succeeded");

  const { objects } = (await project.plan(OPTIONS)).plan.priorState;
  const groups = [...objects.values()].map(({ attributes }) => JSON.parse(attributes));
  const facts = groups.map(({ name, id, egress }) => [name, { isReplaced: id !== halfMade.get(name), egress }]);
  expect(Object.fromEntries(facts)).toEqual({
    unmanaged: { isReplaced: true, egress: [] },
    managed: { isReplaced: false, egress: [] },
  });
});

test("every rule has been used by a fixture, unless it only offers", ({ expect }) => {
  const unused = RULES.filter((rule) => !rule.isOfferOnly && !exercised.has(rule));
  expect(unused.map(({ type, when }) => `${type} ${when ? textOf(when.range) : ""}`)).toEqual([]);
});

test("every rule fits the provider's schema", async ({ expect, onTestFinished }) => {
  const { project } = await openOnMoto(`${FIXTURES}/security-groups`, onTestFinished);
  const problems = [...RULE_FILES.flatMap((it) => it.diagnostics), ...checkLookupRules(RULES, await project.schemas())];
  expect(problems.map(({ summary, detail, range }) => `${summary}: ${detail} (${textOf(range)})`)).toEqual([]);
});
