/** Shows the search's matches in a listing's editor, and scrolls to the current one. */
import type { Extension, Range } from "@codemirror/state";
import { Decoration, EditorView, ViewPlugin } from "@codemirror/view";
import { firstPassing } from "../../base/lists";
import { redrawOn, revealPosition, rowAt } from "../../editor/editor";
import { unfoldRow } from "../folds";
import type { Listing } from "../model";
import { currentMatch, listingOfMatch, matches, wantedMatch } from "./state";

const MATCH = Decoration.mark({ class: "match" });
const CURRENT_MATCH = Decoration.mark({ class: "match is-current" });

function paintMatches(listing: Listing, view: EditorView) {
  const found = matches.peek();
  if (!found) return Decoration.none;
  const { rows, starts, ends } = found;
  const ranges: Range<Decoration>[] = [];
  for (const { from, to } of view.visibleRanges) {
    const [first, last] = [rowAt(view, from), rowAt(view, to)];
    for (let i = firstPassing(rows, (row) => row >= first); (rows[i] ?? Infinity) <= last; i++) {
      const start = starts[i] ?? 0;
      const end = Math.min(ends[i] ?? 0, view.state.doc.length);
      if (listingOfMatch(found, i) === listing && start < end && start < to && end > from)
        ranges.push((i === currentMatch.peek() ? CURRENT_MATCH : MATCH).range(start, end));
    }
  }
  return Decoration.set(ranges, true);
}

function revealMatch(listing: Listing, view: EditorView): void {
  const [found, index] = [matches.peek(), currentMatch.peek()];
  if (!found || index === undefined || listingOfMatch(found, index) !== listing) return;
  const end = Math.min(found.ends[index] ?? 0, view.state.doc.length);
  unfoldRow(view, found.rows[index] ?? 0);
  unfoldRow(view, rowAt(view, end));
  revealPosition(view, found.starts[index] ?? 0, end);
}

export function searchMarks(listing: Listing): Extension {
  return [
    EditorView.decorations.of((view) => paintMatches(listing, view)),
    redrawOn(() => [matches.value, currentMatch.value]),
    // An editor can't be changed while it is being set up, which is when this first runs.
    ViewPlugin.define((view) => ({
      destroy: wantedMatch.subscribe(() => queueMicrotask(() => revealMatch(listing, view))),
    })),
  ];
}
