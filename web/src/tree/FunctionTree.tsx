/** The filter and the tree. Only the rows in sight are drawn, so its length does not matter. */

import { useSignal, useSignalEffect } from "@preact/signals";
import { useRef } from "preact/hooks";
import { counted, number } from "../base/text";
import { changes } from "../compare/changes";
import { functions } from "../state/functions";
import { Icon } from "../widgets/Icon";
import { ProgressBar } from "../widgets/ProgressBar";
import { identityOf } from "./catalogue";
import { onTreeKey } from "./keys";
import type { TreeRow } from "./rows";
import { activeRow, filter, setActiveRow, setFilter, tree } from "./state";
import { TreeItem } from "./TreeItem";

const ROW_HEIGHT = 24;
const MARGIN_ROWS = 8;

/** Not the index: a row that shifts while the list fills in must stay the same element. */
function keyOf(row: TreeRow): string {
  if (row.kind === "function")
    return `${row.identity ?? identityOf(row.entry)} ${row.entry.instructions} ${row.share} ${row.change}`;
  return row.kind === "whole" ? "*" : row.key;
}

function ChangesStatus() {
  const [found, failure] = [changes.data.value, changes.failure.value];
  const reveal = () => setActiveRow(tree.value.rows.findIndex(({ kind }) => kind === "changes"));
  if (changes.busy.value) return <span>Comparing…</span>;
  if (failure)
    return (
      <span class="tree-failure" title={failure.message}>
        Not compared
      </span>
    );
  if (!found) return null;
  return (
    <button type="button" class="tree-link" disabled={found.length === 0} onClick={reveal}>
      {counted(found.length, "change")}
    </button>
  );
}

function Status() {
  const { catalogue, done = 0, total = 0 } = functions.data.value ?? {};
  const all = counted(catalogue?.size ?? 0, "function");
  const failure = functions.failure.value;
  return (
    <footer class="tree-status" role="status" title={failure?.message}>
      {functions.busy.value && <ProgressBar done={done} total={total} />}
      <span>{filter.value.trim() ? `${number(tree.value.count)} of ${all}` : all}</span>
      {functions.busy.value && total > 1 && <span>{`${number(done)} / ${number(total)}`}</span>}
      {!functions.busy.value && !failure && <ChangesStatus />}
      {failure && <span class="tree-failure">Out of date</span>}
    </footer>
  );
}

export function FunctionTree() {
  const scroller = useRef<HTMLDivElement>(null);
  const scrollTop = useSignal(0);
  useSignalEffect(() => {
    const top = Math.max(activeRow.value, 0) * ROW_HEIGHT;
    void filter.value;
    requestAnimationFrame(() => {
      const box = scroller.current;
      if (box && (top < box.scrollTop || top + ROW_HEIGHT > box.scrollTop + box.clientHeight))
        box.scrollTop = top - box.clientHeight / 2;
    });
  });

  const { rows } = tree.value;
  const count = Math.ceil(screen.height / ROW_HEIGHT) + 2 * MARGIN_ROWS;
  const highest = Math.floor(scrollTop.value / ROW_HEIGHT) - MARGIN_ROWS;
  const first = Math.max(Math.min(highest, rows.length - count), 0);
  const activeId = activeRow.value < 0 ? undefined : `tree-row-${activeRow.value}`;
  return (
    <>
      <label class="field tree-filter">
        <Icon name="search" />
        <input
          id="filter"
          placeholder="Function or file"
          aria-label="Filter functions"
          autocomplete="off"
          spellcheck={false}
          value={filter.value}
          onInput={(event) => setFilter(event.currentTarget.value)}
          onKeyDown={onTreeKey}
        />
        <kbd>f</kbd>
      </label>
      <div
        class="tree"
        role="tree"
        aria-label="Functions"
        aria-activedescendant={activeId}
        tabIndex={0}
        ref={scroller}
        onKeyDown={onTreeKey}
        // A row would lose the keys when it is scrolled or folded out of the page.
        onFocusIn={(event) => event.currentTarget.focus({ preventScroll: true })}
        onScroll={(event) => {
          scrollTop.value = event.currentTarget.scrollTop;
        }}
      >
        <div style={{ height: rows.length * ROW_HEIGHT }} />
        {rows.slice(first, first + count).map((row, i) => (
          <TreeItem key={keyOf(row)} row={row} index={first + i} top={(first + i) * ROW_HEIGHT} />
        ))}
        {rows.length === 0 && !functions.busy.value && <p class="hint">No function matches.</p>}
      </div>
      <Status />
    </>
  );
}
