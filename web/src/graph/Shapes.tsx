/** The edges, and from afar the boxes. All that look alike are one path, which is quick to draw. */

import { overlap, type Point } from "../base/geometry";
import { heatOf } from "./Boxes";
import { drawnArea, showsText } from "./camera";
import type { Arrow, Box, Picture } from "./picture";

const HEAT_STEPS = 8;
/** Of an edge that is too long to route, only so much is drawn at each end. */
export const STUB_LENGTH = 14;

const headAt = ({ x, y }: Point) => `M${x} ${y}l-4 -8h8z`;
const outlineOf = ({ x, y, width, height }: Box) => `M${x} ${y}h${width}v${height}h${-width}z`;

function pathOf({ isFar, path, start, end }: Arrow): string {
  if (!isFar) return path;
  return `M${start.x} ${start.y}v${STUB_LENGTH}M${end.x} ${end.y}v${-STUB_LENGTH}`;
}

function Edges({ arrows, areLit }: { arrows: Arrow[]; areLit?: boolean }) {
  return (
    <g class={areLit ? "is-lit" : undefined}>
      {Array.from(
        Map.groupBy(arrows, (arrow) => arrow.sense),
        ([sense, alike]) => (
          <g key={sense} class="graph-edges" data-sense={sense}>
            <path d={alike.map((arrow) => (areLit ? arrow.path : pathOf(arrow))).join("")} />
            {showsText.value && <path d={alike.map((arrow) => headAt(arrow.end)).join("")} />}
          </g>
        ),
      )}
    </g>
  );
}

function Outlines({ picture }: { picture: Picture }) {
  const inSight = picture.boxes.filter((box) => overlap(box, drawnArea.value));
  const levels = Map.groupBy(inSight, (box) => Math.ceil(heatOf(box, picture) * HEAT_STEPS));
  return (
    <g>
      {Array.from(levels, ([level, boxes]) => (
        <path
          key={level}
          class="graph-outline"
          style={{ "--heat-level": level / HEAT_STEPS }}
          d={boxes.map(outlineOf).join("")}
        />
      ))}
    </g>
  );
}

export function Shapes({ picture, current }: { picture: Picture; current: Box | undefined }) {
  const arrows = picture.arrows.filter((arrow) => overlap(arrow.bounds, drawnArea.value));
  const lit = arrows.filter(({ from, to }) => from === current || to === current);
  return (
    <svg class="graph-shapes" aria-hidden="true">
      <Edges arrows={arrows} />
      <Edges arrows={lit} areLit />
      {!showsText.value && <Outlines picture={picture} />}
      {!showsText.value && current && (
        <path class="graph-outline is-current" d={outlineOf(current)} />
      )}
    </svg>
  );
}
