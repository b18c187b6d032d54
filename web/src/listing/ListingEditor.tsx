/** One listing in an editor, and where it scrolls to. */

import { Text } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { useSignalEffect } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import * as editor from "../editor/editor";
import { heatGutter } from "../editor/gutters";
import { wantedRow } from "../state/focus";
import { nameColumn } from "../variables/column";
import { variableInListing } from "../variables/highlights";
import { whyButtons } from "../why/button";
import { arrows } from "./arrows";
import { folds, unfoldRow } from "./folds";
import { links } from "./links";
import { changeGutter, loopGutter, sourceLineGutter } from "./margins";
import type { Listing } from "./model";
import { paint } from "./paint";
import { searchMarks } from "./search/marks";
import { tooltips } from "./tooltips";
import { useListingViewport } from "./viewport";

/** The editors on the page, for the keyboard and for scrolling in step. */
export const editors: { before?: EditorView; after?: EditorView } = {};

function stateOf(listing: Listing, label: string) {
  const doc = Text.of(listing.text.slice(0, -1).split("\n"));
  return editor.readOnlyState(doc, label, [
    heatGutter(listing.shares, listing.totals),
    changeGutter(listing),
    sourceLineGutter(listing),
    loopGutter(listing),
    arrows(listing),
    folds(listing),
    searchMarks(listing),
    nameColumn(listing),
    variableInListing(listing),
    whyButtons(listing),
    paint(listing),
    links(listing),
    tooltips(listing),
  ]);
}

function revealRow(view: EditorView, row: number): void {
  unfoldRow(view, row);
  editor.revealPosition(view, editor.lineOfRow(view, row).from);
}

interface Props {
  listing: Listing;
  side: "before" | "after";
}

export function ListingEditor({ listing, side }: Props) {
  const { host, view } = editor.useEditor();
  const drawn = useRef<Listing>();

  useLayoutEffect(() => {
    if (!view.current) return;
    drawn.current = listing;
    editors[side] = view.current;
    view.current.setState(stateOf(listing, side === "before" ? "Listing before" : "Listing"));
    return () => delete editors[side];
  }, [listing, side]);

  useListingViewport(view, listing, side === "after");

  useSignalEffect(() => {
    const wanted = wantedRow.value;
    if (view.current && wanted && wanted.listing === drawn.current)
      revealRow(view.current, wanted.row);
  });

  return <div class={`editor listing side-${side}`} ref={host} />;
}
