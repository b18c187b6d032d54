/** Highlights the selected variable: in the source, in instructions, and wherever it is kept. */

import type { Extension, Line, Range } from "@codemirror/state";
import { Decoration, EditorView, gutter } from "@codemirror/view";
import { entriesOf } from "../base/lists";
import { drawnLines, redrawOn, rowAt } from "../editor/editor";
import { textCell } from "../editor/gutters";
import type { Listing } from "../listing/model";
import { commentOf } from "./names";
import { selectedIn, selectedVariable, type Variable } from "./state";

const LIT = Decoration.mark({ class: "is-variable" });
/** As Intel and ARM write one, or as AT&T and RISC-V do. */
const MEMORY_OPERAND = /-?\d*\[[^\]]*\]|-?\w*\(%?\w[^)]*\)/;
/** Comments and strings are matched only to be passed over, and so are members. */
const SOURCE_WORD = /\/\/.*|\/\*.*?(\*\/|$)|"(\\.|[^"])*"|(->|(?<!\.)\.(?!\.))?[\p{L}\p{N}_$]+/gu;

export const placeName = (register: string | undefined) => register ?? "stack";

function highlightsOf(
  highlightLine: (variable: Variable, line: Line) => Range<Decoration>[],
): Extension {
  return [
    EditorView.decorations.of((view) => {
      const variable = selectedVariable.peek();
      const ranges = variable
        ? drawnLines(view).flatMap((line) => highlightLine(variable, line))
        : [];
      return Decoration.set(ranges, true);
    }),
    redrawOn(() => selectedVariable.value),
  ];
}

function isInScope({ line: first, last_line, shadows }: Variable, line: number): boolean {
  const isShadowed = [...entriesOf(shadows, 2)].some(([from, to]) => from <= line && line <= to);
  return first <= line && line <= last_line && !isShadowed;
}

export function variableInSource(file: string): Extension {
  return highlightsOf((variable, { number, text, from }) => {
    if (variable.file !== file || !isInScope(variable, number)) return [];
    return [...text.matchAll(SOURCE_WORD)]
      .filter(([word]) => word === variable.name)
      .map(({ index }) => LIT.range(from + index, from + index + variable.name.length));
  });
}

function highlightUses(listing: Listing, line: Line): Range<Decoration>[] {
  const uses = selectedIn(listing)?.uses ?? [];
  const row = line.number - 1;
  const registers = uses.filter((use) => use.row === row).map((use) => use.register);
  if (registers.length === 0) return [];
  const spans = listing.spansAt(row);
  const ranges = spans
    .filter(({ from, to }) => registers.includes(line.text.slice(from, to).replace(/^%|\..*/g, "")))
    .map(({ from, to }) => LIT.range(line.from + from, line.from + to));
  const code = line.text.slice(0, commentOf(listing, line)?.from);
  const memory = registers.includes(undefined) ? MEMORY_OPERAND.exec(code) : null;
  if (!memory) return ranges;
  const start = line.from + memory.index;
  return [...ranges, LIT.range(start, start + memory[0].length)];
}

function placesAt(listing: Listing, row: number): string {
  const stays = selectedIn(listing)?.stays.filter((it) => it.first <= row && row <= it.last);
  return [...new Set(stays?.map((stay) => placeName(stay.register)))].join(" ");
}

/** A bar beside the rows before which the variable has a place, headed by that place. */
const stayGutter = (listing: Listing) =>
  gutter({
    class: "stay-gutter",
    side: "after",
    lineMarkerChange: () => true,
    lineMarker(view, { from }) {
      const row = rowAt(view, from);
      const places = placesAt(listing, row);
      const isRemark = listing
        .spansAt(row)
        .some(({ kind }) => kind === "remark" || kind === "loop");
      if (!places || isRemark) return null;
      const title = `${selectedVariable.peek()?.name} is here: ${places}`;
      return textCell(
        places === placesAt(listing, row - 1) ? "stay" : "stay is-new",
        places,
        title,
      );
    },
  });

export function variableInListing(listing: Listing): Extension {
  if (!listing.outline.has_names) return [];
  return [highlightsOf((_, line) => highlightUses(listing, line)), stayGutter(listing)];
}
