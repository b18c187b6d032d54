/** The column beside the listing that names each instruction's variables and members. */

import type { Extension, Line } from "@codemirror/state";
import { Decoration, EditorView, gutter, ViewPlugin } from "@codemirror/view";
import { type Signal, signal } from "@preact/signals";
import { drawnLines, redrawOn } from "../editor/editor";
import { Cell, element } from "../editor/gutters";
import type { Listing } from "../listing/model";
import { shown } from "../state/listing";
import { commentOf, type Word, wordsOf } from "./names";
import { hasRoomForNames, selectedVariable, wantsNameColumn } from "./state";

/** In characters. */
const LEAST_WIDTH = 16;
/** The blank columns before the comment that nearly every instruction has, and that most have. */
const SLACK = { sure: 7, likely: 15 };
/** What a row's own padding takes. */
const MARGIN = 1;
const BESIDE_CELL = Decoration.line({ class: "has-name-cell" });

/** Unlike a button, a link is inline, so a long one is cut short and not left out. */
function drawWord({ text, link }: Word): Node | string {
  if (!link) return text;
  const { className, title, follow } = link;
  return Object.assign(document.createElement("a"), {
    className,
    title,
    textContent: text,
    onclick: follow,
  });
}

/** A row that reaches the column runs on through it and keeps its comment, so nothing is hidden. */
function endsBefore(listing: Listing, line: Line, column: number): boolean {
  const { from = line.length, to = line.length } = commentOf(listing, line) ?? {};
  return to === line.length && line.text.slice(0, from).replace(/ +; $/, "").length <= column;
}

function cellOf(listing: Listing, line: Line): Cell | null {
  const span = commentOf(listing, line);
  if (!span) return null;
  const title = line.text.slice(span.from, span.to);
  return new Cell(`${line.number} ${selectedVariable.peek()?.variable} ${title}`, () => {
    const cell = Object.assign(element("names"), { title });
    cell.append(...wordsOf(listing, line).map(drawWord));
    return cell;
  });
}

/** The column takes the room that the instructions leave. With too little, there is none. */
function fitColumn(listing: Listing, start: Signal<number>): Extension {
  let commentsStart = Number.POSITIVE_INFINITY;
  const measure = {
    read(view: EditorView) {
      for (const line of drawnLines(view))
        commentsStart = Math.min(commentsStart, commentOf(listing, line)?.from ?? commentsStart);
      const pixels = view.scrollDOM.clientWidth - view.contentDOM.offsetLeft;
      return Math.floor(pixels / view.defaultCharacterWidth);
    },
    write(columns: number, { scrollDOM }: EditorView) {
      const room = columns - commentsStart;
      hasRoomForNames.value = room + SLACK.likely >= LEAST_WIDTH;
      const isShown = !shown.peek()?.before && (wantsNameColumn.peek() ?? hasRoomForNames.peek());
      const width = Math.max(room + SLACK.sure, LEAST_WIDTH);
      scrollDOM.classList.toggle("has-name-column", isShown);
      scrollDOM.style.setProperty("--names-width", `${width}ch`);
      start.value = isShown ? columns - width - MARGIN : -1;
    },
  };
  return ViewPlugin.define((view) => ({
    update: () => view.requestMeasure(measure),
    destroy: () => view.scrollDOM.classList.remove("has-name-column"),
  }));
}

/** The names are links in the rows' own comments too. */
function followComment(listing: Listing, view: EditorView, event: MouseEvent): void {
  const isComment = (event.target as Element).closest(".token-variables");
  const position = isComment && getSelection()?.isCollapsed ? view.posAtCoords(event) : null;
  if (position === null) return;
  const line = view.state.doc.lineAt(position);
  const column = position - line.from;
  const words = wordsOf(listing, line).filter(({ link }) => link);
  words.find(({ from, text }) => from <= column && column <= from + text.length)?.link?.follow();
}

/** The rows keep their comments, for searching and copying, but the column hides them. */
export function nameColumn(listing: Listing): Extension {
  if (!listing.outline.has_names) return [];
  const start = signal(-1);
  const hasCell = (line: Line) => endsBefore(listing, line, start.peek());
  return [
    gutter({
      class: "name-column",
      side: "after",
      lineMarkerChange: () => true,
      lineMarker(view, { from, to }) {
        const line = view.state.doc.lineAt(from);
        return line.to === to && hasCell(line) ? cellOf(listing, line) : null;
      },
    }),
    EditorView.decorations.of((view) =>
      Decoration.set(
        drawnLines(view)
          .filter(hasCell)
          .map(({ from }) => BESIDE_CELL.range(from)),
      ),
    ),
    fitColumn(listing, start),
    EditorView.domEventObservers({ click: (event, view) => followComment(listing, view, event) }),
    redrawOn(() => [selectedVariable.value, wantsNameColumn.value, start.value]),
  ];
}
