import { sum, ticks } from "d3-array";
import type { JSX } from "preact";
import { formatDuration, formatState, percent } from "../format.js";
import { lookOf } from "../model/looks.js";
import { isAtEnd, time } from "../model/playback.js";
import { select, selectedNode } from "../model/selection.js";
import { criticalNodes } from "../model/session.js";
import { Icon } from "../parts/icon.js";
import { NodeLabel } from "../parts/labels.js";
import { VirtualList } from "../parts/virtual-list.js";
import { type Lane, lanes, period, type WorkSpan } from "./lanes.js";

function shareOf(moment: number): number {
  const { start, end } = period.value;
  return Math.max(0, Math.min(1, (moment - start) / (end - start)));
}

const lengthOf = ({ start, end }: WorkSpan): number => Math.max(0, Math.min(end, period.value.end) - start);

function Bar({ span }: { readonly span: WorkSpan }): JSX.Element {
  const { state, start, end, outcome } = span;
  return (
    <span
      class="bar"
      data-look={outcome === "written" ? "done" : lookOf(outcome ?? state)}
      title={`${formatState(state)}, ${formatDuration(lengthOf(span))}`}
      style={{ left: percent(shareOf(start)), width: percent(shareOf(end) - shareOf(start)) }}
    />
  );
}

function LaneRow({ lane: { node, spans } }: { readonly lane: Lane }): JSX.Element {
  const isCritical = criticalNodes.value.has(node);
  return (
    <span class="lane" data-critical={isCritical}>
      <NodeLabel node={node} />
      <span class="track">
        {spans.map((span, index) => (
          <Bar key={index} span={span} />
        ))}
      </span>
      <span class="length" title={isCritical ? "On the critical path" : undefined}>
        {isCritical && <Icon name="critical" />}
        {formatDuration(sum(spans, lengthOf))}
      </span>
    </span>
  );
}

function Axis(): JSX.Element {
  const { start, end } = period.value;
  return (
    <div class="lane axis" aria-hidden="true">
      <span class="track">
        {ticks(0, end - start, 4)
          .filter(Number.isInteger)
          .map((offset) => (
            <span key={offset} class="tick" style={{ left: percent(shareOf(start + offset)) }}>
              {formatDuration(offset)}
            </span>
          ))}
        {!isAtEnd.value && <span class="future" style={{ left: percent(shareOf(time.value)) }} />}
      </span>
    </div>
  );
}

export function Timeline(): JSX.Element {
  return (
    <div class="timeline">
      <VirtualList
        id="timeline"
        label="Timeline"
        rows={lanes.value}
        rowHeight={24}
        chosen={lanes.value.findIndex(({ node }) => node === selectedNode.value)}
        onChoose={({ node }) => select(node)}
        draw={(lane) => <LaneRow lane={lane} />}
      />
      {lanes.value.length ? <Axis /> : <p class="empty">No calls to show.</p>}
    </div>
  );
}
