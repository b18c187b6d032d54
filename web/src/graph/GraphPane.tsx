/** The control-flow graph of the function on show, with its controls and its legend. */

import { classes, counted, sentence } from "../base/text";
import { shown } from "../state/listing";
import { navigate } from "../state/route";
import { Button } from "../widgets/controls";
import { Canvas } from "./Canvas";
import { centre, scaleToFit, zoom } from "./camera";
import type { Picture } from "./picture";
import { foldsCold, graphPlace, picture, toggleColdBlocks } from "./state";
import type { Sense } from "./types";

const ZOOM_STEP = 1.5;
const NAMED_SENSES: Sense[] = ["taken", "not taken", "case", "unwind"];

function Legend({ drawn }: { drawn: Picture }) {
  const { name, blocks } = drawn.graph;
  const isOneOfMany = drawn.listing.outline.sections.length > 1;
  return (
    <ul class="graph-legend" aria-label="Legend">
      <li title={name}>
        {isOneOfMany && <b>{name} </b>}
        {counted(blocks.length, "block")}
      </li>
      {NAMED_SENSES.filter((sense) => drawn.arrows.some((it) => it.sense === sense)).map(
        (sense) => (
          <li key={sense} data-sense={sense}>
            {sense}
          </li>
        ),
      )}
    </ul>
  );
}

function Controls({ drawn: { graph, bounds } }: { drawn: Picture }) {
  const isBeside = graphPlace.value === "beside";
  return (
    <div class="graph-controls" role="toolbar" aria-label="Graph">
      {graph.blocks.some((block) => block.fold !== undefined) && (
        <Button
          title="Fold the blocks that have almost no samples"
          pressed={foldsCold.value}
          onClick={toggleColdBlocks}
        >
          <span class="switch" />
          Fold cold
        </Button>
      )}
      <Button
        title="Show the listing beside the graph, in place of the source"
        pressed={isBeside}
        onClick={() => navigate({ graph: isBeside ? "over" : "beside" })}
      >
        <span class="switch" />
        Listing
      </Button>
      <Button title="Zoom out" icon="minus" onClick={() => zoom(1 / ZOOM_STEP)} />
      <Button title="Zoom in" icon="plus" onClick={() => zoom(ZOOM_STEP)} />
      <Button
        title="Show the whole graph"
        icon="fit"
        onClick={() => centre(bounds, bounds, scaleToFit(bounds))}
      />
    </div>
  );
}

function placeholder(): string {
  const failure = picture.failure.value;
  if (picture.busy.value) return "Laying out the graph…";
  return failure ? sentence(failure.message) : "This listing has no blocks of code.";
}

export function GraphPane() {
  const latest = picture.failure.value ? undefined : picture.data.value;
  const drawn = latest?.listing === shown.value?.listing ? latest : undefined;
  return (
    <section
      class={classes("pane graph-pane", `is-${graphPlace.value}`)}
      aria-label="Control-flow graph"
      aria-busy={picture.busy.value}
    >
      {drawn && <Canvas picture={drawn} />}
      {drawn && (
        <footer class="graph-bar">
          <Legend drawn={drawn} />
          <Controls drawn={drawn} />
        </footer>
      )}
      {!drawn && shown.value && <p class="hint is-centred">{placeholder()}</p>}
    </section>
  );
}
