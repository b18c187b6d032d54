/** Chooses the left side of a comparison, heads both sides, and counts the differences. */

import type { Outline } from "../api/types";
import { BuildMenus } from "../bars/BuildMenus";
import { number } from "../base/text";
import { goToLandmark } from "../listing/commands";
import { input } from "../state/input";
import { shown } from "../state/listing";
import { against, isSavedIr } from "../state/options";
import { navigate, route } from "../state/route";
import { Button, type Choice, Menu } from "../widgets/controls";
import { useOneRow } from "../widgets/useOneRow";
import { dropPins } from "./pins";
import { namesOfBuilds } from "./sides";

const COMPACT_STYLES = ["is-brief", "is-tight"];

function leftSides(): Choice[] {
  const baseline = input.data.value?.baseline;
  return [
    ...(baseline ? [{ value: "baseline", label: namesOfBuilds()[0], detail: "the baseline" }] : []),
    ...(isSavedIr.value
      ? []
      : [
          { value: "options", label: "other options", detail: "the same input, built another way" },
        ]),
    { value: "pinned", label: "pinned", detail: "the listing as it is now, kept while you edit" },
  ];
}

function verdictOf({ changes }: Outline): string {
  const parts = ["changed", "removed", "added"].flatMap((kind) => {
    const count = changes.filter((change) => change.kind === kind).length;
    return count ? [`${number(count)} ${kind}`] : [];
  });
  return parts.join(", ") || "No differences";
}

export function SideHeadings() {
  const { headings, listing } = shown.value ?? {};
  if (!headings || !listing) return null;
  const [before, after] = headings;
  return (
    <div class="side-headings">
      <div>
        <h3 title={before}>{before}</h3>
      </div>
      <div>
        <h3 title={after}>{after}</h3>
        <output class="verdict">{verdictOf(listing.outline)}</output>
        <Button title="Previous change ([)" icon="up" onClick={() => goToLandmark(-1)} />
        <Button title="Next change (])" icon="down" onClick={() => goToLandmark(1)} />
      </div>
    </div>
  );
}

export function CompareBar() {
  const ignoresRegisters = route.value.registers === "ignore";
  return (
    <div
      class="toolbar compare-bar"
      role="toolbar"
      aria-label="Left side"
      ref={useOneRow(COMPACT_STYLES)}
    >
      <Menu
        label="Left side"
        value={against.value}
        choices={leftSides()}
        onChange={(vs) => {
          navigate({ vs });
          dropPins();
        }}
      />
      {against.value === "options" && <BuildMenus side="vs-" />}
      {against.value === "pinned" && (
        <Button title="Take the code as it is now for the left side" onClick={dropPins}>
          Pin again
        </Button>
      )}
      <div class="toolbar-group is-actions">
        {!isSavedIr.value && (
          <Button
            title="Hide differences in which registers were chosen"
            pressed={ignoresRegisters}
            onClick={() => navigate({ registers: ignoresRegisters ? undefined : "ignore" })}
          >
            <span class="switch" />
            Ignore registers
          </Button>
        )}
      </div>
    </div>
  );
}
