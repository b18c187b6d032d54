/** The tabs of the views, and under them the listing or the reason that there is none. */

import { classes } from "../base/text";
import { CompareBar, SideHeadings } from "../compare/CompareBar";
import { GraphPane } from "../graph/GraphPane";
import { graphPlace } from "../graph/state";
import { functions } from "../state/functions";
import { isCompiled } from "../state/input";
import { listingResource, problem, type Shown, shown } from "../state/listing";
import { against, mode } from "../state/options";
import { routeTarget } from "../state/route";
import { VariableBar } from "../variables/VariableBar";
import { Button } from "../widgets/controls";
import { FailureNotice, Warning } from "../widgets/notices";
import { copyOutcome } from "./copy";
import { editors, ListingEditor } from "./ListingEditor";
import { ListingProgress } from "./ListingProgress";
import { openSearch } from "./search/commands";
import { SearchBar } from "./search/SearchBar";
import { ViewTabs } from "./ViewTabs";

function Notices() {
  const failure = problem.value;
  if (failure) return <FailureNotice failure={failure} isOverStale={shown.value !== undefined} />;
  return (
    <>
      {shown.value?.warnings.map((warning) => (
        <Warning key={warning}>{warning}</Warning>
      ))}
    </>
  );
}

function scrollInStep({ target }: Event): void {
  const scrollers = [editors.before?.scrollDOM, editors.after?.scrollDOM];
  const [leader, follower] = target === scrollers[0] ? scrollers : scrollers.reverse();
  if (leader === target && leader && follower && follower.scrollTop !== leader.scrollTop)
    follower.scrollTop = leader.scrollTop;
}

function ListingSides({ now }: { now: Shown }) {
  return (
    <div
      class={classes(
        `listing-sides view-${now.view}`,
        mode.value === "coloured" && "is-coloured",
        now.before && "is-comparison",
      )}
      onScrollCapture={scrollInStep}
    >
      {now.before && <ListingEditor listing={now.before} side="before" />}
      <ListingEditor listing={now.listing} side="after" />
      {graphPlace.value === "over" && <GraphPane />}
    </div>
  );
}

function Placeholder() {
  const waits = listingResource.busy.value || (functions.busy.value && !routeTarget.value);
  if (problem.value) return null;
  if (waits) return <p class="hint is-centred">{isCompiled.value ? "Compiling…" : "Reading…"}</p>;
  return <p class="hint is-centred">Choose a function.</p>;
}

export function ListingPane() {
  return (
    <section class="pane listing-pane" aria-busy={listingResource.busy.value}>
      <header class="pane-header">
        <ViewTabs />
        <Button title="Search the listing (/)" icon="search" onClick={openSearch} />
      </header>
      {against.value && <CompareBar />}
      <Notices />
      <SideHeadings />
      {shown.value ? <ListingSides now={shown.value} /> : <Placeholder />}
      <VariableBar />
      {listingResource.busy.value && <ListingProgress />}
      {copyOutcome.value === "refused" && (
        <Warning>
          The browser refused the clipboard. The listing is selected: press Ctrl C to copy it.
        </Warning>
      )}
      {shown.value && <SearchBar />}
    </section>
  );
}
