/** The words of an instruction's comment, and where a click on each leads. */

import type { Line } from "@codemirror/state";
import type { Span } from "../api/types";
import { classes } from "../base/text";
import { dock } from "../dock/state";
import type { Listing } from "../listing/model";
import { isOfInput } from "../state/listing";
import { chooseVariable, selectedIn } from "./state";

/** A path of members, with the `->` or `.` before it, or else a name. */
const WORD = /((?:(?:->|\.)(?:\{.*?\}|[\p{L}\p{N}_$#]+))+|[\p{L}\p{N}_$]+)/u;

export interface Word {
  text: string;
  /** Its column in the row. */
  from: number;
  link?: { className: string; title: string; follow(): void };
}

export function commentOf(listing: Listing, line: Line): Span | undefined {
  return listing.spansAt(line.number - 1).find(({ kind }) => kind === "variables");
}

/** A path that goes through pointers ends in the member, and the rest of it is of other structs. */
function memberLink({ type, type_file: file, member = "" }: Span, word: string): Word["link"] {
  const path = word.replace(/^(->|\.)/, "");
  if (!type || path === word || !(member.includes(path) || path.endsWith(member))) return undefined;
  const follow = () => {
    dock.value = { kind: "layout", type, file, member };
  };
  return { className: "member-name", title: `Show the layout of ${type}`, follow };
}

/** Of namesakes, it is the one in the register that was last named, and else the innermost. */
function variableLink(listing: Listing, span: Span, word: string, before: string): Word["link"] {
  const named = span.variables?.filter(({ name }) => name === word) ?? [];
  const register = before.match(/(\w+): [^:]*$/)?.[1];
  const { number } = named.findLast((it) => it.register === register) ?? named.at(-1) ?? {};
  if (number === undefined) return undefined;
  return {
    className: classes(number === selectedIn(listing)?.variable && "is-variable"),
    title: `Show where ${word} is`,
    follow: () => chooseVariable({ listing, number }),
  };
}

export function wordsOf(listing: Listing, line: Line): Word[] {
  const span = commentOf(listing, line);
  if (!span) return [];
  const hasLayouts = isOfInput(listing);
  let before = "";
  return line.text
    .slice(span.from, span.to)
    .split(WORD)
    .map((text) => {
      const link =
        (hasLayouts && memberLink(span, text)) || variableLink(listing, span, text, before);
      const from = span.from + before.length;
      before += text;
      return { text, from, link };
    });
}
