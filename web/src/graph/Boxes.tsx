/** The boxes that are in sight, with their code coloured as the listing's is. */

import type { ComponentChild } from "preact";
import { overlap, styleOf } from "../base/geometry";
import { classes, percent } from "../base/text";
import type { Listing } from "../listing/model";
import { hoveredPlace, selectedPlace } from "../state/focus";
import { drawnArea } from "./camera";
import type { Box, BoxLine, Picture } from "./picture";
import { focusedRow } from "./state";

/** From 0 to 1. It rises quickly, so that a block with few samples differs from one with none. */
export function heatOf({ share }: Box, { greatestShare }: Picture): number {
  return share && Math.sqrt(share / greatestShare);
}

function tokensOf(listing: Listing, { text, row, column = 0 }: BoxLine): ComponentChild[] {
  const tokens: ComponentChild[] = [];
  let done = 0;
  for (const span of row === undefined ? [] : listing.spansAt(row)) {
    const [from, to] = [span.from - column, span.to - column];
    if (from < done || from >= text.length) continue;
    tokens.push(
      text.slice(done, from),
      <span class={`token-${span.kind}`}>{text.slice(from, to)}</span>,
    );
    done = to;
  }
  return [...tokens, text.slice(done)];
}

function Line({ listing, line }: { listing: Listing; line: BoxLine }) {
  const { row } = line;
  if (row === undefined) return <div class="graph-line is-aside">{line.text}</div>;
  void listing.spansVersion.value;
  const isLit = [hoveredPlace, selectedPlace].some((it) => listing.comesFrom(row, it.value));
  const className = classes(
    "graph-line",
    isLit && "is-lit",
    row === focusedRow.value && "is-cursor",
  );
  return <div class={className}>{tokensOf(listing, line)}</div>;
}

export function Boxes({ picture, current }: { picture: Picture; current: Box | undefined }) {
  const inSight = picture.boxes.filter((box) => overlap(box, drawnArea.value));
  return (
    <>
      {inSight.map((box) => (
        <div
          key={box}
          class={classes("graph-box", box.isFold && "is-fold", box === current && "is-current")}
          style={{ ...styleOf(box), "--heat-level": heatOf(box, picture) }}
        >
          {box.share > 0 && <span class="graph-share">{percent(box.share)}</span>}
          {box.lines.map((line) => (
            <Line key={line} listing={picture.listing} line={line} />
          ))}
        </div>
      ))}
    </>
  );
}
