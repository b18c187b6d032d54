/** What is searched for, without regard to case, and which match the user is at. */
import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { selectRow } from "../../state/focus";
import { shown } from "../../state/listing";
import { resource } from "../../state/resource";
import type { Listing } from "../model";
import { find } from "./find";
import type { Matches } from "./finder";

export const isSearching = signal(false);
export const query = signal("");
export const isRegex = signal(false);

/** The listings on show, from the left. A match's side is an index of these. */
const listings = computed(() => {
  const { before, listing } = shown.value ?? {};
  return [before ?? [], listing ?? []].flat();
});

const pattern = computed(() => {
  if (!isSearching.value || query.value === "" || !shown.value) return undefined;
  if (isRegex.value) return query.value;
  // Operands are aligned with spaces, which nobody counts when typing.
  return query.value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/ +/g, " +");
});

export const search = resource(
  () =>
    pattern.value === undefined
      ? undefined
      : { source: pattern.value, ids: listings.value.map(({ outline }) => outline.id) },
  async ({ source }, signal) => {
    const searched = listings.value;
    return { searched, outcome: await find(searched, source, signal) };
  },
);

/** While the next search runs, those of the last stay, so that typing does not make them flicker. */
export const matches = computed(() => {
  const { searched, outcome } = search.data.value ?? {};
  const applies = pattern.value !== undefined && searched === listings.value;
  return applies && typeof outcome === "object" ? outcome : undefined;
});

export function listingOfMatch({ sides }: Matches, index: number): Listing | undefined {
  return listings.peek()[sides[index] ?? -1];
}

/** Setting this scrolls to the match. */
export const wantedMatch = signal<{ among: Matches; index: number }>();

export const currentMatch = computed(() =>
  wantedMatch.value?.among === matches.value ? wantedMatch.value?.index : undefined,
);

/** Gives the index of a match, which wraps around at either end. */
type Chooser = (found: Matches) => number;

const waiting = signal<Chooser[]>([]);

/** Moves the cursor to a match, once the search that is under way has ended. */
export function goToMatch(choose: Chooser): void {
  waiting.value = [...waiting.value, choose];
}

function choose(chooser: Chooser): void {
  const among = matches.value;
  if (!among?.rows.length) return;
  const index = (chooser(among) + among.rows.length) % among.rows.length;
  const listing = listingOfMatch(among, index);
  if (listing) selectRow(listing, among.rows[index] ?? 0);
  wantedMatch.value = { among, index };
}

effect(() => {
  const choosers = waiting.value;
  if (search.busy.value || choosers.length === 0) return;
  untracked(() => batch(() => choosers.forEach(choose)));
  waiting.value = [];
});
