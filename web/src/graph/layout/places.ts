/** Places the nodes of a ranked region. Dagre orders each rank, and spaces it out. */
import { Graph, layout, type RankerFunction } from "@dagrejs/dagre";
import { createNode, type Leg, type Node, type Region } from "./regions";

const NODE_MARGIN = 8;
const SPACING = 12;
/** Between ranks. A gap grows where an edge must cross it sideways, so that it keeps a slope. */
const GAP = { atPorts: 16, least: 36, most: 110, perPixel: 1 / 18 };
/** Inside a loop's frame, which has its title on top, and on the left the way back up. */
const PADDING = { top: 30, left: 22, right: 14, bottom: 10 };

/** Nodes in a row from top to bottom, which the legs to one node join and follow. */
interface Lane {
  legs: Leg[];
  stops: Node[];
}

function laneOf(goal: Node, legs: Leg[], join: (from: Node, to: Node) => void): Lane {
  const byRank = [...Map.groupBy(legs, (leg) => leg.from.rank + 1)].sort(([a], [b]) => a - b);
  const stops = byRank.map(([rank, joining]) => {
    const stop = rank === goal.rank ? goal : { ...createNode(), rank };
    for (const leg of joining) join(leg.from, stop);
    return stop;
  });
  if (stops.at(-1) !== goal) stops.push(goal);
  for (let i = 1; i < stops.length; i++) join(stops[i - 1] as Node, stops[i] as Node);
  return { legs, stops };
}

function placeAcross(region: Region, legs: Leg[]): number {
  const graph = new Graph();
  const ids = new Map<Node, string>();
  const idOf = (node: Node) => {
    const id = ids.get(node) ?? `n${ids.size}`;
    const width = node.width && node.width + 2 * NODE_MARGIN;
    // Dagre keeps every other rank for edges' labels.
    if (!ids.has(node)) graph.setNode(id, { width, height: 1, rank: 2 * node.rank + 2 });
    ids.set(node, id);
    return id;
  };
  region.nodes.forEach(idOf);
  const lanes = Array.from(
    Map.groupBy(legs, (leg) => leg.to),
    ([goal, group]) => laneOf(goal, group, (from, to) => graph.setEdge(idOf(from), idOf(to), {})),
  );
  const ranker: RankerFunction = (ranked) => {
    for (const id of ranked.nodes()) ranked.node(id).rank ??= 0;
  };
  layout(graph.setGraph({ ranker, nodesep: SPACING, edgesep: SPACING }));

  let width = 0;
  for (const [node, id] of ids) node.x = graph.node(id).x - node.width / 2;
  for (const { legs, stops } of lanes) {
    const across = stops.slice(0, -1).flatMap((stop, i) => {
      const points: { x: number }[] = graph.edge(idOf(stop), idOf(stops[i + 1] as Node)).points;
      return [
        stop.x,
        ...points
          .slice(2, -1)
          .filter((_, at) => at % 2 === 0)
          .map(({ x }) => x),
      ];
    });
    width = across.reduce((most, x) => Math.max(most, x), width);
    for (const leg of legs) leg.lane = across.slice(leg.from.rank + 1 - (stops[0] as Node).rank);
  }
  return Math.max(width, graph.graph().width);
}

const middleOf = (node: Node) => node.x + node.width / 2;

/** For each rank, how far sideways an edge goes in the gap below it. */
function swervesOf(legs: Leg[]): number[] {
  const swerves: number[] = [];
  for (const { from, to, lane } of legs) {
    let x = middleOf(from);
    [...lane, middleOf(to)].forEach((next, i) => {
      swerves[from.rank + i] = Math.max(swerves[from.rank + i] ?? 0, Math.abs(next - x));
      x = next;
    });
  }
  return swerves;
}

function placeDown(region: Region, legs: Leg[]): number {
  const ranks = Map.groupBy(region.nodes, (node) => node.rank);
  const swerves = swervesOf(legs);
  let y = region.parent ? PADDING.top : 0;
  for (let rank = 0; rank <= ranks.size + 1; rank++) {
    const nodes = ranks.get(rank) ?? [];
    for (const node of nodes) node.y = y;
    const bottom = nodes.reduce((most, node) => Math.max(most, y + node.height), y);
    region.bands.push([y, bottom]);
    const least = rank === 0 || rank === ranks.size ? GAP.atPorts : GAP.least;
    if (rank <= ranks.size)
      y = bottom + Math.min(least + (swerves[rank] ?? 0) * GAP.perPixel, GAP.most);
  }
  for (const port of [...region.entries.values(), ...region.exits.values()])
    port.y = region.bands[port.rank]?.[0] ?? 0;
  return y;
}

/** Those inside it must have been placed. This gives it its size. */
export function placeRegion(region: Region): void {
  const legs = region.legs.filter((leg) => !leg.edge.isFar);
  const width = placeAcross(region, legs) + PADDING.left + PADDING.right;
  const shift = PADDING.left + Math.max(region.node.width - width, 0) / 2;
  for (const node of [...region.nodes, ...region.entries.values(), ...region.exits.values()])
    node.x += shift;
  for (const leg of legs) leg.lane = leg.lane.map((x) => x + shift);
  region.node.width = Math.max(region.node.width, width);
  region.node.height = placeDown(region, legs) + PADDING.bottom;
}
