/** The column beside the listing that names each instruction's variables and members. */
import type { Extension } from "@codemirror/state";
import { gutter } from "@codemirror/view";
import type { Span } from "../api/types";
import { dock } from "../dock/state";
import { redrawOn } from "../editor/editor";
import { Cell, element, textCell } from "../editor/gutters";
import type { Listing } from "../listing/model";
import { classes } from "../text";
import { chooseVariable, selectedVariable } from "./state";

/** A word, with the `->` or `.` before it if it has one, or a set of members. */
const WORD = /((?:(?:->|\.)(?:\{.*?\}|[\p{L}\p{N}_$#]+))+|[\p{L}\p{N}_$]+)/u;

/** Rows that have such spans are no code, and run on under the column. */
const WORDS = ["heading", "summary", "loop", "remark", "place", "aside"];
const BLANK = textCell("names", "");

/** Unlike a button, it is inline, so a long one is cut short and not left out. */
function link(className: string, text: string, title: string, onclick: () => void): HTMLElement {
  const properties = { className, textContent: text, title, onclick };
  return Object.assign(document.createElement("a"), properties);
}

function nodeOf(listing: Listing, span: Span, word: string, before: string): Node | string {
  const { type, member = "" } = span;
  const own = word.replace(/^(->|\.)/, "");
  // A path that goes through pointers ends in the member, and the rest of it is of other structs.
  if (type && own !== word && (member.includes(own) || own.endsWith(member)))
    return link("member-name", word, `Show the layout of ${type}`, () => {
      dock.value = { kind: "layout", type, member };
    });
  const named = span.variables?.filter(({ name }) => name === word) ?? [];
  const variable = named.findLast((it) => before.includes(`${it.register}: `)) ?? named.at(-1);
  if (!variable) return word;
  const { number } = variable;
  const className = classes(
    "variable-name",
    number === selectedVariable.peek()?.variable && "is-variable",
  );
  return link(className, word, `Show where ${word} is`, () => chooseVariable({ listing, number }));
}

function drawNames(listing: Listing, span: Span, text: string): HTMLElement {
  const cell = Object.assign(element("names"), { title: text });
  let before = "";
  for (const word of text.split(WORD)) {
    cell.append(nodeOf(listing, span, word, before));
    before += word;
  }
  return cell;
}

/** The rows keep their comments, for searching and copying, but the column hides them. */
export function nameColumn(listing: Listing): Extension {
  if (!listing.outline.has_names) return [];
  return [
    gutter({
      class: "name-column",
      side: "after",
      lineMarkerChange: () => true,
      lineMarker(view, { from }) {
        const line = view.state.doc.lineAt(from);
        const spans = listing.spansAt(line.number - 1);
        const span = spans.find(({ kind }) => kind === "variables");
        if (!span) return spans.some(({ kind }) => WORDS.includes(kind)) ? null : BLANK;
        const text = line.text.slice(span.from, span.to);
        const key = `${line.number} ${selectedVariable.peek()?.variable} ${text}`;
        return new Cell(key, () => drawNames(listing, span, text));
      },
    }),
    redrawOn(() => selectedVariable.value),
  ];
}
