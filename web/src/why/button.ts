/** The button on the heading of each scalar loop. */
import type { Extension } from "@codemirror/state";
import { Decoration, EditorView, WidgetType } from "@codemirror/view";
import { entriesOf } from "../base/lists";
import { drawnLines } from "../editor/editor";
import type { Listing } from "../listing/model";
import { cursor } from "../state/focus";
import { isOfInput } from "../state/listing";
import { askWhy } from "./state";

class WhyButton extends WidgetType {
  constructor(private readonly loop: number) {
    super();
  }

  override eq(other: WhyButton): boolean {
    return other.loop === this.loop;
  }

  /** Its words are in the style sheet, so that they are no part of the row's text. */
  toDOM(): HTMLElement {
    const button = document.createElement("button");
    button.className = "why-button";
    button.title = "Find out why this loop is scalar, and which changes vectorise it (w)";
    button.setAttribute("aria-label", "Why scalar?");
    button.onclick = () => askWhy(this.loop);
    return button;
  }
}

export function whyButtons(listing: Listing): Extension {
  if (!isOfInput(listing)) return [];
  return EditorView.decorations.of((view) => {
    const buttons = drawnLines(view).flatMap((line) =>
      listing.spansAt(line.number - 1).flatMap(({ scalar_loop: loop, to }) => {
        if (loop === undefined) return [];
        const widget = new WhyButton(loop);
        return Decoration.widget({ widget, side: 1 }).range(line.from + to);
      }),
    );
    return Decoration.set(buttons);
  });
}

/** Asks about the loop that the cursor is in, if that has a button. */
export function askAtCursor(): void {
  if (!cursor.value || !isOfInput(cursor.value.listing)) return;
  const { listing, row } = cursor.value;
  const around = [...entriesOf(listing.outline.loops, 4)].filter(
    ([first, last]) => first <= row && row <= last,
  );
  const [first = 0, last = -1] = around.at(-1) ?? [];
  for (let at = first; at <= last; at++) {
    const loop = listing.spansAt(at).find((span) => span.scalar_loop !== undefined)?.scalar_loop;
    if (loop === undefined) continue;
    askWhy(loop);
    return;
  }
}
