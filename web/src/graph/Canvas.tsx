/** The picture under the camera. Moving that only changes a transform, until new parts show. */

import { useSignalEffect } from "@preact/signals";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { overlap, type Rectangle, styleOf } from "../base/geometry";
import { classes, percent } from "../base/text";
import { jumpToRow } from "../state/focus";
import { mode } from "../state/options";
import { useSize } from "../widgets/useSize";
import { Boxes } from "./Boxes";
import * as view from "./camera";
import type { Box, Picture } from "./picture";
import { firstRowOf, pointerHandlers } from "./pointer";
import { Shapes, STUB_LENGTH } from "./Shapes";
import { boxAtRow, focusedRow } from "./state";

/** A picture opens whole if it is at least this large then, and else at the other scale. */
const LEAST_WHOLE_SCALE = 0.6;
const OPENING_SCALE = 0.8;
/** A box has room below it for so many names. */
const MAX_FAR_LABELS = 2;

function Frames({ picture }: { picture: Picture }) {
  const inSight = picture.frames.filter((frame) => overlap(frame, view.drawnArea.value));
  return (
    <>
      {inSight.map((frame) => (
        <div
          key={frame}
          class={classes("graph-loop", frame.is_vector && "is-vector")}
          style={styleOf(frame)}
        >
          {view.showsText.value && (
            <span>
              {frame.title} {frame.share && <b>{percent(frame.share)}</b>}
            </span>
          )}
        </div>
      ))}
    </>
  );
}

function nameOf({ lines: [first], isFold }: Box): string {
  return isFold ? "cold blocks" : (first?.text.match(/^(.{1,24}?):(\s|$)/)?.[1] ?? "a far block");
}

/** An edge that is too long to route ends in the name of where it goes. */
function FarLabels({ picture }: { picture: Picture }) {
  const far = picture.arrows.filter((it) => it.isFar && overlap(it.from, view.drawnArea.value));
  const labelled = [...Map.groupBy(far, (it) => it.from).values()].filter(
    (arrows) => arrows.length <= MAX_FAR_LABELS,
  );
  return (
    <>
      {labelled.flat().map((arrow) => (
        <button
          key={arrow}
          type="button"
          class="graph-far"
          data-sense={arrow.sense}
          style={{ left: arrow.start.x, top: arrow.start.y + STUB_LENGTH }}
          title="Go to where this edge leads"
          onClick={() => jumpToRow(picture.listing, firstRowOf(arrow.to))}
        >
          {arrow.end.y < arrow.start.y ? "↑" : "↓"} {nameOf(arrow.to)}
        </button>
      ))}
    </>
  );
}

/** Of a tall box, its top is what matters. */
function headOf(box: Box): Rectangle {
  return { ...box, height: Math.min(box.height, 200) };
}

function openOn(picture: Picture, last: Picture | undefined): void {
  const { bounds, boxes, greatestShare } = picture;
  const hottest = boxes.find((box) => box.share === greatestShare);
  const box = boxAtRow(picture, focusedRow.peek()) ?? hottest;
  const isRefolded = last?.listing === picture.listing && last.graph.name === picture.graph.name;
  const scale = view.scaleToFit(bounds);
  if (scale >= LEAST_WHOLE_SCALE) view.centre(bounds, bounds, scale);
  else if (box) view.centre(headOf(box), bounds, isRefolded ? undefined : OPENING_SCALE);
}

export function Canvas({ picture }: { picture: Picture }) {
  const frame = useRef<HTMLDivElement>(null);
  const drawing = useRef<HTMLDivElement>(null);
  const last = useRef<Picture>();
  const current = boxAtRow(picture, focusedRow.value);

  useSize(frame, view.frameSize);

  useLayoutEffect(() => {
    if (last.current !== picture) openOn(picture, last.current);
    else if (current && !view.isInSight(current)) view.centre(headOf(current), picture.bounds);
    last.current = picture;
  }, [picture, current]);

  useSignalEffect(() => {
    const { x, y, scale } = view.camera.value;
    const transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${scale})`;
    drawing.current?.style.setProperty("transform", transform);
    // For lines that must stay in sight from afar. It moves in steps, as each restyles them all.
    const pixel = view.showsText.value ? 1 : 2 ** Math.round(-Math.log2(scale));
    drawing.current?.style.setProperty("--pixel", `${pixel}px`);
  });

  const handlers = useMemo(() => pointerHandlers(picture), [picture]);
  const isNear = view.showsText.value;
  return (
    <div
      ref={frame}
      class={classes("graph", mode.value === "coloured" && "is-coloured", !isNear && "is-afar")}
      {...handlers}
    >
      <div ref={drawing} class="graph-picture">
        <Frames picture={picture} />
        <Shapes picture={picture} current={current} />
        {isNear && <Boxes picture={picture} current={current} />}
        {isNear && <FarLabels picture={picture} />}
      </div>
    </div>
  );
}
