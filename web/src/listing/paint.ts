/** Colours the rows that are in sight: tokens, tints and the selection. */
import type { Extension, Line, Range } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import type { Span } from "../api/types";
import { classes } from "../base/text";
import { drawnLines, redrawOn } from "../editor/editor";
import {
  cursor,
  hoveredListing,
  hoveredPlace,
  selectedGroup,
  selectedPlace,
  sourceFile,
} from "../state/focus";
import { functions } from "../state/functions";
import { shown } from "../state/listing";
import { against } from "../state/options";
import { endsLitArrow } from "./arrows";
import { actionOf } from "./links";
import type { Listing } from "./model";

/** The tint of a row's source line. A comparison has none, as it colours the changes. */
function tintOf(listing: Listing, row: number): string | undefined {
  const place = shown.peek()?.before ? undefined : listing.placeIn(sourceFile.peek(), row);
  return place && `tint tint-${listing.tintsIn(place.file).get(place.line)}`;
}

/** A pin or a baseline is of another version of the source, in which lines may have moved. */
function sharesLines(listing: Listing, other: Listing | undefined): boolean {
  return listing === other || !shown.peek()?.before || against.peek() === "options";
}

function rowClasses(listing: Listing, row: number, line: Line): string {
  const change = listing.changes.get(row);
  const hovered = sharesLines(listing, hoveredListing.peek()) ? hoveredPlace.peek() : undefined;
  const selected = sharesLines(listing, cursor.peek()?.listing) ? selectedPlace.peek() : undefined;
  return classes(
    tintOf(listing, row),
    listing.comesFrom(row, hovered) && "is-hovered",
    listing.comesFrom(row, selected) && "is-selected",
    cursor.peek()?.listing === listing && cursor.peek()?.row === row && "is-cursor",
    endsLitArrow(listing, row) && "is-arrow-end",
    listing.marked.has(row) && "is-marked",
    change && (line.length ? `is-different is-${change.kind}` : "is-gap"),
  );
}

function markOf(listing: Listing, span: Span, index: number): Decoration {
  const isSelected = span.group !== undefined && listing.groupOf(span) === selectedGroup.peek();
  const className = classes(
    `token-${span.kind}`,
    actionOf(listing, span) && "is-link",
    span.changed && "is-changed-token",
    isSelected && (span.defines ? "is-related is-definition" : "is-related"),
  );
  return Decoration.mark({ class: className, attributes: { "data-span": String(index) } });
}

function paintRows(listing: Listing, view: EditorView) {
  const ranges: Range<Decoration>[] = [];
  for (const line of drawnLines(view)) {
    const row = line.number - 1;
    const reason = listing.changes.get(row)?.reason;
    const attributes = reason ? { "data-reason": reason } : undefined;
    ranges.push(
      Decoration.line({ class: rowClasses(listing, row, line), attributes }).range(line.from),
    );
    listing.spansAt(row).forEach((span, index) => {
      const to = Math.min(span.to, line.length);
      if (span.from < to)
        ranges.push(markOf(listing, span, index).range(line.from + span.from, line.from + to));
    });
  }
  return Decoration.set(ranges, true);
}

export function paint(listing: Listing): Extension {
  const inputs = [
    listing.spansVersion,
    functions.busy,
    sourceFile,
    hoveredListing,
    hoveredPlace,
    selectedPlace,
    cursor,
    selectedGroup,
  ];
  return [
    EditorView.decorations.of((view) => paintRows(listing, view)),
    redrawOn(() => inputs.map((input) => input.value)),
  ];
}
