/** The profile's stacks, callers below. A box opens its code; a right click zooms to it. */

import { useLayoutEffect, useRef } from "preact/hooks";
import { classes, counted, fileName, percent } from "../base/text";
import { profile } from "../state/input";
import { shown } from "../state/listing";
import { navigate } from "../state/route";
import { Button } from "../widgets/controls";
import { boxes, isOnShow, type PlacedBox, targetOf, zoomed } from "./state";

const BOX_HEIGHT = 19;
/** In percent of the graph's width. */
const LEAST_WIDTH = 0.1;
const LEAST_NAMED_WIDTH = 2.5;

/** The same function has the same shade wherever it is. */
function shadeOf(name: string): number {
  return [...name].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 101, 7) / 100;
}

function Box({ box, left, width }: { box: PlacedBox; left: number; width: number }) {
  const target = targetOf(box);
  const where = box.inlined ? "inlined" : box.module && `in ${fileName(box.module)}`;
  return (
    <button
      type="button"
      class={classes("flame-box", box.inlined && "is-inlined", !target && "is-foreign")}
      style={{
        left: `${left}%`,
        width: `${width}%`,
        bottom: box.depth * BOX_HEIGHT,
        "--shade": shadeOf(box.name),
      }}
      title={`${box.name}\n${[percent(box.share), where].filter(Boolean).join(", ")}`}
      aria-current={target !== undefined && isOnShow(box, target)}
      onClick={() => {
        if (target) navigate(target);
        else zoomed.value = box;
      }}
      onContextMenu={(event) => {
        event.preventDefault();
        zoomed.value = box;
      }}
    >
      {width >= LEAST_NAMED_WIDTH && box.name}
    </button>
  );
}

/** The widest box of the function on show is brought into sight, unless one of its boxes is. */
function revealCurrent(scroller: HTMLElement): void {
  const { top, bottom } = scroller.getBoundingClientRect();
  const areas = Array.from(scroller.querySelectorAll("[aria-current=true]"), (box) =>
    box.getBoundingClientRect(),
  );
  if (areas.some((area) => area.top >= top && area.bottom <= bottom)) return;
  const [widest] = areas.sort((a, b) => b.width - a.width);
  if (widest) scroller.scrollBy(0, widest.top - (top + bottom) / 2);
}

function Graph() {
  const scroller = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (scroller.current) revealCurrent(scroller.current);
  }, [shown.value?.target, boxes.value]);
  const { left: start = 0, share: span = 100 } = zoomed.value ?? {};
  const scaled = (share: number) => Math.min(Math.max((100 * (share - start)) / span, 0), 100);
  const visible = boxes.value
    .map((box) => ({ box, left: scaled(box.left), right: scaled(box.left + box.share) }))
    .filter(({ left, right }) => right - left >= LEAST_WIDTH);
  const depth = visible.reduce((most, { box }) => Math.max(most, box.depth), 0);
  return (
    <div class="flame-scroller" ref={scroller}>
      <div class="flame" style={{ height: (depth + 1) * BOX_HEIGHT }}>
        {visible.map(({ box, left, right }) => (
          <Box key={box} box={box} left={left} width={right - left} />
        ))}
      </div>
    </div>
  );
}

export function FlameGraph() {
  const { event, samples = 0 } = profile.data.value ?? {};
  const unzoom = () => {
    zoomed.value = undefined;
  };
  return (
    <section class="pane flame-pane" aria-label="Flame graph">
      <header class="pane-header">
        <h2 class="pane-title">
          <b>Flame graph</b>
          <span>
            {event && `${counted(samples, "sample")} of ${event} · `}
            Click opens, right-click zooms; italics are inlined
          </span>
        </h2>
        {zoomed.value && (
          <Button title="Show the whole profile" onClick={unzoom}>
            Zoom out
          </Button>
        )}
      </header>
      {profile.failure.value ? <p class="hint">{profile.failure.value.message}</p> : <Graph />}
    </section>
  );
}
