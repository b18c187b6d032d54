/** The listing's plainer gutters, which say in signs and numbers what the colours say. */
import type { Extension } from "@codemirror/state";
import { lineOfRow } from "../editor/editor";
import { rowGutter, textCell } from "../editor/gutters";
import { sourceFile } from "../state/focus";
import type { Sheet } from "./sheet";

const CHANGE_SIGNS = { changed: "~", removed: "−", added: "+" };

/** The source line at the start of each run of code, and a dot for what was asked for. */
export function sourceLineGutter(sheet: Sheet): Extension {
  if (sheet.outline.positions.length === 0 && sheet.marked.size === 0) return [];
  return rowGutter("source-line-gutter", (row) => {
    if (sheet.marked.has(row)) return textCell("marked-sign", "●", "The code that was asked for");
    const lineAt = (at: number) => sheet.placeIn(sourceFile.peek(), at)?.line;
    const line = lineAt(row);
    return line && line !== lineAt(row - 1) ? textCell("", String(line)) : undefined;
  });
}

/** A bar beside each loop, which is thicker where loops nest. */
export function loopGutter(sheet: Sheet): Extension {
  if (sheet.outline.loops.length === 0) return [];
  return rowGutter("loop-gutter", (row) => {
    const depth = Math.min(sheet.loopDepths[row] ?? 0, 3);
    return depth ? textCell(`loop-bar depth-${depth}`, "", "In a loop") : undefined;
  });
}

export function changeGutter(sheet: Sheet): Extension {
  if (sheet.changes.size === 0) return [];
  return rowGutter("change-gutter", (row, _last, view) => {
    const kind = lineOfRow(view, row).length ? sheet.changes.get(row)?.kind : undefined;
    return kind && textCell("change-sign", CHANGE_SIGNS[kind], kind);
  });
}
