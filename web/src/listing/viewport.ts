/** Tells the bookmarks what a listing's editor has in sight, and takes it where they want it. */
import type { EditorView } from "@codemirror/view";
import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";
import * as editor from "../editor/editor";
import { type ListingViewport, panes, wantedListingViewport } from "../state/bookmarks";
import { cursor } from "../state/focus";
import { foldedRows, setFoldedRows, unfoldRow } from "./folds";
import type { Listing } from "./model";

function offsetOfCursor(view: EditorView): number | undefined {
  const row = cursor.peek()?.row;
  if (row === undefined) return undefined;
  const box = view.scrollDOM.getBoundingClientRect();
  const top = view.documentTop + view.lineBlockAt(editor.lineOfRow(view, row).from).top;
  return top >= box.top && top < box.bottom ? top - box.top : undefined;
}

function viewportOf(view: EditorView): ListingViewport {
  const scroll = editor.scrollPlaceOf(view);
  return { scroll, folded: foldedRows(view), cursorOffset: offsetOfCursor(view) };
}

function goTo(view: EditorView, { scroll, folded }: Partial<ListingViewport>): void {
  const row = cursor.peek()?.row;
  if (folded) setFoldedRows(view, folded);
  else if (row !== undefined) unfoldRow(view, row);
  if (scroll) editor.scrollToPlace(view, scroll);
  else editor.revealPosition(view, editor.lineOfRow(view, row ?? 0).from);
}

/** Call it after the effect that gives the editor its listing. A left side only follows. */
export function useListingViewport(
  view: RefObject<EditorView | undefined>,
  listing: Listing,
  leads: boolean,
): void {
  const wanted = wantedListingViewport.value;
  useLayoutEffect(() => {
    const current = view.current;
    if (!current || !leads) return;
    panes.listing = (asked) => (asked === listing ? viewportOf(current) : undefined);
    if (wanted?.listing === listing) goTo(current, wanted);
    return () => delete panes.listing;
  }, [listing, wanted, leads]);
}
