/** What the worker is asked to lay out, and what it answers. All lengths are in pixels. */
import type { Point, Rectangle } from "../../base/geometry";

/** Boxes and loops refer to each other by their places in these arrays. */
export interface Problem {
  boxes: { width: number; height: number; loop: number | undefined }[];
  /** An outer loop comes before those inside it. */
  loops: { leastWidth: number; parent: number | undefined }[];
  edges: { from: number; to: number; repeats: boolean }[];
}

export interface Route {
  /** As SVG has it. */
  path: string;
  bounds: Rectangle;
  start: Point;
  end: Point;
  /** It is too long to route, so `path` ignores what is in its way. */
  isFar: boolean;
}

/** In the order of the problem's arrays. */
export interface Layout {
  width: number;
  height: number;
  boxes: Rectangle[];
  loops: Rectangle[];
  routes: Route[];
}
