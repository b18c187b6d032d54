/**
 * Keeps the user's place. A bookmark says where both panes are and what is selected. One is taken
 * on leaving an entry of the history, and whenever the listing is replaced by another of the same
 * function; it is then opened in whichever listing is on show.
 */
import { effect, signal, untracked } from "@preact/signals";
import { shortPlace } from "../base/text";
import { type ScrollPlace, TOP } from "../editor/editor";
import type { Listing, Place } from "../listing/model";
import { type Anchor, anchorAt, findAnchor, fingerprintOf } from "./anchors";
import * as focus from "./focus";
import { listingResource, type Shown, shown } from "./listing";
import { route, type Visit, visit } from "./route";
import { stored } from "./stored";

/** Browsers keep no more entries than this. */
const MAX_BOOKMARKS = 100;
/** How far below the top of the source pane a function's first line is put, in pixels. */
const DEFINITION_OFFSET = 64;

export interface ListingViewport {
  scroll: ScrollPlace;
  folded: number[];
  /** How far below the top of the pane the cursor is, if it is in sight. */
  cursorOffset?: number;
}

export interface SourceViewport {
  file: string;
  scroll: ScrollPlace;
}

/** The panes that are on the page say here how to ask what they have in sight. */
export const panes: {
  listing?: (listing: Listing) => ListingViewport | undefined;
  source?: () => SourceViewport;
} = {};

/** Where the panes are to go. With no `scroll`, the listing goes to the cursor. */
export const wantedListingViewport = signal<{ listing: Listing } & Partial<ListingViewport>>();
export const wantedSourceViewport = signal<SourceViewport>();

interface Bookmark {
  layout: string;
  /** The lines of this file move with it. */
  definedAt?: Place;
  top?: Anchor;
  cursor?: Anchor;
  selected?: Place;
  listing?: ListingViewport;
  source?: SourceViewport;
}

/** The visit and the listing that the panes show, and where the function was defined then. */
let settled: { visit: Visit; shown: Shown; definedAt?: Place } | undefined;
/** The last bookmark of that function. A pane that is hidden keeps its place in here. */
let latest: Bookmark | undefined;
/** Until the user moves the cursor it keeps its anchor, so a tour of the tabs ends where it began. */
let carried: { anchor?: Anchor; cursor: typeof focus.cursor.value } | undefined;

function cursorAnchor(): Anchor | undefined {
  const cursor = focus.cursor.value;
  if (carried && carried.cursor === cursor) return carried.anchor;
  return cursor && anchorAt(cursor.listing, cursor.row);
}

function takeBookmark(): Bookmark | undefined {
  if (!settled) return undefined;
  const { listing, layout } = settled.shown;
  const viewport = panes.listing?.(listing);
  if (!viewport) return latest;
  const source = panes.source?.();
  return {
    layout,
    definedAt: settled.definedAt,
    top: anchorAt(listing, viewport.scroll.row),
    cursor: cursorAnchor(),
    selected: focus.selectedPlace.value,
    listing: viewport,
    source: source?.file === focus.sourceFile.value ? source : wantedSourceViewport.value,
  };
}

type Bookmarks = [entry: string, bookmark: Bookmark][];

/** The visit whose bookmark is kept when the user leaves it. */
let lastVisit = visit.peek();

function withLastVisit(all: Bookmarks): Bookmarks {
  const entry = settled?.visit === lastVisit ? lastVisit.entry : undefined;
  const bookmark = entry && takeBookmark();
  if (!entry || !bookmark) return all;
  const others = all.filter(([other]) => other !== entry);
  return [...others.slice(1 - MAX_BOOKMARKS), [entry, bookmark]];
}

const bookmarks = stored<Bookmarks>("bookmarks", [], withLastVisit);

