/**
 * Cuts a graph into regions: the function and each loop. A loop is one node of the region around
 * it, so no region has a cycle, and each is small enough to lay out quickly. An edge that crosses
 * a loop's border is cut there into legs, which meet at ports.
 */

import type { Point } from "../../base/geometry";
import type { Problem } from "./types";

/** A box, a loop, or a port. Its place is its top left corner, within its region. */
export interface Node extends Point {
  width: number;
  height: number;
  rank: number;
  /** If it is a loop. */
  inside?: Region;
}

export interface Leg {
  edge: Edge;
  region: Region;
  from: Node;
  to: Node;
  /** Where it passes the ranks between its ends. */
  lane: number[];
}

export interface Edge {
  /** The index of the box that it goes to. */
  target: number;
  legs: Leg[];
  isFar: boolean;
}

export interface Region {
  parent?: Region;
  /** What stands for it in its parent. */
  node: Node;
  nodes: Node[];
  /** Ports along its top and its bottom, by the box that they lead to. */
  entries: Map<number, Node>;
  exits: Map<number, Node>;
  legs: Leg[];
  /** The top and bottom of each rank. */
  bands: [number, number][];
}

export function createNode(width = 0, height = 0): Node {
  return { x: 0, y: 0, width, height, rank: 0 };
}

function createRegion(parent: Region | undefined, leastWidth: number): Region {
  const node = createNode(leastWidth);
  const ports = { entries: new Map(), exits: new Map() };
  node.inside = { parent, node, nodes: [], legs: [], bands: [], ...ports };
  parent?.nodes.push(node);
  return node.inside;
}

function portOf(ports: Map<number, Node>, target: number): Node {
  const port = ports.get(target) ?? createNode();
  ports.set(target, port);
  return port;
}

export interface Member {
  node: Node;
  region: Region;
}

/** A box in its region, that region in its parent, and so on outwards. */
function ancestryOf(box: Member): Member[] {
  const members = [box];
  for (let { region } = box; region.parent; region = region.parent)
    members.push({ node: region.node, region: region.parent });
  return members;
}

/** An edge that repeats a loop leaves by its bottom, and comes back in by its top. */
function cutEdge(source: Member, goal: Member, target: number, repeats: boolean): Edge {
  const edge: Edge = { target, legs: [], isFar: false };
  const add = (region: Region, from: Node, to: Node) => {
    const leg = { edge, region, from, to, lane: [] };
    edge.legs.push(leg);
    region.legs.push(leg);
  };
  const [out, into] = [ancestryOf(source), ancestryOf(goal)];
  const shares = (others: Member[]) => (it: Member) => others.some((o) => o.region === it.region);
  const [up, down] = [out.findIndex(shares(into)), into.findIndex(shares(out))];
  const [left, entered] = [out[up] ?? source, into[down] ?? goal];
  const wraps = repeats && left.region.parent ? 1 : 0;
  for (const { region, node } of out.slice(0, up + wraps))
    add(region, node, portOf(region.exits, target));
  if (!wraps) add(left.region, left.node, entered.node);
  for (const { region, node } of into.slice(0, down + wraps).reverse())
    add(region, portOf(region.entries, target), node);
  return edge;
}

export function cutIntoRegions(problem: Problem) {
  const root = createRegion(undefined, 0);
  const loops: Region[] = [];
  for (const { parent, leastWidth } of problem.loops)
    loops.push(createRegion(loops[parent ?? -1] ?? root, leastWidth));
  const boxes = problem.boxes.map(({ width, height, loop }): Member => {
    const member = { node: createNode(width, height), region: loops[loop ?? -1] ?? root };
    member.region.nodes.push(member.node);
    return member;
  });
  const edges = problem.edges.map(({ from, to, repeats }) =>
    cutEdge(boxes[from] as Member, boxes[to] as Member, to, repeats),
  );
  return { root, loops, boxes, edges };
}
