/** Puts each node of a region on a rank, and picks the edges that are too long to route. */

import type { Leg, Node, Region } from "./regions";

/** How many ranks a region's lanes may pass in all. More take long, and nobody can follow them. */
const LEAST_LANE_BUDGET = 500;
const LANE_BUDGET_PER_NODE = 1.5;

/** Each node goes just below the lowest that leads to it. */
function rankNodes({ nodes, legs, exits }: Region): void {
  const waiting = new Map(nodes.map((node) => [node, 0]));
  const inner = legs.filter(({ from, to }) => waiting.has(from) && waiting.has(to));
  for (const { to } of inner) waiting.set(to, (waiting.get(to) ?? 0) + 1);
  const leaving = Map.groupBy(inner, (leg) => leg.from);
  const ready = nodes.filter((node) => waiting.get(node) === 0);
  for (const node of nodes) node.rank = 1;
  while (waiting.size) {
    // Should there be a cycle that is no loop, it is cut at its first node.
    const node = ready.pop() ?? (waiting.keys().next().value as Node);
    waiting.delete(node);
    for (const { to } of leaving.get(node) ?? []) {
      const count = waiting.get(to);
      if (count === undefined) continue;
      to.rank = Math.max(to.rank, node.rank + 1);
      waiting.set(to, count - 1);
      if (count === 1) ready.push(to);
    }
  }
  const last = nodes.reduce((most, node) => Math.max(most, node.rank), 0);
  for (const exit of exits.values()) exit.rank = last + 1;
}

const spanOf = ({ from, to }: Leg) => to.rank - from.rank;

/** Legs to one box share a lane, which is as long as the longest of them. */
function laneLength(legs: Leg[], longest: number): number {
  const kept = legs.filter((leg) => spanOf(leg) <= longest);
  let total = 0;
  for (const group of Map.groupBy(kept, (leg) => leg.to).values())
    total += group.reduce((most, leg) => Math.max(most, spanOf(leg) - 1), 0);
  return total;
}

export function rankRegion(region: Region): void {
  rankNodes(region);
  const budget = Math.max(LEAST_LANE_BUDGET, LANE_BUDGET_PER_NODE * region.nodes.length);
  let longest = region.nodes.length + 1;
  while (laneLength(region.legs, longest) > budget) longest = Math.floor(longest * 0.75);
  for (const leg of region.legs) leg.edge.isFar ||= spanOf(leg) < 1 || spanOf(leg) > longest;
}
