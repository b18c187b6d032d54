/** Colours the rows that are in sight: tokens, tints, the selection and the search's matches. */
import type { Extension, Line, Range } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import type { Span } from "../api/types";
import { drawnLines, redrawOn } from "../editor/editor";
import { cursor, hoveredPlace, selectedGroup, selectedPlace, sourceFile } from "../state/focus";
import { functions } from "../state/functions";
import { shown } from "../state/listing";
import { classes } from "../text";
import { isEndOf, litArrow } from "./arrows";
import { actionOf } from "./links";
import { currentMatch, firstMatchAfter, matches } from "./search";
import type { Sheet } from "./sheet";

/** In a comparison, colour is for the changes. */
function tintOf(sheet: Sheet, row: number): string | undefined {
  const place = shown.peek()?.before ? undefined : sheet.placeIn(sourceFile.peek(), row);
  return place && `tint tint-${sheet.tintsIn(place.file).get(place.line)}`;
}

function rowClasses(sheet: Sheet, row: number, line: Line): string {
  const change = sheet.changes.get(row);
  return classes(
    tintOf(sheet, row),
    sheet.comesFrom(row, hoveredPlace.peek()) && "is-hovered",
    sheet.comesFrom(row, selectedPlace.peek()) && "is-selected",
    cursor.peek()?.sheet === sheet && cursor.peek()?.row === row && "is-cursor",
    isEndOf(litArrow.peek(), row) && "is-arrow-end",
    sheet.marked.has(row) && "is-marked",
    change && (line.length ? `is-different is-${change.kind}` : "is-gap"),
  );
}

function markOf(sheet: Sheet, span: Span, index: number): Decoration {
  const isSelected = span.group !== undefined && span.group === selectedGroup.peek();
  const className = classes(
    `token-${span.kind}`,
    actionOf(sheet, span) && "is-link",
    isSelected && (span.defines ? "is-related is-definition" : "is-related"),
  );
  return Decoration.mark({ class: className, attributes: { "data-span": String(index) } });
}

function paintRows(sheet: Sheet, view: EditorView) {
  const ranges: Range<Decoration>[] = [];
  for (const line of drawnLines(view)) {
    const row = line.number - 1;
    const reason = sheet.changes.get(row)?.reason;
    const attributes = reason ? { "data-reason": reason } : undefined;
    ranges.push(
      Decoration.line({ class: rowClasses(sheet, row, line), attributes }).range(line.from),
    );
    sheet.spansAt(row).forEach((span, index) => {
      const to = Math.min(span.to, line.length);
      if (span.from < to)
        ranges.push(markOf(sheet, span, index).range(line.from + span.from, line.from + to));
    });
  }
  return Decoration.set(ranges, true);
}

function paintMatches(sheet: Sheet, view: EditorView) {
  if (shown.peek()?.sheet !== sheet) return Decoration.none;
  const { starts, ends } = matches.peek();
  const ranges: Range<Decoration>[] = [];
  for (const { from, to } of view.visibleRanges)
    for (let i = firstMatchAfter(from); (starts[i] ?? to) < to; i++) {
      const mark = Decoration.mark({
        class: i === currentMatch.peek() ? "match is-current" : "match",
      });
      ranges.push(mark.range(starts[i] ?? 0, ends[i]));
    }
  return Decoration.set(ranges, true);
}

export function paint(sheet: Sheet): Extension {
  const inputs = [
    ...[sheet.spansVersion, functions.busy, sourceFile, hoveredPlace, selectedPlace],
    ...[cursor, selectedGroup, matches, currentMatch],
  ];
  return [
    EditorView.decorations.of((view) => paintMatches(sheet, view)),
    EditorView.decorations.of((view) => paintRows(sheet, view)),
    redrawOn(() => inputs.map((input) => input.value)),
  ];
}
