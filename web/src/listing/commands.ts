/** What the keyboard and the buttons can do to the listing. */
import { entriesOf, nextRow } from "../base/lists";
import { lineOfRow, rowAt, scrollPlaceOf } from "../editor/editor";
import { cursor, goToRow } from "../state/focus";
import { shown } from "../state/listing";
import { toggleAllFolds, toggleFold } from "./folds";
import { editors } from "./ListingEditor";
import { followRow } from "./links";
import type { Listing } from "./model";

/** The cursor's row; with no cursor, the one above those in sight. */
export function currentRow(): number {
  return cursor.value?.row ?? (editors.after ? scrollPlaceOf(editors.after).row - 1 : -1);
}

/** Takes the focus from whichever control has it, so that Enter is about the cursor's row. */
export function focusListing(): void {
  const content = editors.after?.contentDOM;
  content?.focus({ preventScroll: true });
  // There may be no listing, or it may be hidden under the graph.
  const { activeElement } = document;
  if (activeElement !== content && activeElement instanceof HTMLElement) activeElement.blur();
}

function goTo(choose: (listing: Listing) => number | undefined): void {
  const listing = shown.value?.listing;
  const row = listing && choose(listing);
  if (listing && row !== undefined)
    goToRow(listing, Math.min(Math.max(row, 0), listing.outline.rows - 1));
}

/** Moves the cursor by a row. A folded block counts as one. */
export function moveCursor(step: 1 | -1): void {
  const view = editors.after;
  if (!view) return;
  const blockOf = (row: number) => view.lineBlockAt(lineOfRow(view, row).from);
  const from = step > 0 && cursor.value ? rowAt(view, blockOf(currentRow()).to) : currentRow();
  goTo(() => rowAt(view, blockOf(from + step).from));
}

export function goToEdge(edge: "first" | "last"): void {
  goTo((listing) => (edge === "first" ? 0 : listing.outline.rows - 1));
}

/** The rows worth stepping between: where each change starts, or else each loop's code. */
function landmarksOf(listing: Listing): number[] {
  const { outline, changes } = listing;
  if (changes.size) return [...changes.keys()].filter((row) => !changes.has(row - 1));
  return Array.from(entriesOf(outline.loops, 4), ([first, last]) =>
    listing.firstWithSource(first, last),
  );
}

export function goToLandmark(step: 1 | -1): void {
  goTo((listing) => nextRow(landmarksOf(listing), currentRow(), step));
}

export function followCursor(which: "first" | "last"): void {
  if (cursor.value) followRow(cursor.value.listing, cursor.value.row, which);
}

/** The cursor goes to the fold's first row, so that it stays in sight. */
export function foldAtCursor(): void {
  goTo(() => editors.after && toggleFold(editors.after, Math.max(currentRow(), 0)));
}

export function foldAll(): void {
  if (editors.after) toggleAllFolds(editors.after);
}
