/** What is being looked at. It lives in the URL, so that reload, Back and links work. */
import { computed, signal } from "@preact/signals";
import { searchOf, token } from "../api/client";
import type { BuildOption } from "../api/types";

/**
 * The code to show: what a person typed as `function`, or else a function's `identity`, perhaps
 * with something in it to `mark`.
 */
export interface Target {
  function?: string;
  identity?: string;
  mark?: string;
}

export type Setting =
  | keyof Target
  | "view"
  | "mode"
  | "debug"
  | "mca"
  | "vs"
  | "registers"
  | BuildOption
  | `vs-${BuildOption}`;
export type Route = Partial<Record<Setting, string>>;

/** The `function` that stands for all of the input. */
export const WHOLE_INPUT = "*";

function readRoute(): Route {
  const parameters = new URLSearchParams(location.search);
  parameters.delete("token");
  return Object.fromEntries(parameters);
}

export const route = signal(readRoute());
/** Whether the route was reached by Back or Forward. */
export let isReturning = false;

const NO_TARGET: Target = { function: undefined, identity: undefined, mark: undefined };

/** Equal for the same target, and empty for none. */
export function keyOfTarget({ function: typed, identity, mark }: Target): string {
  return searchOf(identity ? { identity, mark } : { function: typed || undefined });
}

export const routeTarget = computed((): Target | undefined => {
  const { function: typed, identity, mark } = route.value;
  return identity ? { identity, mark } : typed ? { function: typed } : undefined;
});

/** A new target replaces the whole of the old one. */
export function linkTo(changes: Route): string {
  const cleared = keyOfTarget(changes) ? NO_TARGET : {};
  return `?${searchOf({ token, ...route.value, ...cleared, ...changes })}`;
}

export function navigate(changes: Route, how: "pushState" | "replaceState" = "pushState"): void {
  const link = linkTo(changes);
  if (link === location.search) return;
  history[how](null, "", link);
  isReturning = false;
  route.value = readRoute();
}

addEventListener("popstate", () => {
  isReturning = true;
  route.value = readRoute();
});
