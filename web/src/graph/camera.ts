/** Which part of the picture is in sight, and how large. */

import { computed, signal } from "@preact/signals";
import type { Point, Rectangle } from "../base/geometry";
import { overlap } from "../base/geometry";

const MOST_SCALE = 2;
const LEAST_SCALE = 0.002;
const MARGIN = 20;
/** What is drawn reaches up to this many pixels past each side, and changes in such steps. */
const TILE = 400;
/** Below this no text can be read, so none is drawn. */
const READABLE_SCALE = 0.3;

/** A point of the picture is at `scale` times its place, plus this point. */
export const camera = signal({ x: 0, y: 0, scale: 1 });
export const frameSize = signal({ width: 0, height: 0 });
export const showsText = computed(() => camera.value.scale >= READABLE_SCALE);

export function toPicture({ x, y }: Point): Point {
  const now = camera.peek();
  return { x: (x - now.x) / now.scale, y: (y - now.y) / now.scale };
}

/** As text, so that it counts as changed only when its numbers have. */
const drawnSides = computed(() => {
  const { x, y, scale } = camera.value;
  const { width, height } = frameSize.value;
  const tile = TILE * 2 ** Math.round(-Math.log2(scale));
  const low = [-x, -y].map((side) => Math.floor(side / scale / tile) * tile);
  const high = [width - x, height - y].map((side) => Math.ceil(side / scale / tile) * tile);
  return [...low, ...high].join();
});

export const drawnArea = computed((): Rectangle => {
  const [x = 0, y = 0, right = 0, bottom = 0] = drawnSides.value.split(",").map(Number);
  return { x, y, width: right - x, height: bottom - y };
});

export function pan(right: number, down: number): void {
  const { x, y, scale } = camera.peek();
  camera.value = { x: x + right, y: y + down, scale };
}

/** The point `about` stays where it is. */
export function zoom(factor: number, about?: Point): void {
  const { width, height } = frameSize.peek();
  const still = about ?? { x: width / 2, y: height / 2 };
  const { x, y } = toPicture(still);
  const scale = Math.min(Math.max(camera.peek().scale * factor, LEAST_SCALE), MOST_SCALE);
  camera.value = { x: still.x - x * scale, y: still.y - y * scale, scale };
}

export function scaleToFit(area: Rectangle): number {
  const { width, height } = frameSize.peek();
  const scales = [(width - MARGIN) / area.width, (height - MARGIN) / area.height];
  return Math.max(Math.min(...scales, 1), LEAST_SCALE);
}

/** Puts an area in the middle, but shows nothing past the top of `whole` for its sake. */
export function centre(area: Rectangle, whole: Rectangle, scale = camera.peek().scale): void {
  const { width, height } = frameSize.peek();
  const isNarrow = whole.width * scale <= width;
  const across = isNarrow ? whole : area;
  camera.value = {
    x: width / 2 - (across.x + across.width / 2) * scale,
    y: Math.min(height / 2 - (area.y + area.height / 2) * scale, MARGIN / 2),
    scale,
  };
}

export function isInSight(area: Rectangle): boolean {
  const { width, height } = frameSize.peek();
  const { scale } = camera.peek();
  const corner = toPicture({ x: MARGIN, y: MARGIN });
  const inner = { width: (width - 2 * MARGIN) / scale, height: (height - 2 * MARGIN) / scale };
  return overlap(area, { ...corner, ...inner });
}
