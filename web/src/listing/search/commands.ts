/** What the keyboard and the search bar's buttons do. */
import { batch } from "@preact/signals";
import { firstPassing } from "../../base/lists";
import { focusField } from "../../state/layout";
import { currentRow, focusListing } from "../commands";
import { currentMatch, goToMatch, isRegex, isSearching, query } from "./state";

/** Where the cursor was before typing began to move it. */
let origin = 0;

export function beginTyping(): void {
  origin = currentRow();
}

export function openSearch(): void {
  isSearching.value = true;
  focusField("search");
}

export function closeSearch(): void {
  isSearching.value = false;
  focusListing();
}

export function searchFor(text: string, asRegex: boolean): void {
  batch(() => {
    query.value = text;
    isRegex.value = asRegex;
    goToMatch(({ rows }) => firstPassing(rows, (row) => row >= origin));
  });
}

/** From the cursor, wherever that has been moved. It opens the last search again if need be. */
export function stepMatch(step: 1 | -1): void {
  if (query.value === "") return;
  batch(() => {
    isSearching.value = true;
    goToMatch(({ rows }) => {
      const [here, current] = [currentRow(), currentMatch.value];
      if (current !== undefined && rows[current] === here) return current + step;
      if (step > 0) return firstPassing(rows, (row) => row > here);
      return firstPassing(rows, (row) => row >= here) - 1;
    });
  });
}
