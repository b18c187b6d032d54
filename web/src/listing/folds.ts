/** Blocks and regions, which fold under their first row. Those with no code start folded. */
import { type Extension, type Range, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, EditorView, WidgetType } from "@codemirror/view";
import { entriesOf } from "../base/lists";
import { counted } from "../base/text";
import { rowAt } from "../editor/editor";
import { element, rowGutter, textCell } from "../editor/gutters";
import type { Listing } from "./model";

const PREVIEW_LENGTH = 40;

interface Folds {
  /** The first row of each block, to its last. One may hold others. */
  blocks: ReadonlyMap<number, number>;
  folded: ReadonlySet<number>;
}

const setFolded = StateEffect.define<ReadonlySet<number>>();

class Placeholder extends WidgetType {
  constructor(
    private readonly first: number,
    private readonly last: number,
  ) {
    super();
  }

  override eq(other: Placeholder): boolean {
    return other.first === this.first;
  }

  /** The first hidden row shows through, which for a constant is all of it. */
  toDOM(view: EditorView): HTMLElement {
    const hidden = view.state.doc.line(this.first + 2).text;
    const preview = hidden.trim().replace(/\s+/g, " ").slice(0, PREVIEW_LENGTH);
    const count = counted(this.last - this.first, "line");
    const placeholder = element("fold-placeholder", `⋯ ${count}`);
    placeholder.prepend(element("fold-preview", `${preview} `));
    placeholder.title = "Unfold";
    placeholder.onclick = () => toggleFold(view, this.first);
    return placeholder;
  }
}

function decorationsOf({ blocks, folded }: Folds, doc: Text) {
  const ranges: Range<Decoration>[] = [];
  let hiddenTo = -1;
  for (const first of [...folded].sort((a, b) => a - b)) {
    if (first <= hiddenTo) continue;
    hiddenTo = blocks.get(first) ?? first;
    const hide = Decoration.replace({ widget: new Placeholder(first, hiddenTo) });
    ranges.push(hide.range(doc.line(first + 1).to, doc.line(hiddenTo + 1).to));
  }
  return Decoration.set(ranges);
}

const foldField = StateField.define<Folds>({
  create: () => ({ blocks: new Map(), folded: new Set() }),
  update(folds, { effects }) {
    const change = effects.find((effect) => effect.is(setFolded));
    return change ? { ...folds, folded: change.value } : folds;
  },
  provide: (field) =>
    EditorView.decorations.compute([field], (state) =>
      decorationsOf(state.field(field), state.doc),
    ),
});

/** The first rows of the blocks that hold a row. */
function blocksAround(view: EditorView, row: number): number[] {
  const firsts: number[] = [];
  for (const [first, last] of view.state.field(foldField).blocks)
    if (row >= first && row <= last) firsts.push(first);
  return firsts;
}

/** Folds or unfolds the innermost block that holds a row, and returns that block's first row. */
export function toggleFold(view: EditorView, row: number): number | undefined {
  const around = blocksAround(view, row);
  if (around.length === 0) return undefined;
  const first = Math.max(...around);
  const folded = new Set(view.state.field(foldField).folded);
  if (!folded.delete(first)) folded.add(first);
  view.dispatch({ effects: setFolded.of(folded) });
  return first;
}

export function unfoldRow(view: EditorView, row: number): void {
  const { folded } = view.state.field(foldField);
  const hiding = blocksAround(view, row).filter((first) => first !== row && folded.has(first));
  if (hiding.length)
    setFoldedRows(
      view,
      [...folded].filter((first) => !hiding.includes(first)),
    );
}

/** The first rows of the blocks that are folded. */
export function foldedRows(view: EditorView): number[] {
  return [...view.state.field(foldField).folded];
}

export function setFoldedRows(view: EditorView, rows: readonly number[]): void {
  view.dispatch({ effects: setFolded.of(new Set(rows)) });
}

/** Unfolds every block, or folds them all if none is folded. */
export function toggleAllFolds(view: EditorView): void {
  const { blocks, folded } = view.state.field(foldField);
  view.dispatch({ effects: setFolded.of(new Set(folded.size ? [] : blocks.keys())) });
}

export function folds(listing: Listing): Extension {
  const blocks = new Map<number, number>();
  const folded = new Set<number>();
  for (const [first, last, startsFolded] of entriesOf(listing.outline.folds, 3)) {
    blocks.set(first, last);
    if (startsFolded) folded.add(first);
  }
  const cellOf = (first: number, last: number) => {
    if (last > first) return textCell("fold-toggle is-folded", "", "Unfold");
    return blocks.has(first) ? textCell("fold-toggle", "", "Fold") : undefined;
  };
  return [
    foldField.init(() => ({ blocks, folded })),
    rowGutter("fold-gutter", cellOf, {
      mousedown(view, { from }) {
        if (blocks.has(rowAt(view, from))) toggleFold(view, rowAt(view, from));
        return true;
      },
    }),
  ];
}
