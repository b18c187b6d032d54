import { sentence } from "../base/text";
import { dock, toggleFlame, toggleSize } from "../dock/state";
import { graphPlace, lackOfGraph, toggleGraph } from "../graph/state";
import { copyListing, copyOutcome } from "../listing/copy";
import { input } from "../state/input";
import { isFlameOpen, isSourceOpen, toggleSource } from "../state/layout";
import { shown } from "../state/listing";
import * as options from "../state/options";
import { navigate, route } from "../state/route";
import { lackOfSource } from "../state/source";
import { Button, type Choice, Menu } from "../widgets/controls";
import { useOneRow } from "../widgets/useOneRow";
import { BuildMenus } from "./BuildMenus";

const DISPLAY_MODES: Choice[] = ["plain", "enhanced", "coloured"].flatMap((mode) => [
  { value: `${mode} minimal`, label: sentence(mode), detail: "minimal debug information" },
  { value: `${mode} full`, label: `${sentence(mode)} + debug`, detail: "full debug information" },
]);

const COMPACT_STYLES = ["is-brief", "is-tight", "is-iconic"];

function chooseDisplay(value: string): void {
  const [mode, debug] = value.split(" ");
  navigate({
    mode: mode === "coloured" ? undefined : mode,
    debug: debug === "minimal" ? undefined : debug,
  });
}

function Actions() {
  const lackOfPane = options.against.value
    ? "a comparison takes the source's room"
    : graphPlace.value === "beside"
      ? "the graph takes the source's room"
      : lackOfSource.value;
  return (
    <div class="toolbar-group is-actions">
      {input.data.value?.has_profile && (
        <Button
          title="Flame graph (p)"
          icon="flame"
          pressed={isFlameOpen.value && !dock.value}
          onClick={toggleFlame}
        />
      )}
      {!(options.isSavedIr.value && lackOfSource.value) && (
        <Button
          title="The source beside the listing (s)"
          icon="source"
          pressed={isSourceOpen.value && !lackOfPane}
          lack={lackOfPane}
          onClick={toggleSource}
        />
      )}
      {!options.isSavedIr.value && (
        <Button
          title="llvm-mca's cycles for each iteration of the innermost loops (m)"
          icon="timer"
          pressed={options.timesLoops.value}
          lack={options.showsMachineCode.value ? undefined : "llvm-mca times only machine code"}
          onClick={options.toggleTiming}
        >
          Cycles
        </Button>
      )}
      <Button
        title="The control-flow graph (b)"
        icon="graph"
        pressed={graphPlace.value !== undefined}
        lack={lackOfGraph.value}
        onClick={toggleGraph}
      >
        Graph
      </Button>
      {!["assembly", "ir"].includes(input.data.value?.kind ?? "") && (
        <Button
          title="Where the bytes went (S)"
          icon="size"
          pressed={dock.value?.kind === "size"}
          onClick={toggleSize}
        >
          Size
        </Button>
      )}
      <Button
        title="Compare with other options or another build (d)"
        icon="compare"
        pressed={options.against.value !== undefined}
        onClick={options.toggleComparison}
      >
        Compare
      </Button>
      <Button
        title="Copy the listing as text (c)"
        icon={copyOutcome.value === "copied" ? "check" : "copy"}
        lack={shown.value ? undefined : "there is no listing"}
        onClick={copyListing}
      >
        <span class="is-dispensable">{copyOutcome.value === "copied" ? "Copied" : "Copy"}</span>
      </Button>
    </div>
  );
}

export function Toolbar() {
  return (
    <div class="toolbar" role="toolbar" aria-label="Options" ref={useOneRow(COMPACT_STYLES)}>
      {!options.isSavedIr.value && <BuildMenus side="" />}
      <Menu
        label="Display"
        isObvious
        value={`${options.mode.value} ${route.value.debug ?? "minimal"}`}
        choices={DISPLAY_MODES}
        onChange={chooseDisplay}
      />
      <Actions />
    </div>
  );
}