function listingViewportFor(
  bookmark: Bookmark,
  { listing, layout }: Shown,
): Partial<ListingViewport> {
  const { top, listing: viewport } = bookmark;
  if (!top || !viewport) return {};
  if (top.listing === fingerprintOf(listing)) return viewport;
  const { scroll, cursorOffset } = viewport;
  const cursor = focus.cursor.value?.row;
  if (cursor !== undefined && cursorOffset !== undefined)
    return { scroll: { row: cursor, offset: cursorOffset, left: 0 } };
  if (layout === bookmark.layout || scroll.row === 0) return { scroll };
  const row = findAnchor(listing, top);
  return { scroll: row === undefined ? TOP : { ...scroll, row, left: 0 } };
}

function openBookmark(bookmark: Bookmark, now: Shown, definedAt: Place | undefined): void {
  const { listing } = now;
  const { source, selected, definedAt: was } = bookmark;
  const shiftIn = (file: string) =>
    file === was?.file && file === definedAt?.file ? definedAt.line - was.line : 0;

  const row = bookmark.cursor && findAnchor(listing, bookmark.cursor);
  focus.cursor.value = row === undefined ? undefined : { listing, row };
  carried = { anchor: bookmark.cursor, cursor: focus.cursor.value };
  focus.selectedPlace.value = selected && {
    file: selected.file,
    line: selected.line + shiftIn(selected.file),
  };
  wantedListingViewport.value = { listing, ...listingViewportFor(bookmark, now) };
  if (!source) showDefinition(definedAt);
  else {
    const { file, scroll } = source;
    showSource({ file, scroll: { ...scroll, row: scroll.row + shiftIn(file) } });
  }
}

function showSource(viewport: SourceViewport | undefined): void {
  focus.sourceFile.value = viewport?.file;
  wantedSourceViewport.value = viewport;
}

function showDefinition(place: Place | undefined): void {
  showSource(
    place && {
      file: place.file,
      scroll: { row: place.line - 1, offset: DEFINITION_OFFSET, left: 0 },
    },
  );
}

/** Opens at the code that was asked for, or else at the hottest, or else at the top. */
function openAfresh({ listing }: Shown, definedAt: Place | undefined): void {
  const isAsked = (place: Place) => shortPlace(place) === route.value.at;
  const stepAt = (row: number) => listing.chainAt(row).find(isAsked);
  const row = listing.outline.marked.find(stepAt) ?? listing.initialRow;
  carried = undefined;
  showDefinition(definedAt);
  if (row !== undefined) {
    const step = stepAt(row);
    focus.selectRow(listing, row);
    if (step) focus.showInSource(step);
  }
  wantedListingViewport.value = { listing, scroll: row === undefined ? TOP : undefined };
}

function bookmarkFor(current: Visit, now: Shown): Bookmark | undefined {
  const isNew = current !== settled?.visit;
  const kept = bookmarks.value.find(([entry]) => entry === current.entry)?.[1];
  if (isNew && current.cause === "return" && kept) return kept;
  const isAskedFor = isNew && current.cause === "target";
  return isAskedFor || now.target !== settled?.shown.target ? undefined : takeBookmark();
}

function settle(current: Visit, now: Shown, definedAt: Place | undefined): void {
  const isSameListing = now.listing === settled?.shown.listing;
  if (isSameListing && (current === settled?.visit || current.cause === "step")) {
    // The list of functions may tell only now where this one is.
    if (!focus.sourceFile.value) showDefinition(definedAt);
  } else {
    latest = bookmarkFor(current, now);
    focus.clearSelection();
    focus.wantedPlace.value = undefined;
    if (latest) openBookmark(latest, now, definedAt);
    else openAfresh(now, definedAt);
  }
  settled = { visit: current, shown: now, definedAt };
}

export function keepPlace(): void {
  effect(() => {
    const [current, now, definedAt] = [visit.value, shown.value, focus.definedAt.value];
    const isLoading = listingResource.isOutdated.value;
    untracked(() => {
      if (current !== lastVisit) bookmarks.value = withLastVisit(bookmarks.value);
      lastVisit = current;
      if (now && !isLoading) settle(current, now, definedAt);
    });
  });
}
