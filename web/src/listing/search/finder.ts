/**
 * The worker that finds a pattern in listings. A regular expression can take for ever, and only a
 * worker can be stopped in the middle of one.
 */
import { firstPassing } from "../../base/lists";

const MAX_MATCHES = 1_000_000;

/** A listing's text, and its outline's `wraps`. */
export interface Page {
  text: string;
  wraps: number[];
}

/** With no `pages`, it is about those of the request before. */
export interface FindRequest {
  pattern: string;
  pages?: Page[];
}

/** Columns of a table, ordered by row and then by side. Starts and ends are offsets in the text. */
export interface Matches {
  rows: Uint32Array;
  sides: Uint32Array;
  starts: Uint32Array;
  ends: Uint32Array;
  isCutShort: boolean;
}

/** Each request gets both, in this order. */
export type FindReply = "started" | Matches | "bad pattern" | "too hard";

/** A page with each wrapped remark on one line. */
interface Unwrapped {
  text: string;
  /** Offsets in the page. */
  rowStarts: number[];
  /** From each of these offsets in `text` on, the page is so many characters ahead. */
  cuts: { at: number; ahead: number }[];
}

function unwrap({ text, wraps }: Page): Unwrapped {
  const rowStarts = [0];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1))
    rowStarts.push(at + 1);
  const pieces: string[] = [];
  const cuts = [{ at: 0, ahead: 0 }];
  let from = 0;
  let ahead = 0;
  for (let i = 0; i < wraps.length; i += 2) {
    const [start = 0, column = 0] = [rowStarts[wraps[i] ?? 0], wraps[i + 1]];
    pieces.push(text.slice(from, start - 1));
    from = start + column;
    ahead += column;
    cuts.push({ at: from - ahead, ahead });
  }
  return { text: [...pieces, text.slice(from)].join(" "), rowStarts, cuts };
}

type Match = [row: number, side: number, start: number, end: number];

function findIn({ text, rowStarts, cuts }: Unwrapped, side: number, pattern: RegExp): Match[] {
  const inPage = (offset: number) =>
    offset + (cuts[firstPassing(cuts, ({ at }) => at > offset) - 1]?.ahead ?? 0);
  const matches: Match[] = [];
  let row = 0;
  for (const { index, 0: found } of text.matchAll(pattern)) {
    if (found === "") continue;
    const start = inPage(index);
    while ((rowStarts[row + 1] ?? Infinity) <= start) row++;
    if (matches.push([row, side, start, inPage(index + found.length - 1) + 1]) > MAX_MATCHES) break;
  }
  return matches;
}

function find(pages: Unwrapped[], source: string): FindReply {
  try {
    const pattern = new RegExp(source, "gim");
    const all = pages.flatMap((page, side) => findIn(page, side, pattern));
    const kept = all.sort((a, b) => a[0] - b[0]).slice(0, MAX_MATCHES);
    const column = (i: 0 | 1 | 2 | 3) => Uint32Array.from(kept, (match) => match[i]);
    const isCutShort = kept.length < all.length;
    return { rows: column(0), sides: column(1), starts: column(2), ends: column(3), isCutShort };
  } catch (error) {
    return error instanceof SyntaxError ? "bad pattern" : "too hard";
  }
}

let unwrapped: Unwrapped[] = [];

addEventListener("message", ({ data }: MessageEvent<FindRequest>) => {
  if (data.pages) unwrapped = data.pages.map(unwrap);
  postMessage("started" satisfies FindReply);
  postMessage(find(unwrapped, data.pattern));
});
