// A protocol 6 plugin that imports and lists the objects in the JSON file $SHELF, with every shape of schema.
// Terraform can run it too. With $SHELF_GENERATES it answers GenerateResourceConfig.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import http2 from "node:http2";
import os from "node:os";
import path from "node:path";
import { fromProto, pack, toProto, unpack } from "../kit/sim/wire.mjs";

const FLAGS = { required: 4, optional: 5, computed: 6, sensitive: 7, deprecated: 9, writeOnly: 11 };
const NESTING = { single: 1, list: 2, set: 3, map: 4, group: 5 };

const flagsOf = (words) => Object.fromEntries(words.split(" ").map((word) => [FLAGS[word], true]));
const attribute = (name, type, flags = "optional") => ({ 1: name, 2: JSON.stringify(type), ...flagsOf(flags) });
const nested = (name, nesting, members, flags = "optional") => ({
  1: name,
  10: { 1: members, 3: NESTING[nesting] },
  ...flagsOf(flags),
});
const block = (name, nesting, members, blocks = [], more = {}) => ({
  1: name,
  2: { 2: members, 3: blocks, ...more },
  3: NESTING[nesting],
});

const PART = [
  attribute("label", "string"),
  attribute("key", "string", "optional sensitive"),
  attribute("serial", "string", "computed"),
];
const ITEM = {
  2: [
    attribute("id", "string", "optional computed"),
    attribute("name", "string", "required"),
    attribute("text", "string"),
    attribute("chosen", "string", "optional computed"),
    attribute("old", "string", "optional deprecated"),
    attribute("arn", "string", "computed"),
    attribute("size", "number"),
    attribute("on", "bool"),
    attribute("names", ["list", "string"]),
    attribute("tags", ["map", "string"]),
    attribute("rows", ["set", ["object", { a: "string", b: ["list", "number"] }]]),
    attribute("secret", "string", "optional sensitive"),
    attribute("token", "string", "computed sensitive"),
    attribute("password", "string", "optional writeOnly"),
    nested("one", "single", PART),
    nested("several", "list", PART),
    nested("keyed", "map", PART),
    nested("hidden", "single", PART, "optional sensitive"),
  ],
  3: [
    block("part", "list", PART, [block("inner", "set", PART)]),
    block("named", "map", PART),
    block("only", "single", PART),
    block("former", "list", PART, [], { 6: true }),
    block("timeouts", "single", [attribute("create", "string")]),
  ],
};
const FILTER = { 2: [attribute("prefix", "string"), attribute("pass", "string", "optional sensitive")] };

const SCHEMA = {
  1: { 2: { 2: [attribute("room", "string")] } },
  2: ["shelf_item", "shelf_box"].map((type) => ({ 1: type, 2: { 2: ITEM } })),
  6: { 2: true, 4: Boolean(process.env.SHELF_GENERATES) },
  9: [
    { 1: "shelf_item", 2: { 2: FILTER } },
    { 1: "shelf_box", 2: { 2: { 2: [attribute("prefix", "string", "required")] } } },
  ],
};
const IDENTITY = {
  2: [
    { 1: "name", 2: '"string"', 3: true },
    { 1: "room", 2: '"string"', 4: true },
  ],
};

/** An object with every member that its schema has. */
function whole({ 2: attributes = [], 3: blocks = [] }, given) {
  const within = (schema, nesting, value) => {
    if (nesting === NESTING.single) return whole(schema, value);
    if (nesting !== NESTING.map) return value.map((item) => whole(schema, item));
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, whole(schema, item)]));
  };
  const empty = { [NESTING.single]: null, [NESTING.map]: {} };
  return (
    given &&
    Object.fromEntries([
      ...attributes.map(({ 1: name, 10: type }) => {
        const value = given[name] ?? null;
        return [name, type && value ? within({ 2: type[1] }, type[3], value) : value];
      }),
      ...blocks.map(({ 1: name, 2: schema, 3: nesting }) => [
        name,
        within(schema, nesting, given[name] ?? (nesting in empty ? empty[nesting] : [])),
      ]),
    ])
  );
}

