import type { Size } from "../state/preferences";

interface Props {
  label: string;
  size: Size;
  /** What the size measures: the pane before the splitter, or the one after it. */
  measures: "pixels before" | "percent before" | "percent after";
}

const KEY_STEPS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowUp: -1,
  ArrowRight: 1,
  ArrowDown: 1,
};

/** The edge between two panes, which drags along whichever way its parent lays them out. */
export function Splitter({ label, size, measures }: Props) {
  const drag = (event: PointerEvent & { currentTarget: HTMLElement }) => {
    const parent = event.currentTarget.parentElement;
    if (!parent || !event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const box = parent.getBoundingClientRect();
    const isStacked = getComputedStyle(parent).flexDirection === "column";
    const pixels = isStacked ? event.clientY - box.top : event.clientX - box.left;
    const percent = (100 * pixels) / (isStacked ? box.height : box.width);
    if (measures === "pixels before") size.set(pixels);
    else size.set(measures === "percent before" ? percent : 100 - percent);
  };
  const nudge = (event: KeyboardEvent) => {
    const step = KEY_STEPS[event.key];
    if (!step) return;
    const unit = { "pixels before": 16, "percent before": 2, "percent after": -2 }[measures];
    size.set(size.current.value + step * unit);
    event.preventDefault();
  };
  return (
    <hr
      class="splitter"
      tabIndex={0}
      aria-label={label}
      aria-valuenow={size.current.value}
      aria-valuemin={size.least}
      aria-valuemax={size.most}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={drag}
      onKeyDown={nudge}
    />
  );
}
