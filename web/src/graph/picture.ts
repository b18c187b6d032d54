/** What is drawn of a graph: a box for each block or fold, the loops around them, and the edges. */

import type { Rectangle } from "../base/geometry";
import { entriesOf } from "../base/lists";
import { counted, percent } from "../base/text";
import type { Listing } from "../listing/model";
import type { Layout, Problem, Route } from "./layout/types";
import type { Block, Graph, Loop, Sense } from "./types";

/** These agree with graph.css. */
export const LINE_HEIGHT = 17;
export const BOX_PADDING = 5;
const CHARACTER_WIDTH = 7.2;
const MAX_LINES = 48;
const MAX_COLUMNS = 64;

/** With no `row`, it is the picture's own words. */
export interface BoxLine {
  text: string;
  row?: number;
  /** Where `text` starts in its row. */
  column?: number;
}

interface Content {
  /** One, unless it is a fold. */
  blocks: Block[];
  isFold: boolean;
  lines: BoxLine[];
  share: number;
}

export type Box = Content & Rectangle;
export type Frame = Loop & Rectangle;
export type Arrow = Route & { from: Box; to: Box; sense: Sense; repeats: boolean };

export interface Picture {
  listing: Listing;
  graph: Graph;
  bounds: Rectangle;
  boxes: Box[];
  frames: Frame[];
  arrows: Arrow[];
  greatestShare: number;
}

/** A long block keeps its start, and its end, which says where it goes. */
function linesOf(block: Block, rows: string[]): BoxLine[] {
  const lines: BoxLine[] = Array.from(entriesOf(block.lines, 3), ([row, from, to]) => {
    const text = rows[row]?.slice(from, to).trimStart() ?? "";
    return { row, text: text.trimEnd(), column: to - text.length };
  });
  const excess = lines.length - MAX_LINES + 1;
  if (excess > 1) lines.splice(MAX_LINES / 2, excess, { text: `⋮ ${counted(excess, "line")}` });
  if (block.has_unknown_edges) lines.push({ text: "(it may go elsewhere too)" });
  return lines.length ? lines : [{ text: "(padding)" }];
}

function contentsOf(graph: Graph, listing: Listing, isOpen: (fold: number) => boolean): Content[] {
  const rows = listing.text.split("\n");
  const contents = new Map<number, Content>();
  for (const block of graph.blocks) {
    const fold = block.fold === undefined || isOpen(block.fold) ? undefined : block.fold;
    const isFold = fold !== undefined;
    const content = contents.get(fold ?? -1) ?? { blocks: [], isFold, lines: [], share: 0 };
    content.blocks.push(block);
    content.share += block.share ?? 0;
    content.lines = isFold
      ? [{ text: counted(content.blocks.length, "cold block") }]
      : linesOf(block, rows);
    contents.set(fold ?? block.index, content);
  }
  return [...contents.values()];
}

function loopOf({ blocks: [first], isFold }: Content): number | undefined {
  return isFold ? first?.fold_loop : first?.loop;
}

/** Those that have a box in them, each before those inside it. */
function loopsOf(graph: Graph, contents: Content[]): Loop[] {
  const all = new Map(graph.loops.map((loop) => [loop.index, loop]));
  const drawn = new Set<Loop>();
  const add = (loop: Loop | undefined) => {
    if (!loop || drawn.has(loop)) return;
    add(all.get(loop.parent ?? -1));
    drawn.add(loop);
  };
  for (const content of contents) add(all.get(loopOf(content) ?? -1));
  return [...drawn];
}

function edgesOf(contents: Content[]) {
  const boxOf = new Map(contents.flatMap(({ blocks }, i) => blocks.map((it) => [it.index, i])));
  const edges = new Map<string, Problem["edges"][number] & { sense: Sense }>();
  contents.forEach(({ blocks, isFold }, from) => {
    for (const edge of blocks.flatMap((block) => block.edges)) {
      const [to, sense] = [boxOf.get(edge.to), isFold ? "always" : edge.sense];
      if (to !== undefined && !(isFold && to === from))
        edges.set(`${from} ${to} ${sense}`, { from, to, sense, repeats: edge.repeats === true });
    }
  });
  return [...edges.values()];
}

/** The share stands at the end of the first line. */
function sizeOf({ lines, share }: Content) {
  const columns = lines.map(({ text }) => Math.min(text.length, MAX_COLUMNS));
  if (share) columns[0] = (columns[0] ?? 0) + percent(share).length + 2;
  return {
    width: Math.ceil(Math.max(...columns, 6) * CHARACTER_WIDTH) + 4 * BOX_PADDING,
    height: lines.length * LINE_HEIGHT + 2 * BOX_PADDING,
  };
}

function layOut(problem: Problem, signal: AbortSignal): Promise<Layout> {
  const worker = new Worker("layout.js", { type: "module" });
  return new Promise<Layout>((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason));
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => reject(`The graph could not be laid out. ${message ?? ""}`);
    worker.postMessage(problem);
  }).finally(() => worker.terminate());
}

export async function drawPicture(
  listing: Listing,
  graph: Graph,
  isOpen: (fold: number) => boolean,
  signal: AbortSignal,
): Promise<Picture> {
  const contents = contentsOf(graph, listing, isOpen);
  const loops = loopsOf(graph, contents);
  const edges = edgesOf(contents);
  const placeOf = new Map<number | undefined, number>(loops.map(({ index }, i) => [index, i]));
  const problem: Problem = {
    boxes: contents.map((content) => ({ ...sizeOf(content), loop: placeOf.get(loopOf(content)) })),
    loops: loops.map(({ title, parent }) => ({
      leastWidth: (title.length + 10) * CHARACTER_WIDTH,
      parent: placeOf.get(parent),
    })),
    edges,
  };
  const { width, height, ...layout } = await layOut(problem, signal);
  const boxes = contents.map((content, i) => ({ ...content, ...layout.boxes[i] }) as Box);
  return {
    listing,
    graph,
    bounds: { x: 0, y: 0, width, height },
    boxes,
    frames: loops.map((loop, i) => ({ ...loop, ...layout.loops[i] }) as Frame),
    arrows: edges.map(
      (edge, i) =>
        ({ ...edge, ...layout.routes[i], from: boxes[edge.from], to: boxes[edge.to] }) as Arrow,
    ),
    greatestShare: boxes.reduce((most, box) => Math.max(most, box.share), 0),
  };
}
