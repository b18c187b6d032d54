/** Dragging and the wheel move the picture, and a click goes to the code. */

import { overlap, type Point } from "../base/geometry";
import { goToRow, hover, sourceFile } from "../state/focus";
import { navigate } from "../state/route";
import { centre, pan, showsText, toPicture, zoom } from "./camera";
import { BOX_PADDING, type Box, LINE_HEIGHT, type Picture } from "./picture";
import { openFold } from "./state";

/** A press that moves less than this is a click. */
const SLACK = 4;
const PIXELS_PER_LINE = 20;

function pointOf(event: MouseEvent): Point {
  const frame = (event.currentTarget as Element).getBoundingClientRect();
  return { x: event.clientX - frame.left, y: event.clientY - frame.top };
}

export function firstRowOf({ blocks: [first] }: Box): number {
  return first?.lines[0] ?? first?.first_row ?? 0;
}

function hitOf(picture: Picture, event: MouseEvent) {
  const point = toPicture(pointOf(event));
  const box = picture.boxes.find((it) => overlap(it, { ...point, width: 0, height: 0 }));
  const line = box?.lines[Math.floor((point.y - box.y - BOX_PADDING) / LINE_HEIGHT)];
  return box && { box, row: line?.row ?? firstRowOf(box) };
}

let dragged = 0;

export function pointerHandlers(picture: Picture) {
  const { listing } = picture;
  let last: Point | undefined;
  return {
    onPointerDown(event: PointerEvent) {
      dragged = 0;
      last = pointOf(event);
    },
    onPointerMove(event: PointerEvent) {
      if (event.buttons !== 1 || !last) {
        const hit = hitOf(picture, event);
        return hover(hit && listing.placeIn(sourceFile.peek(), hit.row));
      }
      const point = pointOf(event);
      const [right, down] = [point.x - last.x, point.y - last.y];
      last = point;
      dragged += Math.abs(right) + Math.abs(down);
      if (dragged > SLACK) (event.currentTarget as Element).setPointerCapture(event.pointerId);
      pan(right, down);
    },
    onPointerLeave: () => hover(undefined),
    onClick(event: MouseEvent) {
      const hit = dragged <= SLACK && hitOf(picture, event);
      if (!hit) return;
      goToRow(listing, hit.row);
      if (!showsText.value) centre(hit.box, picture.bounds, 1);
      else if (hit.box.isFold) openFold(picture, hit.box);
      else if (event.detail === 2) navigate({ graph: "beside" });
    },
    /** Browsers report a pinch as the wheel with Ctrl. */
    onWheel(event: WheelEvent) {
      event.preventDefault();
      const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE;
      const [right, down] = [event.deltaX * unit, event.deltaY * unit];
      if (event.ctrlKey || event.metaKey)
        zoom(1.01 ** -Math.min(Math.max(down, -30), 30), pointOf(event));
      else if (event.shiftKey) pan(-right - down, 0);
      else pan(-right, -down);
    },
  };
}
