/** Places on the page, in pixels. */

export interface Point {
  x: number;
  y: number;
}

export interface Rectangle extends Point {
  width: number;
  height: number;
}

export function overlap(a: Rectangle, b: Rectangle): boolean {
  const isAcross = a.x <= b.x + b.width && b.x <= a.x + a.width;
  return isAcross && a.y <= b.y + b.height && b.y <= a.y + a.height;
}

/** For an element that is positioned absolutely. */
export function styleOf({ x, y, width, height }: Rectangle) {
  return { left: x, top: y, width, height };
}
