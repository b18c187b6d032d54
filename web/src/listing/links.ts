/** What pointing at a row or a token shows, and where clicking it leads. */
import type { Extension } from "@codemirror/state";
import { EditorView, hoverTooltip, type Tooltip, ViewPlugin } from "@codemirror/view";
import type { Span } from "../api/types";
import { rowAt, rowOfEvent } from "../editor/editor";
import { element } from "../editor/gutters";
import * as focus from "../state/focus";
import { targetOfCall } from "../state/functions";
import { shown } from "../state/listing";
import { navigate } from "../state/route";
import { entriesOf, type Listing } from "./model";

/** How long the pointer rests on a row before the source scrolls to it. */
const DWELL_MS = 450;

export const SIMD_KINDS: Record<string, string> = {
  packed: "Computes on several elements at once",
  scalar: "Computes on one element",
  infrastructure: "Moves, shuffles, broadcasts or zeroes elements",
};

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
  const drawn = [...entriesOf(listing.outline.branches, 2)]
    .filter(([from]) => from === row)
    .map(
      ([, to]) =>
        () =>
          focus.jumpToRow(listing, to),
    );
  (named.length ? named : drawn).at(which === "first" ? 0 : -1)?.();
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
  focus.selectedGroup.value = span?.group;
  if (event.detail === 2 && span?.row !== undefined) focus.jumpToRow(listing, span.row);
  else action?.();
}

function tooltipAt(
  listing: Listing,
  view: EditorView,
  position: number,
  side: number,
): Tooltip | null {
  const line = view.state.doc.lineAt(position);
  const column = position - line.from - (side < 0 ? 1 : 0);
  const span = listing
    .spansAt(line.number - 1)
    .find(({ from, to }) => from <= column && column < to);
  const about = span && (span.about ?? SIMD_KINDS[span.kind]);
  if (!span || !about) return null;
  const dom = element("instruction-tip");
  dom.append(element(`token-${span.kind}`, line.text.slice(span.from, span.to)), about);
  if (span.kind in SIMD_KINDS) dom.append(element("badge", span.kind));
  return { pos: line.from + span.from, end: line.from + span.to, create: () => ({ dom }) };
}

export function links(listing: Listing): Extension {
  let dwell: number | undefined;
  const point = (row: number | undefined) => {
    const place = row === undefined ? undefined : listing.placeIn(focus.sourceFile.peek(), row);
    focus.hover(place);
    clearTimeout(dwell);
    if (!place) return;
    dwell = window.setTimeout(() => {
      focus.wantedPlace.value = place;
    }, DWELL_MS);
  };
  return [
    ViewPlugin.define(() => ({ destroy: () => clearTimeout(dwell) })),
    hoverTooltip((view, position, side) => tooltipAt(listing, view, position, side)),
    EditorView.domEventHandlers({
      click: (event, view) => onClick(listing, view, event),
      mousemove: (event, view) => point(rowOfEvent(view, event)),
      mouseleave: () => point(undefined),
    }),
  ];
}
