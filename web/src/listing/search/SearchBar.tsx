/** It stands under the listing, where it covers no match. */
import { number } from "../../base/text";
import { Button } from "../../widgets/controls";
import { Icon } from "../../widgets/Icon";
import { focusListing } from "../commands";
import { beginTyping, closeSearch, searchFor, stepMatch } from "./commands";
import { currentMatch, isRegex, isSearching, matches, query, search } from "./state";

function countText(): string {
  if (query.value === "") return "";
  if (search.busy.value) return "Searching…";
  if (search.failure.value) return "Can't search";
  const outcome = search.data.value?.outcome;
  if (outcome === "bad pattern") return "Bad pattern";
  if (outcome === "too hard") return "Stopped: too slow a pattern";
  const count = matches.value?.rows.length;
  if (!count) return "No matches";
  const all = number(count) + (matches.value?.isCutShort ? "+" : "");
  if (currentMatch.value === undefined) return `${all} ${count === 1 ? "match" : "matches"}`;
  return `${number(currentMatch.value + 1)} of ${all}`;
}

function onKeyDown(event: KeyboardEvent): void {
  if (event.key === "Escape") closeSearch();
  else if (event.key === "ArrowDown") stepMatch(1);
  else if (event.key === "ArrowUp" || (event.key === "Enter" && event.shiftKey)) stepMatch(-1);
  else if (event.key === "Enter") {
    // Typing goes to a match, but a search that was only opened again has not.
    if (currentMatch.value === undefined) searchFor(query.value, isRegex.value);
    focusListing();
  } else return;
  event.preventDefault();
}

export function SearchBar() {
  if (!isSearching.value) return null;
  return (
    <search class="search-bar">
      <label class="field">
        <Icon name="search" />
        <input
          id="search"
          aria-label="Search the listing"
          placeholder="Search, then Enter and n or N"
          autocomplete="off"
          spellcheck={false}
          value={query.value}
          onFocus={beginTyping}
          onKeyDown={onKeyDown}
          onInput={(event) => searchFor(event.currentTarget.value, isRegex.value)}
        />
      </label>
      <output class="search-count">{countText()}</output>
      <Button
        title="Regular expression"
        pressed={isRegex.value}
        onClick={() => {
          searchFor(query.value, !isRegex.value);
          document.getElementById("search")?.focus();
        }}
      >
        .*
      </Button>
      <Button title="Previous match" icon="up" onClick={() => stepMatch(-1)} />
      <Button title="Next match" icon="down" onClick={() => stepMatch(1)} />
      <Button title="Close the search" icon="close" onClick={closeSearch} />
    </search>
  );
}
