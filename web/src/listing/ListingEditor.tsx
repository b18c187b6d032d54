/** One listing in an editor, and where it scrolls to. */
import { Text } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { useSignalEffect } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import * as editor from "../editor/editor";
import { heatGutter } from "../editor/gutters";
import { wantedRow } from "../state/focus";
import { isReturning } from "../state/route";
import { arrows } from "./arrows";
import { folds, unfoldRow } from "./folds";
import { links } from "./links";
import { changeGutter, loopGutter, sourceLineGutter } from "./margins";
import type { Listing } from "./model";
import { paint } from "./paint";
import { currentMatch, matches, matchRequests } from "./search";

/** The editors on the page, for the keyboard and for scrolling in step. */
export const editors: { before?: EditorView; after?: EditorView } = {};

/** Where each function and view was left. */
const scrollPlaces = new Map<string, editor.ScrollPlace>();

function stateOf(listing: Listing, label: string) {
  const doc = Text.of(listing.text.slice(0, -1).split("\n"));
  return editor.readOnlyState(doc, label, [
    heatGutter(listing.shares, listing.totals),
    changeGutter(listing),
    sourceLineGutter(listing),
    loopGutter(listing),
    arrows(listing),
    folds(listing),
    paint(listing),
    links(listing),
  ]);
}

function reveal(view: EditorView, position: number): void {
  unfoldRow(view, editor.rowAt(view, position));
  editor.revealPosition(view, position);
}

function revealRow(view: EditorView, row: number): void {
  reveal(view, editor.lineOfRow(view, row).from);
}

interface Props {
  listing: Listing;
  side: "before" | "after";
  /** Which function and view it is. While that stays the same, so does the scrolling. */
  subject: string;
}

export function ListingEditor({ listing, side, subject }: Props) {
  const { host, view } = editor.useEditor();
  const last = useRef<{ listing: Listing; subject: string }>();

  useLayoutEffect(() => {
    const current = view.current;
    if (!current) return;
    if (last.current) scrollPlaces.set(last.current.subject, editor.scrollPlaceOf(current));
    const stays = last.current?.subject === subject || isReturning;
    const place = stays ? scrollPlaces.get(subject) : undefined;
    const initialRow = listing.initialRow;
    last.current = { listing, subject };
    editors[side] = current;
    current.setState(stateOf(listing, side === "before" ? "Listing before" : "Listing"));
    if (!place && initialRow !== undefined) revealRow(current, initialRow);
    else editor.scrollToPlace(current, place ?? editor.TOP);
    return () => delete editors[side];
  }, [listing, subject, side]);

  useSignalEffect(() => {
    const wanted = wantedRow.value;
    if (view.current && wanted?.listing === last.current?.listing && wanted)
      revealRow(view.current, wanted.row);
  });

  useSignalEffect(() => {
    const start = matchRequests.value ? matches.peek().starts[currentMatch.peek()] : undefined;
    if (view.current && side === "after" && start !== undefined) reveal(view.current, start);
  });

  return <div class={`editor listing side-${side}`} ref={host} />;
}
