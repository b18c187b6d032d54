/** Finding text in the listing, without regard to case. */
import { computed, signal } from "@preact/signals";
import { focusField } from "../state/layout";
import { shown } from "../state/listing";
import { firstPassing } from "./bisect";

const MAX_MATCHES = 1_000_000;

export const isSearching = signal(false);
export const query = signal("");
export const isRegex = signal(false);
export const currentMatch = signal(0);

/** Offsets into the listing's text, which are also positions in its editor. */
interface Matches {
  starts: number[];
  ends: number[];
  isCutShort?: boolean;
  problem?: string;
}

function find(text: string, source: string): Matches {
  const matches: Matches = { starts: [], ends: [] };
  try {
    for (const { index, 0: found } of text.matchAll(new RegExp(source, "gim"))) {
      if (found === "") continue;
      if (matches.starts.length === MAX_MATCHES) return { ...matches, isCutShort: true };
      matches.starts.push(index);
      matches.ends.push(index + found.length);
    }
  } catch (error) {
    matches.problem = (error as Error).message;
  }
  return matches;
}

export const matches = computed<Matches>(() => {
  const text = shown.value?.listing.text;
  if (!text || !isSearching.value || query.value === "") return { starts: [], ends: [] };
  // Operands are aligned with spaces, which nobody counts when typing.
  const literal = query.value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/ +/g, " +");
  return find(text, isRegex.value ? query.value : literal);
});

/** The index of the first match that ends after an offset. */
export function firstMatchAfter(offset: number): number {
  return firstPassing(matches.peek().ends, (end) => end > offset);
}

/** Setting this scrolls to the current match. */
export const matchRequests = signal(0);

export function goToMatch(index: number): void {
  const count = matches.value.starts.length;
  currentMatch.value = count ? (index + count) % count : 0;
  matchRequests.value++;
}

export function stepMatch(step: 1 | -1): void {
  goToMatch(currentMatch.value + step);
}

export function openSearch(): void {
  isSearching.value = true;
  focusField("search");
}
