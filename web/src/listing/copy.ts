/** Puts the listing on the clipboard. */
import { signal } from "@preact/signals";
import { selectAll } from "../editor/editor";
import { shown } from "../state/listing";
import { focusListing } from "./commands";
import { editors } from "./ListingEditor";
import type { Listing } from "./model";

const COPIED_MS = 1500;
const REFUSED_MS = 8000;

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

export const copyOutcome = signal<"copied" | "refused">();
let copyTimer: number | undefined;

export async function copyListing(): Promise<void> {
  if (!shown.value) return;
  const { listing, before } = shown.value;
  try {
    await navigator.clipboard.writeText(before ? sideBySide(before, listing) : listing.text);
    copyOutcome.value = "copied";
  } catch {
    // The browser still lets the user copy what is selected.
    focusListing();
    if (editors.after) selectAll(editors.after);
    copyOutcome.value = "refused";
  }
  clearTimeout(copyTimer);
  copyTimer = window.setTimeout(
    () => {
      copyOutcome.value = undefined;
    },
    copyOutcome.value === "copied" ? COPIED_MS : REFUSED_MS,
  );
}