let room = null;
const objects = () => JSON.parse(fs.readFileSync(process.env.SHELF, "utf8")).filter((it) => (it.room ?? null) === room);
const objectOf = (given) => (given ? whole(ITEM, { id: given.name, ...given }) : null);
const text = (field) => String(field?.[0] ?? "");
const valueIn = (field) => unpack(fromProto(field[0])[1][0]);
const valueOut = (value) => ({ 1: pack(value) });
const identityOf = (object) => (object ? { 1: valueOut({ name: object.name, room }) } : undefined);
const error = (summary) => ({ 1: 1, 2: summary });

const METHODS = {
  GetProviderSchema: () => SCHEMA,
  GetResourceIdentitySchemas: () => ({ 1: SCHEMA[2].map(({ 1: type }) => ({ 1: type, 2: IDENTITY })) }),
  ValidateProviderConfig: () => ({}),
  StopProvider: () => ({}),
  ConfigureProvider(message) {
    ({ room } = valueIn(message[2]));
    return {};
  },
  ValidateResourceConfig: (message) =>
    valueIn(message[2]).text === "invalid" ? { 1: { ...error("text is invalid"), 4: { 1: { 1: "text" } } } } : {},
  ValidateListResourceConfig: (message) =>
    valueIn(message[2]).config?.prefix === "!" || valueIn(message[2]).prefix === "!"
      ? { 1: { ...error("prefix is invalid"), 4: { 1: { 1: "prefix" } } } }
      : {},
  UpgradeResourceState: (message) => ({ 1: valueOut(JSON.parse(text(fromProto(message[3][0])[1]))) }),
  UpgradeResourceIdentity: (message) => ({ 1: { 1: valueOut(JSON.parse(text(fromProto(message[3][0])[1]))) } }),
  ImportResourceState(message) {
    const key = message[4] ? valueIn(fromProto(message[4][0])[1]).name : text(message[2]);
    const object = objectOf({ name: objects().find(({ id }) => id === key)?.name ?? key });
    return { 1: { 1: text(message[1]), 2: valueOut(object), 4: identityOf(object) } };
  },
  ReadResource(message) {
    const object = objectOf(objects().find(({ name }) => name === valueIn(message[2]).name));
    return { 1: valueOut(object), 5: identityOf(object) };
  },
  PlanResourceChange: (message) => ({ 1: valueOut(valueIn(message[3])), 7: identityOf(valueIn(message[2])) }),
  GenerateResourceConfig(message) {
    const { name, secret, text: given } = valueIn(message[2]);
    if (given === "refused") return { 2: error("cannot generate") };
    return { 1: valueOut(whole(ITEM, { name, secret, text: "generated", chosen: "chosen", old: "kept" })) };
  },
  ListResource(message) {
    const { prefix, pass } = valueIn(message[2]);
    if (prefix === "refused") return { 4: error(`cannot list with ${pass}`) };
    return objects()
      .filter(({ name }) => name.startsWith(prefix ?? ""))
      .map(objectOf)
      .map((object) => ({
        1: identityOf(object),
        2: `the ${object.name}`,
        3: message[3]?.[0] ? valueOut(object) : undefined,
      }));
  },
};

function framed(message) {
  const body = toProto(message);
  const frame = Buffer.alloc(5);
  frame.writeUInt32BE(body.length, 1);
  return Buffer.concat([frame, body]);
}

const server = http2.createServer().on("stream", (stream, headers) => {
  const method = headers[":path"].split("/").pop();
  const head = { ":status": 200, "content-type": "application/grpc" };
  stream.on("error", () => {});
  if (method === "Shutdown") process.exit(0);
  if (!(method in METHODS)) return stream.respond({ ...head, "grpc-status": "12" }, { endStream: true });
  const chunks = [];
  stream.on("data", (chunk) => chunks.push(chunk));
  stream.on("end", () => {
    fs.appendFileSync(`${process.env.SHELF}.calls`, `${method}\n`);
    const replies = [METHODS[method](fromProto(Buffer.concat(chunks).subarray(5)))].flat();
    stream.respond(head, { waitForTrailers: true });
    stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": "0" }));
    stream.end(Buffer.concat(replies.map(framed)));
  });
});

const socket = path.join(process.env.PLUGIN_UNIX_SOCKET_DIR ?? os.tmpdir(), `shelf-${randomUUID().slice(0, 8)}`);
process.on("exit", () => fs.rmSync(socket, { force: true }));
process.on("SIGINT", () => {}).on("SIGTERM", () => process.exit(0));
server.listen(socket, () => console.log(`1|6|unix|${socket}|grpc|`));
