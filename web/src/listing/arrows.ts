/** Draws branch arrows in a gutter, a slice for each row. They light on hover and jump on click. */
import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { signal } from "@preact/signals";
import { classes } from "../base/text";
import { redrawOn, rowOfEvent } from "../editor/editor";
import { Cell, rowGutter } from "../editor/gutters";
import { goToRow } from "../state/focus";
import { type Arrow, ArrowIndex } from "./arrowIndex";
import type { Listing } from "./model";

// In units of which a row is 20 high.
const ROW = 20;
const MIDDLE = ROW / 2;
const LANE = 7;
const TIP = 12;
const BEND = 5;

/** The arrow under the pointer, or all those of the row that it is on. */
const lit = signal<{ listing: Listing; arrows: readonly Arrow[] }>();

export function endsLitArrow(listing: Listing, row: number): boolean {
  const now = lit.peek();
  const isEnd = ({ target, sources }: Arrow) => target === row || sources.includes(row);
  return now?.listing === listing && now.arrows.some(isEnd);
}

/** The part of an arrow that is beside the rows from `first` to `last`. */
function pathOf(arrow: Arrow, first: number, last: number, width: number): string {
  const isWithin = (row: number) => row >= first && row <= last;
  const goesUp = arrow.top < first;
  const goesDown = arrow.bottom > last;
  const tip = width - 1;
  const head = isWithin(arrow.target) ? `M${tip - 4} ${MIDDLE - 3.5}l4 3.5l-4 3.5` : "";
  const x = arrow.lane === undefined ? tip - 7 : width - TIP - arrow.lane * LANE;
  const reach = arrow.lane === undefined ? BEND + 2 : MIDDLE;
  const turn = (side: 1 | -1) =>
    `M${x} ${MIDDLE + side * reach}V${MIDDLE + side * BEND}Q${x} ${MIDDLE} ${x + BEND} ${MIDDLE}H${tip}`;

  if (!goesUp && !goesDown) return "";
  if (!goesUp || !goesDown) return turn(goesUp ? -1 : 1) + head;
  const through = arrow.lane === undefined ? "" : `M${x} 0V${ROW}`;
  if (head) return `${through}M${x} ${MIDDLE}H${tip}${head}`;
  return arrow.sources.some(isWithin) ? through + turn(arrow.target < first ? -1 : 1) : through;
}

function svg(name: string, attributes: Record<string, string | number>): SVGElement {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, String(value));
  return node;
}

function cellOf(index: ArrowIndex, first: number, last: number, width: number): Cell | undefined {
  const arrows = index.endingAt(first).filter((arrow) => arrow.lane === undefined);
  for (let lane = 0; lane < index.laneCount; lane++) {
    const arrow = index.beside(lane, first, last);
    if (arrow) arrows.push(arrow);
  }
  if (arrows.length === 0) return undefined;
  // Above its target, an arrow only enters the loop.
  const isLooping = (arrow: Arrow) => arrow.repeats && last >= arrow.target;
  const isLit = (arrow: Arrow) => lit.peek()?.arrows.includes(arrow);
  const slices = arrows.map((arrow) => ({
    d: pathOf(arrow, first, last, width),
    class: classes("arrow", isLooping(arrow) && "is-loop", isLit(arrow) && "is-lit"),
    "data-target": arrow.target,
  }));
  return new Cell(JSON.stringify(slices), () => {
    const picture = svg("svg", { viewBox: `0 0 ${width} ${ROW}` });
    for (const slice of slices)
      picture.append(svg("path", { ...slice, class: "arrow-grip" }), svg("path", slice));
    return picture;
  });
}

export function arrows(listing: Listing): Extension {
  if (listing.outline.branches.length === 0) return [];
  const index = new ArrowIndex(listing.outline);
  const width = TIP + index.laneCount * LANE;
  const arrowOf = ({ target }: Event) => {
    const row = Number((target as Element).getAttribute("data-target") ?? -1);
    return index.endingAt(row).find((arrow) => arrow.target === row);
  };
  const light = (...some: (Arrow | undefined)[]) => {
    const arrows = some.filter((arrow) => arrow !== undefined);
    const before = lit.value?.arrows ?? [];
    if (arrows.length !== before.length || arrows.some((arrow, i) => arrow !== before[i]))
      lit.value = { listing, arrows };
    return false;
  };
  /** From its head, an arrow leads back to where it comes from. */
  const follow = (view: EditorView, event: Event) => {
    const arrow = arrowOf(event);
    const isAtHead = rowOfEvent(view, event as MouseEvent) === arrow?.target;
    if (arrow) goToRow(listing, (isAtHead ? arrow.sources[0] : undefined) ?? arrow.target);
    return arrow !== undefined;
  };
  return [
    EditorView.editorAttributes.of({ style: `--arrows-width: ${width / ROW}` }),
    rowGutter("arrow-gutter", (first, last) => cellOf(index, first, last, width), {
      mousemove: (_view, _line, event) => light(arrowOf(event)),
      mouseleave: () => light(),
      mousedown: (view, _line, event) => follow(view, event),
    }),
    EditorView.domEventHandlers({
      mousemove: (event, view) => light(...index.endingAt(rowOfEvent(view, event) ?? -1)),
      mouseleave: () => light(),
    }),
    redrawOn(() => lit.value),
  ];
}
