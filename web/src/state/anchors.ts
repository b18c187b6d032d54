/** Finds a row again in another listing of its function: another view, style or version. */

import { entriesOf } from "../base/lists";
import type { Listing } from "../listing/model";

/** A longer listing is searched only this many rows either way of where the row should be. */
const REACH = 5000;

/** What a row is known by, since its number holds only in its own listing. */
export interface Anchor {
  /** The listing's fingerprint. */
  listing: string;
  row: number;
  /** The source that it came from; see `originAt`. */
  origin?: Origin;
  text: string;
  /** How far down it is among the lines of that origin, from 0 to 1. */
  depth: number;
}

interface Origin {
  /** In the function itself. It counts from the definition, so that edits above don't change it. */
  line: number;
  /** The innermost function that was inlined there. */
  callee?: string;
}

const fingerprints = new WeakMap<Listing, string>();

/** Equal for listings with the same text. */
export function fingerprintOf(listing: Listing): string {
  const known = fingerprints.get(listing);
  if (known) return known;
  const { text } = listing;
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0;
  const fingerprint = `${text.length} ${hash}`;
  fingerprints.set(listing, fingerprint);
  return fingerprint;
}

function originAt(listing: Listing, row: number, definition: number): Origin | undefined {
  const chain = listing.chainAt(row);
  const outermost = chain.at(-1);
  const callee = chain.length > 1 ? chain[0]?.name : undefined;
  return outermost && { line: outermost.line - definition, callee };
}

function range(first: number, end: number): number[] {
  return Array.from({ length: end - first }, (_, i) => first + i);
}

/** The lines that came from an origin, or failing that from the nearest one that has any. */
function rowsNear(listing: Listing, wanted: Origin): number[] {
  const { runs, rows: count } = listing.outline;
  const definition = listing.definedAt?.line ?? 0;
  const starts = Array.from(entriesOf(runs, 2), ([row]) => row);
  const distances = starts.map((row) => {
    const origin = originAt(listing, row, definition);
    if (!origin) return Infinity;
    return 2 * Math.abs(origin.line - wanted.line) + Number(origin.callee !== wanted.callee);
  });
  const least = distances.reduce((a, b) => Math.min(a, b), Number.MAX_VALUE);
  const rows = starts.flatMap((row, i) =>
    distances[i] === least ? range(row, starts[i + 1] ?? count) : [],
  );
  const asides = new Set(listing.outline.asides);
  const lines = rows.filter((row) => !asides.has(row));
  return lines.length ? lines : rows;
}

function textsOf(listing: Listing, rows: readonly number[]): string[] {
  const { text } = listing;
  let [row, start] = [0, 0];
  return rows.map((wanted) => {
    for (; row < wanted; row++) start = text.indexOf("\n", start) + 1;
    return text.slice(start, text.indexOf("\n", start));
  });
}

/** Its words, and each pair of neighbours, so that the order of operands counts. */
function termsOf(text: string): Set<string> {
  const words = text.toLowerCase().match(/[\w.$]+/g) ?? [];
  return new Set(words.flatMap((word, i) => [word, `${word} ${words[i + 1] ?? ""}`]));
}

export function anchorAt(listing: Listing, row: number): Anchor {
  const origin = originAt(listing, row, listing.definedAt?.line ?? 0);
  const siblings = origin ? rowsNear(listing, origin) : [];
  const above = siblings.filter((sibling) => sibling < row).length;
  const depth = origin ? above / siblings.length : row / listing.outline.rows;
  const [text = ""] = textsOf(listing, [row]);
  return { listing: fingerprintOf(listing), row, origin, text, depth };
}

/** Of the rows from the same source, the one that reads most alike. */
export function findAnchor(listing: Listing, anchor: Anchor): number | undefined {
  if (anchor.listing === fingerprintOf(listing)) return anchor.row;
  const siblings = anchor.origin ? rowsNear(listing, anchor.origin) : [];
  const all = siblings.length ? siblings : range(0, listing.outline.rows);
  const expected = Math.round(anchor.depth * all.length);
  const first = Math.max(expected - REACH, 0);
  const rows = all.slice(first, expected + REACH);
  const wanted = [...termsOf(anchor.text)];
  let best: { row?: number; score: number } = { score: -Infinity };
  textsOf(listing, rows).forEach((text, i) => {
    const terms = termsOf(text);
    const shared = wanted.filter((term) => terms.has(term)).length;
    // With no source to go by, only the text can say that it is the same code.
    if (!siblings.length && 2 * shared <= wanted.length) return;
    const score = shared - Math.abs(first + i - expected) / all.length;
    if (score > best.score) best = { row: rows[i], score };
  });
  return best.row;
}
