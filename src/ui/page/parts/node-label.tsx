import type { JSX } from "preact";
import { formatState } from "../format.js";
import { lookOf } from "../model/looks.js";
import { moment } from "../model/moment.js";
import { shape } from "../model/session.js";
import { StateIcon } from "./icon.js";

export function NodeLabel({ node }: { readonly node: number }): JSX.Element {
  const state = moment.value.states[node] ?? "";
  const name = shape.value.nodes[node]?.name;
  return (
    <span class="node-label" title={`${name}: ${formatState(state)}`}>
      <StateIcon look={lookOf(state)} />
      <span class="address">
        <bdi>{name}</bdi>
      </span>
    </span>
  );
}
