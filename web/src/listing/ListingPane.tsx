/** The tabs of the views, and under them the listing or the reason that there is none. */
import { GraphPane } from "../graph/GraphPane";
import { graphPlace } from "../graph/state";
import { CompareBar, SideHeadings } from "../panels/CompareBar";
import { Progress } from "../panels/Progress";
import { functions } from "../state/functions";
import { input } from "../state/input";
import { listingResource, problem, type Shown, shown } from "../state/listing";
import { against, mode } from "../state/options";
import { routeTarget } from "../state/route";
import { classes } from "../text";
import { VariableBar } from "../variables/VariableBar";
import { Button } from "../widgets/controls";
import { Icon } from "../widgets/Icon";
import { copyOutcome } from "./commands";
import { editors, ListingEditor } from "./ListingEditor";
import { openSearch } from "./search/commands";
import { SearchBar } from "./search/SearchBar";
import { ViewTabs } from "./ViewTabs";

function Notices() {
  const failure = problem.value;
  if (!failure)
    return (
      <>
        {shown.value?.warnings.map((warning) => (
          <p key={warning} class="notice is-warning">
            <Icon name="warning" />
            {warning}
          </p>
        ))}
      </>
    );
  return (
    <div class={classes("notice is-error", !shown.value && "is-alone")} role="alert">
      <p>
        <Icon name="warning" />
        <span>{failure.message}</span>
        {shown.value && (
          <span class="badge" title="The listing below is the last good one">
            Stale
          </span>
        )}
      </p>
      {failure.detail && <pre>{failure.detail}</pre>}
    </div>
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
        problem.value && "is-stale",
        listingResource.isOutdated.value && "is-outdated",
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
  const isCompiling = ["source", "project"].includes(input.data.value?.kind ?? "");
  const waits = listingResource.busy.value || (functions.busy.value && !routeTarget.value);
  if (problem.value) return null;
  if (waits) return <p class="hint is-centred">{isCompiling ? "Compiling…" : "Reading…"}</p>;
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
      {listingResource.busy.value && <Progress />}
      {copyOutcome.value === "refused" && (
        <p class="notice is-warning" role="status">
          <Icon name="warning" />
          The browser refused the clipboard. The listing is selected: press Ctrl C to copy it.
        </p>
      )}
      {shown.value && <SearchBar />}
    </section>
  );
}
