/** Pointing at a row shows its source, and clicking a token follows it. */
import type { Extension } from "@codemirror/state";
import { EditorView, ViewPlugin } from "@codemirror/view";
import type { Span } from "../api/types";
import { entriesOf } from "../base/lists";
import { rowAt, rowOfEvent } from "../editor/editor";
import * as focus from "../state/focus";
import { targetOfCall } from "../state/functions";
import { shown } from "../state/listing";
import { navigate } from "../state/route";
import type { Listing } from "./model";

/** How long the pointer rests on a row before the source scrolls to it. */
const DWELL_MS = 450;

/** What a click on a span does, if it leads anywhere. A value's use only lights its group. */
export function actionOf(listing: Listing, span: Span): (() => void) | undefined {
  const { position, row, symbol, kind } = span;
  if (position !== undefined) {
    const [place] = listing.chainOf(position);
    return place && (() => focus.showInSource(place));
  }
  if (row !== undefined && (kind === "label" || symbol)) return () => focus.jumpToRow(listing, row);
  if (!symbol || span.defines) return undefined;
  const target = targetOfCall(symbol, shown.peek()?.identity);
  return target ? () => navigate(target) : undefined;
}

/** Follows the first or the last of the ways on from a row. */
export function followRow(listing: Listing, row: number, which: "first" | "last"): void {
  const operands = listing.spansAt(row).filter((span) => span.position === undefined);
  const named = operands.flatMap((span) => actionOf(listing, span) ?? []);
  // A branch may name no label, as when it leaves one of MLIR's regions.
  const branches = [...entriesOf(listing.outline.branches, 2)].filter(([from]) => from === row);
  const index = which === "first" ? 0 : -1;
  const target = branches.at(index)?.[1];
  if (named.length) named.at(index)?.();
  else if (target !== undefined) focus.jumpToRow(listing, target);
}

function spanOfEvent(listing: Listing, view: EditorView, { target }: Event): Span | undefined {
  const token = (target as Element).closest<HTMLElement>("[data-span]");
  if (!token) return undefined;
  return listing.spansAt(rowAt(view, view.posAtDOM(token)))[Number(token.dataset.span)];
}

function onClick(listing: Listing, view: EditorView, event: MouseEvent): void {
  const row = rowOfEvent(view, event);
  const isDrag = event.detail === 1 && getSelection()?.isCollapsed === false;
  if (row === undefined || isDrag) return;
  const span = spanOfEvent(listing, view, event);
  const action = span && actionOf(listing, span);
  focus.selectRow(listing, row);
  focus.selectedGroup.value = span && listing.groupOf(span);
  if (event.detail === 2 && span?.row !== undefined) focus.jumpToRow(listing, span.row);
  else action?.();
}

export function links(listing: Listing): Extension {
  let dwell: number | undefined;
  const point = (row: number | undefined) => {
    const place = row === undefined ? undefined : listing.placeIn(focus.sourceFile.peek(), row);
    focus.hoveredListing.value = listing;
    focus.hover(place);
    clearTimeout(dwell);
    if (!place) return;
    dwell = window.setTimeout(() => {
      focus.wantedPlace.value = place;
    }, DWELL_MS);
  };
  return [
    ViewPlugin.define(() => ({ destroy: () => clearTimeout(dwell) })),
    EditorView.domEventHandlers({
      click: (event, view) => onClick(listing, view, event),
      mousemove: (event, view) => point(rowOfEvent(view, event)),
      mouseleave: () => point(undefined),
    }),
  ];
}
