import type { NewEffect } from "../../journal/event.js";
import { damaged } from "../../journal/fault.js";
import { type Doubt, objectKey, type StoredObject } from "./object.js";
import type { ListReader, ListWriter } from "./shared-lists.js";
import { packOutput, unpackOutput } from "./snapshot.js";
import type { TrackedEffect } from "./tracked-state.js";

export function encodeEffect(effect: TrackedEffect, lists: ListWriter): NewEffect {
  const { kind } = effect;
  switch (effect.kind) {
    case "put":
      return { kind, key: objectKey(effect.object), text: JSON.stringify(lists.stored(effect.object)) };
    case "doubt":
      return { kind, key: objectKey(effect.doubt), text: JSON.stringify(lists.stored(effect.doubt)) };
    case "owe":
      return { kind, key: objectKey(effect.invocation), text: JSON.stringify(effect.invocation) };
    case "remove":
    case "settle":
    case "discharge":
      return { kind, key: effect.key };
    case "output":
      return { kind, key: effect.name, text: effect.output && JSON.stringify(packOutput(effect.output)) };
    case "checks":
      return { kind, text: JSON.stringify(effect.checks) };
    case "undertaking":
      return { kind, text: JSON.stringify(effect.undertaking) };
    case "supersede":
      return { kind };
    case "identify":
      return { kind, key: `${effect.serial} ${effect.lineage}` };
    default:
      return { kind, key: effect.hash };
  }
}

export function decodeEffect({ kind, key = "", text = "" }: NewEffect, lists: ListReader): TrackedEffect {
  switch (kind) {
    case "put":
      return { kind, object: lists.restored<StoredObject>(JSON.parse(text)) };
    case "doubt":
      return { kind, doubt: lists.restored<Doubt>(JSON.parse(text)) };
    case "owe":
      return { kind, invocation: JSON.parse(text) };
    case "remove":
    case "settle":
    case "discharge":
      return { kind, key };
    case "output":
      return { kind, name: key, output: text ? unpackOutput(JSON.parse(text)) : undefined };
    case "checks":
      return { kind, checks: JSON.parse(text) };
    case "undertaking":
      return { kind, undertaking: JSON.parse(text) };
    case "supersede":
      return { kind };
    case "identify":
      return { kind, serial: Number.parseInt(key, 10), lineage: key.slice(key.indexOf(" ") + 1) };
    case "announce":
    case "confirm":
    case "adopt":
    case "overrule":
      return { kind, hash: key };
    default:
      return damaged(`an event has the unknown effect ${JSON.stringify(kind)}`);
  }
}
