/** Tiles a rectangle with boxes that are as near to square as may be (Bruls et al., 2000). */
import type { Rectangle } from "../base/geometry";

/** How far from square the worst box of a strip is, by the areas of the largest and the least. */
function worstRatio(largest: number, least: number, total: number, length: number): number {
  const thickness = total / length;
  return Math.max(largest / thickness ** 2, thickness ** 2 / least);
}

/** How many of the areas from `first` on make the best strip of this length, and their total. */
function nextStrip(areas: number[], first: number, length: number) {
  let [end, total, best] = [first, 0, Number.POSITIVE_INFINITY];
  for (; end < areas.length; end++) {
    const area = areas[end] ?? 0;
    const ratio = worstRatio(areas[first] ?? 0, area, total + area, length);
    if (ratio > best) break;
    [total, best] = [total + area, ratio];
  }
  return { end, total };
}

/** The weights are positive, and the largest comes first. With no room, there are no boxes. */
export function tile(weights: number[], whole: Rectangle): Rectangle[] {
  if (Math.min(whole.width, whole.height) <= 0) return [];
  const scale = (whole.width * whole.height) / weights.reduce((sum, weight) => sum + weight, 0);
  const areas = weights.map((weight) => weight * scale);
  const boxes: Rectangle[] = [];
  const rest = { ...whole };
  while (boxes.length < areas.length) {
    const isWide = rest.width > rest.height;
    const [along, length] = isWide ? (["y", "height"] as const) : (["x", "width"] as const);
    const [across, breadth] = isWide ? (["x", "width"] as const) : (["y", "height"] as const);
    const { end, total } = nextStrip(areas, boxes.length, rest[length]);
    const thickness = total / rest[length];
    let start = rest[along];
    for (const area of areas.slice(boxes.length, end)) {
      boxes.push({ ...rest, [along]: start, [length]: area / thickness, [breadth]: thickness });
      start += area / thickness;
    }
    rest[across] += thickness;
    rest[breadth] -= thickness;
  }
  return boxes;
}
