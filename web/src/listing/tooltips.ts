/** When the pointer rests: what an instruction does, or all of a remark that the pane cuts off. */
import type { Extension, Line } from "@codemirror/state";
import { type EditorView, hoverTooltip, type Tooltip } from "@codemirror/view";
import { lineOfRow } from "../editor/editor";
import { element } from "../editor/gutters";
import type { Listing } from "./model";

export const SIMD_KINDS: Record<string, string> = {
  packed: "Computes on several elements at once",
  scalar: "Computes on one element",
  infrastructure: "Moves, shuffles, broadcasts or zeroes elements",
};

function instructionTip(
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

/** The lines that a remark is wrapped over, or else just the row's own. */
function linesOfAside({ wraps }: Listing, view: EditorView, row: number): Line[] {
  while (wraps.has(row)) row--;
  const lines = [lineOfRow(view, row)];
  while (wraps.has(++row)) lines.push(lineOfRow(view, row));
  return lines;
}

function asideTip(listing: Listing, view: EditorView, position: number): Tooltip | null {
  const { number, from, to } = view.state.doc.lineAt(position);
  if (!listing.outline.asides.includes(number - 1)) return null;
  const lines = linesOfAside(listing, view, number - 1);
  const edge = view.scrollDOM.getBoundingClientRect().left + view.scrollDOM.clientWidth;
  if (lines.every((line) => (view.coordsAtPos(line.to)?.right ?? 0) <= edge)) return null;
  const pieces = lines.map(({ text, number }) => text.slice(listing.wraps.get(number - 1)));
  const dom = element("aside-tip", pieces.join(" ").replace(/^[\s;]+/, ""));
  return { pos: from, end: to, above: true, clip: false, create: () => ({ dom }) };
}

export function tooltips(listing: Listing): Extension {
  return hoverTooltip(
    (view, position, side) =>
      instructionTip(listing, view, position, side) ?? asideTip(listing, view, position),
  );
}
