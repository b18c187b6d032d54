/** Each function as it was when it was first compared as pinned. The server keeps the listings. */
import { signal } from "@preact/signals";
import { fetchJson, type Query } from "../api/client";
import type { Outline } from "../api/types";
import { stored } from "../state/stored";

export interface Pin {
  time: string;
  generation: number | undefined;
  build: Query;
  /** Old text can't be compiled later, so these are only the views that were seen before an edit. */
  listings: { id: number; display: Query }[];
}

const pins = stored<Record<string, Pin>>("pins", {});
/** Goes up when the pins are dropped. */
export const pinning = signal(0);

export function dropPins(): void {
  pins.value = {};
  pinning.value++;
}

/** `subject` names the function. If it has no pin yet, it gets one with no listings. */
export function pinOf(subject: string, generation: number | undefined, build: Query): Pin {
  const time = new Date().toTimeString().slice(0, "hh:mm:ss".length);
  pins.value[subject] ??= { time, generation, build, listings: [] };
  return pins.value[subject];
}

/** The id of a pin's listing, if it has one in this view or `make` can still make it. */
export async function pinnedListing(
  pin: Pin,
  display: Query,
  make: (() => Promise<Outline>) | undefined,
): Promise<number | undefined> {
  const same = pin.listings.find((it) => JSON.stringify(it.display) === JSON.stringify(display));
  if (same || !make)
    return (same ?? pin.listings.find((it) => it.display.view === display.view))?.id;
  const { id } = await make();
  await fetchJson("listing/pin", { id }, { method: "POST" });
  pin.listings.push({ id, display });
  return id;
}
