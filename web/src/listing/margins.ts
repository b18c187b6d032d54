/** The listing's plainer gutters, which say in signs and numbers what the colours say. */

import type { Extension } from "@codemirror/state";
import { CHANGE_SIGNS, shortPlace } from "../base/text";
import { lineOfRow } from "../editor/editor";
import { rowGutter, textCell } from "../editor/gutters";
import { sourceFile } from "../state/focus";
import { shown } from "../state/listing";
import type { Listing } from "./model";

/** The source line at the start of each run of code, and a dot for what was asked for. */
export function sourceLineGutter(listing: Listing): Extension {
  if (listing.outline.positions.length === 0 && listing.marked.size === 0) return [];
  return rowGutter("source-line-gutter", (row, _last, view) => {
    if (listing.marked.has(row)) return textCell("marked-sign", "●", "The code that was asked for");
    // A baseline may have been built in another folder.
    const file = listing === shown.peek()?.before ? listing.definedAt?.file : sourceFile.peek();
    const lineAt = (at: number) => listing.placeIn(file, at)?.line;
    const line = lineAt(row);
    let above = row - 1;
    while (line && above > 0 && lineOfRow(view, above).length === 0) above--;
    if (!line || line === lineAt(above)) return undefined;
    const steps = listing.chainAt(row).map((it) => `${it.name ?? ""} ${shortPlace(it)}`);
    return textCell("", String(line), steps.join("\ninlined into "));
  });
}

/** A bar beside each loop, which is thicker where loops nest. */
export function loopGutter(listing: Listing): Extension {
  if (listing.outline.loops.length === 0) return [];
  return rowGutter("loop-gutter", (row) => {
    const depth = Math.min(listing.loopDepths[row] ?? 0, 3);
    return depth ? textCell(`loop-bar depth-${depth}`, "", "In a loop") : undefined;
  });
}

export function changeGutter(listing: Listing): Extension {
  if (listing.changes.size === 0) return [];
  return rowGutter("change-gutter", (row, _last, view) => {
    const kind = lineOfRow(view, row).length ? listing.changes.get(row)?.kind : undefined;
    return kind && textCell("change-sign", CHANGE_SIGNS[kind], kind);
  });
}
