import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { select, selectedNode } from "../model/selection.js";
import { recording } from "../model/session.js";
import { useSize } from "../parts/use-size.js";
import { Camera } from "./camera.js";
import { Card, CURSOR_ID } from "./card.js";
import { scene, toggle, unfoldTo } from "./folding.js";
import type { Placed } from "./geometry.js";
import { handleOf, nextInDirection, overlap } from "./geometry.js";
import { Routes } from "./routes.js";
import { Toolbar, ZOOM_STEP } from "./toolbar.js";

const DIRECTIONS = new Map([
  ["ArrowLeft", { x: -1, y: 0 }],
  ["ArrowRight", { x: 1, y: 0 }],
  ["ArrowUp", { x: 0, y: -1 }],
  ["ArrowDown", { x: 0, y: 1 }],
]);

export function GraphView(): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  const size = useSize(element);
  const camera = useMemo(() => new Camera(), []);
  // A new object each time, so that asking for the same card again brings it back into view.
  const [wanted, setWanted] = useState<{ readonly id?: string }>({});
  const { placed } = scene.value;
  const pointedAt = placed.find(({ item }) => item.id === wanted.id);
  const cursor = pointedAt ?? placed[0];

  useLayoutEffect(() => void (element.current && camera.attach(element.current)), []);
  useLayoutEffect(() => {
    if (selectedNode.value !== undefined) setWanted({ id: unfoldTo(selectedNode.value)?.id });
  }, [selectedNode.value]);
  useLayoutEffect(() => {
    if (!camera.isSteered && placed.length) camera.fit(scene.value);
  }, [scene.value, size]);
  useLayoutEffect(() => void (pointedAt && camera.reveal(pointedAt, handleOf(pointedAt))), [wanted, size]);

  const activate = ({ item }: Placed): void => {
    element.current?.focus();
    if (item.kind === "node") select(item.nodes[0] ?? -1);
    else toggle(item);
    setWanted({ id: item.id });
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const direction = DIRECTIONS.get(event.key);
    if (!cursor || event.ctrlKey || event.metaKey || event.altKey) return;
    if (direction) setWanted({ id: (nextInDirection(placed, cursor, direction) ?? cursor).item.id });
    else if (event.key === "Enter" || event.key === " ") activate(cursor);
    else if (event.key === "+" || event.key === "=") camera.zoomBy(ZOOM_STEP);
    else if (event.key === "-") camera.zoomBy(1 / ZOOM_STEP);
    else if (event.key === "0") camera.fit(scene.value);
    else return;
    event.preventDefault();
  };

  const { x, y, k } = camera.transform.value;
  const view = camera.view(size);
  return (
    <section class="graph-area">
      <div
        id="graph"
        ref={element}
        role="tree"
        tabIndex={0}
        aria-label="Dependency graph"
        aria-activedescendant={CURSOR_ID}
        onKeyDown={onKeyDown}
      >
        <div class="scene" style={{ transform: `translate(${x}px, ${y}px) scale(${k})` }}>
          {placed
            .filter((it) => it === cursor || overlap(it, view))
            .map((it) => (
              <Card key={it.item.id} placed={it} hasCursor={it === cursor} onActivate={activate} />
            ))}
          <Routes />
        </div>
      </div>
      {placed.length > 0 && <Toolbar camera={camera} />}
      {placed.length === 0 && (
        <p class="empty">
          {recording.value.lastSeq ? (recording.value.summary ?? "This run has no nodes.") : "Loading…"}
        </p>
      )}
    </section>
  );
}
