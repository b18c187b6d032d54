/** Says what an instruction does, when the pointer rests on it. */
import type { Extension } from "@codemirror/state";
import { type EditorView, hoverTooltip, type Tooltip } from "@codemirror/view";
import { element } from "../editor/gutters";
import type { Listing } from "./model";

export const SIMD_KINDS: Record<string, string> = {
  packed: "Computes on several elements at once",
  scalar: "Computes on one element",
  infrastructure: "Moves, shuffles, broadcasts or zeroes elements",
};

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

export function tooltips(listing: Listing): Extension {
  return hoverTooltip((view, position, side) => tooltipAt(listing, view, position, side));
}
