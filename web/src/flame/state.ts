/** Where the flame graph's boxes lie, and what each opens. */
import { computed, signal } from "@preact/signals";
import type { FlameBox } from "../api/types";
import { identityOfProfiled } from "../state/functions";
import { profile } from "../state/input";
import { shown } from "../state/listing";
import { keyOfTarget, type Target } from "../state/route";

/** `host` is the box whose code it is in: itself, unless it is inlined. */
export type PlacedBox = FlameBox & { left: number; host: FlameBox };

/** A box comes before those that stand on it, so it knows where they start. */
export const boxes = computed(() => {
  const nextLeft = [0];
  const hosts: FlameBox[] = [];
  return (profile.data.value?.boxes ?? []).map((box): PlacedBox => {
    const left = nextLeft[box.depth] ?? 0;
    nextLeft[box.depth] = left + box.share;
    nextLeft[box.depth + 1] = left;
    const host = (box.inlined && hosts[box.depth - 1]) || box;
    hosts[box.depth] = host;
    return { ...box, left, host };
  });
});

export const zoomed = signal<PlacedBox>();

// A new recording has other boxes.
boxes.subscribe(() => {
  zoomed.value = undefined;
});

/** An inlined box opens the function that it ran in, at its hottest instruction or at its code. */
export function targetOf({ host, inlined, address, symbol }: PlacedBox): Target | undefined {
  const identity = host.symbol && identityOfProfiled({ ...host, symbol: host.symbol });
  if (!identity) return undefined;
  return inlined ? { identity, mark: address ?? symbol } : { identity };
}

export function isOnShow({ inlined }: PlacedBox, target: Target): boolean {
  return inlined
    ? shown.value?.target === keyOfTarget(target)
    : shown.value?.identity === target.identity;
}
