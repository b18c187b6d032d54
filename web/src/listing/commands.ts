/** What the keyboard and the buttons can do to the listing. */
import { signal } from "@preact/signals";
import { lineOfRow, rowAt, scrollPlaceOf } from "../editor/editor";
import { cursor, goToRow } from "../state/focus";
import { shown } from "../state/listing";
import { toggleAllFolds, toggleFold } from "./folds";
import { editors } from "./ListingEditor";
import { followRow } from "./links";
import { entriesOf, type Listing } from "./model";

const NOTICE_MS = 1500;

function currentRow(): number {
  return cursor.value?.row ?? (editors.after ? scrollPlaceOf(editors.after).row - 1 : -1);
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

/** The rows worth stepping between: where each change starts, or else each loop. */
function landmarksOf({ outline, changes }: Listing): number[] {
  if (changes.size) return [...changes.keys()].filter((row) => !changes.has(row - 1));
  return Array.from(entriesOf(outline.loops, 4), ([first]) => first);
}

export function goToLandmark(step: 1 | -1): void {
  const here = currentRow();
  goTo((listing) => {
    const rows = landmarksOf(listing);
    if (step > 0) return rows.find((row) => row > here) ?? rows[0];
    return rows.findLast((row) => row < here) ?? rows.at(-1);
  });
}

export function followCursor(): void {
  if (cursor.value) followRow(cursor.value.listing, cursor.value.row);
}

export function foldAtCursor(): void {
  if (editors.after) toggleFold(editors.after, currentRow());
}

export function foldAll(): void {
  if (editors.after) toggleAllFolds(editors.after);
}

/** Both sides of a comparison, in columns as they are shown. */
function sideBySide(before: Listing, after: Listing): string {
  const left = before.text.split("\n").slice(0, -1);
  const right = after.text.split("\n");
  const width = left.reduce((most, text) => Math.max(most, text.length), 0);
  const rows = left.map((text, row) => {
    const sign = after.changes.has(row) ? "|" : " ";
    return `${`${text.padEnd(width)} ${sign} ${right[row]}`.trimEnd()}\n`;
  });
  return rows.join("");
}

export const copyNotice = signal<"Copied" | "Can't copy">();

export async function copyListing(): Promise<void> {
  if (!shown.value) return;
  const { listing, before } = shown.value;
  copyNotice.value = await navigator.clipboard
    .writeText(before ? sideBySide(before, listing) : listing.text)
    .then(
      () => "Copied" as const,
      () => "Can't copy" as const,
    );
  setTimeout(() => {
    copyNotice.value = undefined;
  }, NOTICE_MS);
}
