/** The report in the panel under the code. While there is one, it has the flame graph's place. */
import { signal } from "@preact/signals";
import { isFlameOpen } from "../state/layout";

export type Report =
  | { kind: "size" }
  | { kind: "why" }
  | { kind: "layout"; type: string; file?: string; member: string };

export const dock = signal<Report>();

export function closeDock(): void {
  dock.value = undefined;
}

export function toggleFlame(): void {
  isFlameOpen.value = dock.value !== undefined || !isFlameOpen.value;
  closeDock();
}

export function toggleSize(): void {
  dock.value = dock.value?.kind === "size" ? undefined : { kind: "size" };
}
