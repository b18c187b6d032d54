/** Which functions the tree's filter lets through, and which of them it most likely means. */
import { fileName } from "../base/text";
import type { Entry } from "./catalogue";

function wordsOf(filter: string): string[] {
  return filter.split(/\s+/).filter(Boolean);
}

/** A folder counts only for a word with a slash, as every path has much the same ones. */
function namesFile(word: string, path: string): boolean {
  return (word.includes("/") ? path : fileName(path)).toLowerCase().includes(word);
}

/** Every word must be in the function's name or its file's, in any order. */
export function matcherOf(filter: string): ((entry: Entry) => boolean) | undefined {
  const words = wordsOf(filter.toLowerCase());
  if (words.length === 0) return undefined;
  // Entries come file by file, so this is seldom worked out anew.
  let file: string | undefined;
  let needed = words;
  return (entry) => {
    if (entry.file !== file) needed = words.filter((word) => !namesFile(word, entry.file));
    file = entry.file;
    return needed.every((word) => entry.haystack.includes(word));
  };
}

/** From 5, for the whole name as it is spelled, down to 0 for a word that is not in it. */
function closeness({ name, symbol, scopes, leaf, lowerLeaf, haystack }: Entry, word: string) {
  const lower = word.toLowerCase();
  if (!haystack.includes(lower)) return 0;
  if (word === name || word === symbol) return 5;
  const own = lower.split("::").at(-1) ?? "";
  if (!lowerLeaf.startsWith(own)) return 1;
  // Template arguments are no part of what people type.
  if (/^[^<[]/.test(lowerLeaf.slice(own.length))) return 2;
  return [...scopes, leaf.slice(0, own.length)].join("::") === word
    ? 5
    : leaf.startsWith(word)
      ? 4
      : 3;
}

/** Higher is likelier. Of those that are named as closely, one that has code comes first. */
export function scorerOf(filter: string): (entry: Entry) => number {
  const words = wordsOf(filter);
  return (entry) =>
    words.reduce((sum, word) => sum + 2 * closeness(entry, word), Number(!entry.absence_kind));
}
