/** Gutters whose cells are worked out only for the rows in sight. */
import type { Extension } from "@codemirror/state";
import { type EditorView, GutterMarker, gutter } from "@codemirror/view";
import { percent } from "../base/text";
import { rowAt } from "./editor";

/** What a gutter shows beside one row. It is drawn again only when its key changes. */
export class Cell extends GutterMarker {
  constructor(
    readonly key: string,
    private readonly draw: () => Node,
  ) {
    super();
  }

  override eq(other: Cell): boolean {
    return other.key === this.key;
  }

  override toDOM(): Node {
    return this.draw();
  }
}

export function element(className: string, text = ""): HTMLElement {
  return Object.assign(document.createElement("span"), { className, textContent: text });
}

export function textCell(className: string, text: string, title?: string): Cell {
  return new Cell(`${className} ${text} ${title}`, () =>
    Object.assign(element(className, text), title ? { title } : {}),
  );
}

/** A cell is beside the rows from `first` to `last`, which differ for a fold. */
type CellMaker = (first: number, last: number, view: EditorView) => Cell | undefined;

export function rowGutter(
  className: string,
  cellOf: CellMaker,
  domEventHandlers?: Parameters<typeof gutter>[0]["domEventHandlers"],
): Extension {
  return gutter({
    class: className,
    lineMarker: (view, { from, to }) => cellOf(rowAt(view, from), rowAt(view, to), view) ?? null,
    lineMarkerChange: () => true,
    domEventHandlers,
  });
}

type Shares = ReadonlyMap<number, number>;

/**
 * Each share of the samples, over a bar whose full width is the greatest of them. Totals are in
 * parentheses and have no bar, so that the other figures add up.
 */
export function heatGutter(shares: Shares, totals?: Shares): Extension {
  if (shares.size === 0) return [];
  let greatest = 0;
  for (const share of shares.values()) greatest = Math.max(greatest, share);
  return rowGutter("heat-gutter", (first, last) => {
    let share = 0;
    for (let row = first; row <= last; row++) share += shares.get(row) ?? 0;
    const total = totals?.get(first);
    if (share === 0) return total ? textCell("heat-total", `(${percent(total)})`) : undefined;
    return new Cell(String(share), () => {
      const cell = element("heat", percent(share));
      cell.style.setProperty("--share", String(Math.min((100 * share) / greatest, 100)));
      return cell;
    });
  });
}
