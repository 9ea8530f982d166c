// Runs the engine in the current folder, and keeps each request that it sends to a plugin. Arguments: plan|apply FILE
import { readlinkSync, writeFileSync } from "node:fs";
import { serialize } from "node:v8";
import { openProject } from "../../src/index.js";
import { PluginConnection } from "../../src/providers/plugin/connection.js";

export type Call = Parameters<PluginConnection["call"]>;

/** What one plugin process was asked, in order. */
export interface Conversation {
  readonly source: string;
  readonly executable: string;
  readonly calls: Call[];
}

const conversations = new Map<PluginConnection, Conversation>();
const { call } = PluginConnection.prototype;
PluginConnection.prototype.call = function (this: PluginConnection, names, request): Promise<Uint8Array> {
  const conversation = conversations.get(this) ?? {
    source: this.source,
    executable: readlinkSync(`/proc/${this.identity?.pid}/exe`),
    calls: [],
  };
  conversations.set(this, conversation);
  conversation.calls.push([names, request && Buffer.from(request)]);
  return call.call(this, names, request);
};

const [command, file = ""] = process.argv.slice(2);
const project = openProject({ directory: process.cwd() });
const { status } = await (command === "plan" ? project.plan() : project.apply());
if (status !== "succeeded") throw new Error(`the ${command} has ${status}`);
writeFileSync(file, serialize([...conversations.values()]));
