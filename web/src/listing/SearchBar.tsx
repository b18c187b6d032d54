import { number } from "../text";
import { Button } from "../widgets/controls";
import { Icon } from "../widgets/Icon";
import { currentMatch, goToMatch, isRegex, isSearching, matches, query, stepMatch } from "./search";

function countText(): string {
  const { starts, problem, isCutShort } = matches.value;
  if (problem) return "Bad pattern";
  if (starts.length === 0) return query.value ? "No matches" : "";
  const current = Math.min(currentMatch.value + 1, starts.length);
  return `${number(current)} of ${number(starts.length)}${isCutShort ? "+" : ""}`;
}

function close(): void {
  isSearching.value = false;
}

function onKeyDown(event: KeyboardEvent): void {
  if (event.key === "Enter") stepMatch(event.shiftKey ? -1 : 1);
  if (event.key === "Escape") close();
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
          placeholder="Search the listing"
          autocomplete="off"
          spellcheck={false}
          value={query.value}
          onKeyDown={onKeyDown}
          onInput={(event) => {
            query.value = event.currentTarget.value;
            goToMatch(0);
          }}
        />
      </label>
      <output class="search-count" title={matches.value.problem}>
        {countText()}
      </output>
      <Button
        title="Regular expression"
        pressed={isRegex.value}
        onClick={() => {
          isRegex.value = !isRegex.value;
          goToMatch(0);
        }}
      >
        .*
      </Button>
      <Button title="Previous match" icon="up" onClick={() => stepMatch(-1)} />
      <Button title="Next match" icon="down" onClick={() => stepMatch(1)} />
      <Button title="Close the search" icon="close" onClick={close} />
    </search>
  );
}
