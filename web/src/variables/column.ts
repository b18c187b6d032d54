/** The column beside the listing that names each instruction's variables and members. */
import type { Extension } from "@codemirror/state";
import { EditorView, gutter, ViewPlugin } from "@codemirror/view";
import { drawnLines, redrawOn } from "../editor/editor";
import { Cell, element, textCell } from "../editor/gutters";
import type { Listing } from "../listing/model";
import { shown } from "../state/listing";
import { commentOf, type Word, wordsOf } from "./names";
import { hasRoomForNames, selectedVariable, wantsNameColumn } from "./state";

/** In characters. */
const WIDTH = { least: 14, most: 44 };
/** Most instructions end so many characters before their comments start. */
const SLACK = 13;
/** Rows that have such spans are no code, and run on under the column. */
const PROSE = ["heading", "summary", "loop", "remark", "place", "aside"];
const BLANK = textCell("names", "");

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

function cellOf(listing: Listing, view: EditorView, position: number): Cell | null {
  const line = view.state.doc.lineAt(position);
  const span = commentOf(listing, line);
  if (!span)
    return listing.spansAt(line.number - 1).some(({ kind }) => PROSE.includes(kind)) ? null : BLANK;
  const title = line.text.slice(span.from, span.to);
  return new Cell(`${line.number} ${selectedVariable.peek()?.variable} ${title}`, () => {
    const cell = Object.assign(element("names"), { title });
    cell.append(...wordsOf(listing, line).map(drawWord));
    return cell;
  });
}

/** The column takes the room that the instructions leave. With too little, there is none. */
function fitColumn(listing: Listing): Extension {
  let commentsStart = Number.POSITIVE_INFINITY;
  const measure = {
    read(view: EditorView) {
      for (const line of drawnLines(view))
        commentsStart = Math.min(commentsStart, commentOf(listing, line)?.from ?? commentsStart);
      const room = view.scrollDOM.clientWidth - view.contentDOM.offsetLeft;
      return Math.floor(room / view.defaultCharacterWidth) - commentsStart + SLACK;
    },
    write(room: number, { scrollDOM }: EditorView) {
      hasRoomForNames.value = room >= WIDTH.least;
      const isShown = !shown.peek()?.before && (wantsNameColumn.peek() ?? room >= WIDTH.least);
      const width = Math.min(Math.max(room, WIDTH.least), WIDTH.most);
      scrollDOM.classList.toggle("has-name-column", isShown);
      scrollDOM.style.setProperty("--names-width", `${width}ch`);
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
  return [
    gutter({
      class: "name-column",
      side: "after",
      lineMarkerChange: () => true,
      lineMarker: (view, { from }) => cellOf(listing, view, from),
    }),
    fitColumn(listing),
    EditorView.domEventObservers({ click: (event, view) => followComment(listing, view, event) }),
    redrawOn(() => [selectedVariable.value, wantsNameColumn.value]),
  ];
}
