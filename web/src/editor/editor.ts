/** What the source and the listing share: a read-only CodeMirror whose rows count from 0. */
import {
  EditorSelection,
  EditorState,
  type Extension,
  type Line,
  type Text,
} from "@codemirror/state";
import { type BlockInfo, EditorView, keymap, ViewPlugin } from "@codemirror/view";
import { effect } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { fontSize } from "../state/preferences";

/** Creates an editor in the element that gets `host`. Effects after this one may use `view`. */
export function useEditor() {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>();
  useLayoutEffect(() => {
    const editor = new EditorView({ parent: host.current ?? undefined });
    view.current = editor;
    return () => editor.destroy();
  }, []);
  return { host, view };
}

/** Redraws an editor when one of the signals that `read` reads changes. */
export function redrawOn(read: () => unknown): Extension {
  return ViewPlugin.define((view) => {
    let isLive = true;
    const stop = effect(() => {
      read();
      queueMicrotask(() => isLive && view.dispatch({}));
    });
    return {
      destroy() {
        isLive = false;
        stop();
      },
    };
  });
}

export function selectAll(view: EditorView): boolean {
  view.dispatch({ selection: { anchor: 0, head: view.state.doc.length } });
  return true;
}

export function readOnlyState(doc: Text | string, label: string, extensions: Extension) {
  return EditorState.create({
    doc,
    extensions: [
      EditorState.readOnly.of(true),
      EditorView.editable.of(false),
      EditorView.contentAttributes.of({ tabindex: "0", "aria-label": label }),
      keymap.of([{ key: "Mod-a", run: selectAll }]),
      redrawOn(() => fontSize.current.value),
      extensions,
    ],
  });
}

export function rowAt(view: EditorView, position: number): number {
  return view.state.doc.lineAt(position).number - 1;
}

export function lineOfRow(view: EditorView, row: number): Line {
  return view.state.doc.line(Math.min(Math.max(row + 1, 1), view.state.doc.lines));
}

/** The row beside the pointer, or undefined below the last. */
export function rowOfEvent(view: EditorView, event: MouseEvent): number | undefined {
  const height = event.clientY - view.documentTop;
  const block: BlockInfo = view.lineBlockAtHeight(height);
  return height <= block.bottom ? rowAt(view, block.from) : undefined;
}

/** The lines that are drawn. Of a fold, that is its first. */
export function drawnLines(view: EditorView): Line[] {
  return view.viewportLineBlocks.map((block) => view.state.doc.lineAt(block.from));
}

export interface ScrollPlace {
  row: number;
  offset: number;
  left: number;
}

export const TOP: ScrollPlace = { row: 0, offset: 100, left: 0 };

export function scrollPlaceOf(view: EditorView): ScrollPlace {
  const { scrollTop, scrollLeft } = view.scrollDOM;
  if (scrollTop === 0) return { ...TOP, left: scrollLeft };
  const height = view.scrollDOM.getBoundingClientRect().top - view.documentTop;
  const block = view.lineBlockAtHeight(height);
  return { row: rowAt(view, block.from), offset: block.top - height, left: scrollLeft };
}

/** Scrolls by row and not by height, since a new state's heights are guesses until it is drawn. */
export function scrollToPlace(view: EditorView, { row, offset, left }: ScrollPlace): void {
  const { from } = lineOfRow(view, row);
  view.dispatch({ effects: EditorView.scrollIntoView(from, { y: "start", yMargin: offset }) });
  view.requestMeasure({
    read: () => undefined,
    write: () => {
      requestAnimationFrame(() => {
        const top = view.documentTop + view.lineBlockAt(Math.min(from, view.state.doc.length)).top;
        view.scrollDOM.scrollBy(0, top - view.scrollDOM.getBoundingClientRect().top - offset);
        view.scrollDOM.scrollLeft = left;
      });
    },
  });
}

/**
 * Leaves a position that is in sight where it is, and brings a distant one to the middle. The text
 * from there to `end` comes into sight too, as far as it fits.
 */
export function revealPosition(view: EditorView, position: number, end = position): void {
  const box = view.scrollDOM.getBoundingClientRect();
  const top = view.documentTop + view.lineBlockAt(position).top;
  const margin = 2 * view.defaultLineHeight;
  const isNear = top > box.top - margin && top < box.bottom + margin;
  const how = isNear ? ({ y: "nearest", yMargin: margin } as const) : ({ y: "center" } as const);
  const range = EditorSelection.range(end, position);
  view.dispatch({ effects: EditorView.scrollIntoView(range, { ...how, xMargin: 16 }) });
}
