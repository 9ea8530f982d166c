import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { formatCount, formatState } from "../format.js";
import { moment } from "../model/moment.js";
import { matches, query } from "../model/search.js";
import { select } from "../model/selection.js";
import { Icon } from "../parts/icon.js";
import { NodeLabel } from "../parts/labels.js";

const LISTED = 12;

export function SearchBox(): JSX.Element {
  const [hasFocus, setFocus] = useState(false);
  const [cursor, setCursor] = useState(0);
  const found = [...(matches.value ?? [])];
  const first = Math.max(0, cursor - LISTED + 1);
  const isOpen = hasFocus && matches.value !== undefined;
  const search = (text: string): void => {
    query.value = text;
    setCursor(0);
  };
  const leave = (node?: number): void => {
    if (node !== undefined) select(node);
    search("");
    document.getElementById("graph")?.focus();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "ArrowDown") setCursor(Math.min(cursor + 1, found.length - 1));
    else if (event.key === "ArrowUp") setCursor(Math.max(cursor - 1, 0));
    else if (event.key === "Enter" && found.length) leave(found[cursor]);
    else if (event.key === "Escape") leave();
    else return;
    event.preventDefault();
  };
  return (
    <div class="search">
      <Icon name="search" />
      <input
        id="search"
        type="text"
        role="combobox"
        placeholder="Search by address, state or action"
        aria-label="Search"
        aria-controls="found"
        aria-expanded={isOpen}
        aria-activedescendant={isOpen ? `found-${cursor}` : undefined}
        autocomplete="off"
        spellcheck={false}
        value={query.value}
        onInput={(event) => search(event.currentTarget.value)}
        onFocus={() => setFocus(true)}
        onBlur={() => setFocus(false)}
        onKeyDown={onKeyDown}
      />
      <kbd>/</kbd>
      {isOpen && (
        <div class="found">
          <div id="found" role="listbox" aria-label="Matching nodes">
            {found.slice(first, first + LISTED).map((node, offset) => (
              <button
                key={node}
                id={`found-${first + offset}`}
                type="button"
                role="option"
                tabIndex={-1}
                aria-selected={first + offset === cursor}
                onMouseDown={(event) => event.preventDefault()}
                onClick={() => leave(node)}
              >
                <NodeLabel node={node} />
                <span class="muted">{formatState(moment.value.states[node] ?? "")}</span>
              </button>
            ))}
          </div>
          <p class="muted" role="status">
            {formatCount(found.length)} {found.length === 1 ? "node" : "nodes"}
          </p>
        </div>
      )}
    </div>
  );
}
