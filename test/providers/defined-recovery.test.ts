import { describe, expect, test } from "vitest";
import { defineProvider, fromNative, openProject } from "../../src/index.js";
import { Folder } from "../support/cli.js";

const attributes = {
  id: { type: "string", computed: true },
  name: { type: "string", required: true, forcesReplacement: true },
  password: { type: "string", sensitive: true },
} as const;

const TIME_OUT = new DOMException("It took too long", "TimeoutError");
const AT_ONCE = { lookAgainMilliseconds: 0 };

function projectOf(resource, blocks: string, more = {}) {
  const requirement = 'terraform {\n required_providers {\n q = { source = "example/q" }\n }\n}\n';
  const folder = new Folder({ "main.tf": requirement + blocks });
  const provider = defineProvider({ resources: { q_topic: { attributes, ...resource } }, ...more });
  return openProject({ directory: folder.dir, environment: folder.env, providers: { "example/q": provider } });
}

const topic = (name: string, more = "") => `resource "q_topic" "${name}" {\n name = "${name}"\n${more}\n}\n`;
const idsIn = async (project) =>
  [...(await project.state()).objects.values()].map((it) => JSON.parse(it.attributes).id);

describe.each(["create", "batch"])("the idempotency key that %s gets", (kind) => {
  /** The first `timeOuts` creates take effect, and their replies are lost. */
  function service(blocks: string, timeOuts = 0) {
    const keys: string[] = [];
    const reply = (key) => (keys.push(key) <= timeOuts ? TIME_OUT : { id: key });
    const create = async (_wanted, { idempotencyKey }) => {
      const result = reply(idempotencyKey);
      return result === TIME_OUT ? Promise.reject(result) : result;
    };
    const apply = (operations) => operations.map((it) => (it.action === "create" ? reply(it.idempotencyKey) : {}));
    const handlers = kind === "batch" ? { batch: { size: 5, waitMilliseconds: 0, apply } } : { create, delete() {} };
    return { keys, project: projectOf({ ...handlers, idempotent: true }, blocks) };
  }

  test("stays the same through resumes and new applies", async () => {
    const { keys, project } = service(topic("a"), 4);
    const statuses = [];
    for (const command of ["apply", "resume", "resume", "apply", "resume"])
      statuses.push((await project[command](AT_ONCE)).status);
    expect(statuses).toEqual(["failed", "failed", "failed", "failed", "succeeded"]);
    expect(keys).toEqual(Array(5).fill(keys[0]));
    expect(await idsIn(project)).toEqual([keys[0]]);
  });

  test("differs between twins, between projects, and after a replacement or a destroy", async () => {
    const [{ keys, project }, other] = [service(topic("a", "count = 2")), service(topic("a", "count = 2"))];
    for (const options of [{}, { replace: ["q_topic.a[0]"] }, { mode: "destroy" }, {}]) await project.apply(options);
    await other.project.apply();
    expect([keys.length, new Set([...keys, ...other.keys]).size]).toEqual([5, 7]);
  });
});

describe("a create that times out", () => {
  function service(more, provider = {}, existing: string[] = []) {
    const [names, sought] = [new Set(existing), []];
    const resource = {
      create: ({ name }) => Promise.reject(names.add(name) && TIME_OUT),
      read: ({ id }) => (names.has(id) ? { name: id } : null),
      delete: ({ name }) => names.delete(name),
      import: (id) => ({ id }),
      find: (wanted) => (sought.push(wanted) && names.has(wanted.name) ? [wanted.name] : []),
      ...more,
    };
    return { sought, project: projectOf(resource, topic("a", 'password = "hunter2"'), provider) };
  }

  test("is settled by a unique find, which gets no secret", async () => {
    const { project, sought } = service({ unique: true });
    await project.apply(AT_ONCE);
    expect(await idsIn(project)).toEqual(["a"]);
    expect(sought).toEqual(Array(2).fill({ id: null, name: "a", password: null }));
  });

  test("is settled by the provider's rule", async () => {
    const { project } = service({ find: undefined }, { lookupRules: 'lookup "q_topic" { import_id = planned.name }' });
    await project.apply(AT_ONCE);
    expect(await idsIn(project)).toEqual(["a"]);
  });

  test.each([
    ["nothing ties what is found to it", "untied", {}, []],
    ["its name was taken before", "earlier", { unique: true }, ["a"]],
    ["find throws", "look_failed", { find: () => Promise.reject(new Error("down")) }, []],
    ["find gives no array", "look_failed", { find: () => undefined }, []],
    ["find gives something other than ids", "look_failed", { find: () => [{ id: "a" }] }, []],
  ])("waits for a person where %s", async (_name, verdict, more, existing) => {
    const { project } = service(more, {}, existing);
    await project.apply(AT_ONCE);
    expect((await project.resume(AT_ONCE)).status).toBe("in_doubt");
    expect((await project.state()).doubts.get("q_topic.a").secondLook.verdict).toBe(verdict);
  });
});

test("find is not called without a required argument, and its ids are cut at the limit", async () => {
  const resource = {
    attributes,
    create: () => ({}),
    delete() {},
    import: () => ({}),
    find: () => ["a", "a", "b", "c"],
  };
  const provider = await defineProvider({ resources: { q_topic: resource } }).start();
  await provider.configure(fromNative({}), false);
  const list = (name) => provider.list({ type: "q_topic", configuration: fromNative({ name }), limit: 2 });
  expect(await list("a")).toEqual({ objects: [{ key: { id: "a" } }, { key: { id: "b" } }] });
  expect(await list(null)).toMatchObject({ objects: [], diagnostics: [{ summary: "Missing required argument" }] });
});

test.each([
  [{ find: () => [] }, {}, 'q_topic has "find", so it needs "import"'],
  [{ unique: true }, {}, 'q_topic is "unique", so it needs "find"'],
  [{ idempotent: "false" }, {}, '"idempotent" of q_topic must be true or false'],
  [{}, { lookupRules: ["lookup"] }, '"lookupRules" must be the text'],
])("a definition that is inconsistent is refused: %j %j", (resource, provider, message) => {
  const define = () =>
    defineProvider({
      resources: { q_topic: { attributes, create: () => ({}), delete() {}, ...resource } },
      ...provider,
    });
  expect(define).toThrow(TypeError);
  expect(define).toThrow(message);
});
