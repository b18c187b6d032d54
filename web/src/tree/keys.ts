/** The keys of the tree, which also work while its filter is being typed in. */
import { focusListing } from "../listing/commands";
import { activate, activeRow, filter, setActiveRow, setFilter, setOpen, tree } from "./state";

const PAGE_ROWS = 20;

function moveTo(index: number): void {
  setActiveRow(Math.min(Math.max(index, 0), tree.value.rows.length - 1));
}

/** Closes an open branch, and from anything else goes to the branch that holds it. */
function goOut(index: number): void {
  const { rows } = tree.value;
  const row = rows[index];
  if (!row) return;
  if ("key" in row && row.isOpen) setOpen([row.key], false);
  else if (row.depth > 0) moveTo(rows.findLastIndex((it, i) => i < index && it.depth < row.depth));
}

function goIn(index: number): void {
  const row = tree.value.rows[index];
  if (!row || !("key" in row)) return;
  if (row.isOpen) moveTo(index + 1);
  else setOpen([row.key], true);
}

type Action = (index: number) => void;

const KEYS: Record<string, Action> = {
  ArrowDown: (index) => moveTo(index + 1),
  ArrowUp: (index) => moveTo(index - 1),
  PageDown: (index) => moveTo(index + PAGE_ROWS),
  PageUp: (index) => moveTo(index - PAGE_ROWS),
  Enter: activate,
};

/** A field that has text needs these for its caret. */
const CARET_KEYS: Record<string, Action> = {
  Home: () => moveTo(0),
  End: () => moveTo(Infinity),
  ArrowLeft: goOut,
  ArrowRight: goIn,
};

export function onTreeKey(event: KeyboardEvent): void {
  const { key, target } = event;
  if (event.altKey || event.metaKey) return;
  const isTyping = target instanceof HTMLInputElement && filter.value !== "";
  const action = KEYS[key] ?? (isTyping ? undefined : CARET_KEYS[key]);
  const row = tree.value.rows[activeRow.value];
  if (action) action(activeRow.value);
  else if (key === "Escape" && filter.value) setFilter("");
  else return;
  event.preventDefault();
  // Once the function is found, the next keys are meant for its code.
  if (key === "Enter" && isTyping && row?.kind === "function") focusListing();
}
