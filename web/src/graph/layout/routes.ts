/** Joins an edge's legs into one path, which runs straight through ranks and curves between them. */

import type { Point, Rectangle } from "../../base/geometry";
import type { Edge, Leg, Member, Region } from "./regions";
import type { Route } from "./types";

/** From a loop's left side to the way back up. */
const RETURN_INSET = 11;
const CORNER = 7;
const PORT_SPACING = 90;

function originOf(region: Region): Point {
  const outer = region.parent ? originOf(region.parent) : { x: 0, y: 0 };
  return { x: outer.x + region.node.x, y: outer.y + region.node.y };
}

export function rectangleOf({ node, region }: Member): Rectangle {
  const { x, y } = originOf(region);
  return { x: x + node.x, y: y + node.y, width: node.width, height: node.height };
}

function arrivalOf({ to, edge }: Leg): number {
  return to.x + (to.inside?.entries.get(edge.target)?.x ?? to.width / 2);
}

/** Spreads a box's edges along its bottom, in the order of where they head. */
function departuresOf(edges: Edge[]): Map<Edge, number> {
  const departures = new Map<Edge, number>();
  const firsts = edges.map((edge) => edge.legs[0] as Leg);
  const headingOf = (leg: Leg) => (leg.edge.isFar ? 1e9 : (leg.lane[0] ?? arrivalOf(leg)));
  for (const [box, legs] of Map.groupBy(firsts, (leg) => leg.from)) {
    const step = Math.min(box.width / legs.length, PORT_SPACING);
    legs.sort((a, b) => headingOf(a) - headingOf(b));
    legs.forEach(({ edge }, i) => {
      departures.set(edge, box.x + box.width / 2 + step * (i - (legs.length - 1) / 2));
    });
  }
  return departures;
}

function pointsOf(leg: Leg, departure: number): Point[] {
  const { from, to, lane, region, edge } = leg;
  const origin = originOf(region);
  const exit = from.inside?.exits.get(edge.target);
  const x = leg === edge.legs[0] ? departure : from.x + (exit?.x ?? 0);
  const points = [
    { x, y: from.y + from.height },
    { x, y: region.bands[from.rank]?.[1] ?? 0 },
    ...lane.flatMap((x, i) => (region.bands[from.rank + 1 + i] ?? []).map((y) => ({ x, y }))),
    { x: arrivalOf(leg), y: to.y },
  ];
  return points.map(({ x, y }) => ({ x: origin.x + x, y: origin.y + y }));
}

const at = (x: number, y: number) => `${Math.round(x)} ${Math.round(y)}`;

function curve(from: Point, to: Point, reach = (to.y - from.y) / 2): string {
  return `C${at(from.x, from.y + reach)} ${at(to.x, to.y - reach)} ${at(to.x, to.y)}`;
}

/** From a loop's bottom, up its left side, to its top. */
function wayBack(from: Point, to: Point, left: number): string {
  const [low, high] = [from.y + CORNER / 2, to.y - CORNER];
  return [
    `Q${at(from.x, low)} ${at(from.x - CORNER, low)}L${at(left + CORNER, low)}`,
    `Q${at(left, low)} ${at(left, low - CORNER)}L${at(left, high + CORNER)}`,
    `Q${at(left, high)} ${at(left + CORNER, high)}L${at(to.x - CORNER, high)}`,
    `Q${at(to.x, high)} ${at(to.x, to.y)}`,
  ].join("");
}

function boundsOf(points: Point[]): Rectangle {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

function routeFar({ legs }: Edge, departure: number): Route {
  const [first, last] = [legs[0] as Leg, legs.at(-1) as Leg];
  const start = pointsOf(first, departure)[0] as Point;
  const goal = rectangleOf({ node: last.to, region: last.region });
  const end = { x: goal.x + goal.width / 4, y: goal.y };
  const path = `M${at(start.x, start.y)}${curve(start, end, 160)}`;
  return { path, bounds: boundsOf([start, end]), start, end, isFar: true };
}

function routeNear({ legs }: Edge, departure: number): Route {
  const passed: Point[] = [];
  let path = "";
  legs.forEach((leg, i) => {
    const points = pointsOf(leg, departure);
    const [last, first] = [passed.at(-1), points[0] as Point];
    if (last && legs[i - 1]?.region === leg.region) {
      const left = originOf(leg.region).x + RETURN_INSET;
      path += wayBack(last, first, left);
      passed.push({ x: left, y: first.y }, first);
    }
    for (const point of points) {
      const from = passed.at(-1);
      if (!from) path += `M${at(point.x, point.y)}`;
      else if (Math.abs(from.x - point.x) >= 1) path += curve(from, point);
      else if (from.y !== point.y) path += `L${at(point.x, point.y)}`;
      passed.push(point);
    }
  });
  const [start, end] = [passed[0] as Point, passed.at(-1) as Point];
  return { path, bounds: boundsOf(passed), start, end, isFar: false };
}

export function routeEdges(edges: Edge[]): Route[] {
  const departures = departuresOf(edges);
  return edges.map((edge) => (edge.isFar ? routeFar : routeNear)(edge, departures.get(edge) ?? 0));
}
