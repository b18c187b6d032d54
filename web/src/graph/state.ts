/** Whether the graph is shown, which function it is of, and which of its folds are open. */
import { computed, signal } from "@preact/signals";
import { fetchJson } from "../api/client";
import { cursor } from "../state/focus";
import { shown } from "../state/listing";
import { against, view } from "../state/options";
import { resource } from "../state/resource";
import { navigate, route } from "../state/route";
import { type Box, drawPicture, type Picture } from "./picture";
import type { Graph } from "./types";

export const lackOfGraph = computed(() => {
  if (against.value) return "a comparison has no graph";
  return ["remarks", "passes"].includes(view.value) ? "this view has no graph" : undefined;
});

/** It lies over the listing, or else beside that, where the source was. */
export const graphPlace = computed(() => {
  const place = route.value.graph;
  if (!place || lackOfGraph.value) return undefined;
  return place === "beside" ? "beside" : "over";
});

export function toggleGraph(): void {
  if (!lackOfGraph.value) navigate({ graph: graphPlace.value ? undefined : "over" });
}

/** The row that the graph keeps in sight. */
export const focusedRow = computed(() => {
  const listing = shown.value?.listing;
  return cursor.value?.listing === listing ? cursor.value?.row : undefined;
});

let lastFunction = { id: -1, row: 0 };

/** Of a listing that has several functions, the one that the cursor was last in. */
const shownFunction = computed(() => {
  const listing = shown.value?.listing;
  if (!listing || !graphPlace.value) return undefined;
  const { id, sections } = listing.outline;
  const row = focusedRow.value ?? (lastFunction.id === id ? lastFunction.row : listing.initialRow);
  const section = sections.findLast((it) => it.row <= (row ?? 0)) ?? sections[0];
  lastFunction = { id, row: section?.row ?? 0 };
  return lastFunction;
});

export const foldsCold = signal(true);
/** They are of the listing with this id. */
const openFolds = signal({ id: -1, folds: [] as number[] });

export function openFold({ listing }: Picture, { blocks: [first] }: Box): void {
  const { id } = listing.outline;
  const others = openFolds.value.id === id ? openFolds.value.folds : [];
  openFolds.value = { id, folds: [...others, first?.index ?? -1] };
}

export function toggleColdBlocks(): void {
  foldsCold.value = !foldsCold.value;
  openFolds.value = { id: -1, folds: [] };
}

export const picture = resource(
  () => {
    const subject = shownFunction.value;
    const open = openFolds.value.id === subject?.id ? openFolds.value.folds : [];
    return subject && { ...subject, open, foldsCold: foldsCold.value };
  },
  async ({ id, row, open, foldsCold }, signal) => {
    const listing = shown.value?.listing;
    const graph = await fetchJson<Graph>("listing/graph", { id, row }, { signal });
    if (!listing || graph.blocks.length === 0) return undefined;
    return drawPicture(listing, graph, (fold) => !foldsCold || open.includes(fold), signal);
  },
);

export function boxAtRow({ graph, boxes }: Picture, row: number | undefined): Box | undefined {
  if (row === undefined) return undefined;
  const block = graph.blocks.findLast((it) => it.first_row <= row);
  return block && boxes.find((box) => box.blocks.includes(block));
}
