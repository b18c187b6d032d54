/** The variable that is selected, and whether names have a column. */
import { computed, effect, signal } from "@preact/signals";
import { fetchJson } from "../api/client";
import type { Listing } from "../listing/model";
import { showInSource } from "../state/focus";
import { shown } from "../state/listing";
import { resource } from "../state/resource";

/** The reply of /api/listing/variable. With no `register`, a stay or a use is of the stack. */
export interface Variable {
  name: string;
  file?: string;
  /** Its scope in the source, from its declaration on. */
  line: number;
  last_line: number;
  /** first line, last line of a scope in which the name means another variable */
  shadows: number[];
  /** Rows before each of which it is in one place. */
  stays: { first: number; last: number; register?: string }[];
  uses: { row: number; register?: string }[];
}

/** Until the user says, there is a column if there is room for one. */
export const wantsNameColumn = signal<boolean>();
export const hasRoomForNames = signal(false);

export function toggleNameColumn(): void {
  wantsNameColumn.value = !(wantsNameColumn.value ?? hasRoomForNames.value);
}

const chosen = signal<{ listing: Listing; number: number }>();

/** Choosing it again, or none, ends the selection. */
export function chooseVariable(choice?: { listing: Listing; number: number }): void {
  const last = chosen.value;
  const isSame = last?.listing === choice?.listing && last?.number === choice?.number;
  chosen.value = isSame ? undefined : choice;
}

const loaded = resource(
  () => chosen.value && { id: chosen.value.listing.outline.id, variable: chosen.value.number },
  async (key, signal) => ({
    ...key,
    ...(await fetchJson<Variable>("listing/variable", key, { signal })),
  }),
);

/** It is always of a listing on show, which in a comparison may be either side. */
export const selectedVariable = computed(() => {
  const [variable, { listing, number } = {}] = [loaded.data.value, chosen.value];
  const isShown = listing === shown.value?.listing || listing === shown.value?.before;
  const isLoaded = variable?.id === listing?.outline.id && variable?.variable === number;
  return listing && variable && isShown && isLoaded ? { ...variable, listing } : undefined;
});

/** The selected variable if it is of this listing. Its number and rows mean nothing in another. */
export function selectedIn(listing: Listing) {
  const variable = selectedVariable.peek();
  return variable?.listing === listing ? variable : undefined;
}

effect(() => {
  const { file, line = 0 } = selectedVariable.value ?? {};
  if (file) queueMicrotask(() => showInSource({ file, line }));
});
