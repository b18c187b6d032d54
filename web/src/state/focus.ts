/** What the user points at or has selected, which both panes show. */
import { batch, computed, signal } from "@preact/signals";
import type { Listing, Place } from "../listing/model";
import { functions } from "./functions";
import { shown } from "./listing";
import { addHistoryEntry } from "./route";

export const hoveredPlace = signal<Place>();
/** The side of a comparison that the pointer was last over. */
export const hoveredListing = signal<Listing>();
export const selectedPlace = signal<Place>();
export const cursor = signal<{ listing: Listing; row: number }>();
/** A register's family, or a value's definition and uses; see `Listing.groupOf`. */
export const selectedGroup = signal<string>();

/** The file in the source pane. */
export const sourceFile = signal<string>();
/** Setting one of these scrolls its pane, if what it names is out of sight. */
export const wantedPlace = signal<Place>();
export const wantedRow = signal<{ listing: Listing; row: number }>();

export function isSamePlace(a: Place | undefined, b: Place | undefined): boolean {
  return a?.line === b?.line && a?.file === b?.file;
}

export function hover(place: Place | undefined): void {
  if (!isSamePlace(place, hoveredPlace.value)) hoveredPlace.value = place;
}

export function showInSource(place: Place): void {
  batch(() => {
    sourceFile.value = place.file;
    selectedPlace.value = place;
    wantedPlace.value = { ...place };
  });
}

/** Puts the cursor on a row, and shows its source: in the file on show, if the row has any there. */
export function selectRow(listing: Listing, row: number): void {
  const place = listing.placeIn(sourceFile.peek(), row) ?? listing.chainAt(row).at(-1);
  batch(() => {
    cursor.value = { listing, row };
    if (place) showInSource(place);
    else selectedPlace.value = undefined;
  });
}

export function goToRow(listing: Listing, row: number): void {
  selectRow(listing, row);
  wantedRow.value = { listing, row };
}

/** As goToRow, but Back returns from it. */
export function jumpToRow(listing: Listing, row: number): void {
  addHistoryEntry();
  goToRow(listing, row);
}

/** Selects a source line and goes to its code; if it is selected already, to its next piece. */
export function selectPlace(place: Place): void {
  const listing = shown.value?.listing;
  const starts = listing?.runsFrom(place) ?? [];
  const after = isSamePlace(place, selectedPlace.value) ? (cursor.value?.row ?? -1) : -1;
  const row = starts.find((start) => start > after) ?? starts[0];
  batch(() => {
    selectedPlace.value = place;
    cursor.value = wantedRow.value = listing && row !== undefined ? { listing, row } : undefined;
  });
}

export function clearSelection(): void {
  batch(() => {
    selectedPlace.value = cursor.value = selectedGroup.value = undefined;
  });
}

/** Where the function on show is defined. The list knows, for a view that has no positions. */
export const definedAt = computed<Place | undefined>(() => {
  if (!shown.value) return undefined;
  const { listing, identity } = shown.value;
  if (listing.definedAt) return listing.definedAt;
  const entry = identity ? functions.data.value?.catalogue.withIdentity(identity) : undefined;
  return entry?.line ? { file: entry.file, line: entry.line } : undefined;
});
