/** What is being looked at. It lives in the URL, so that reload, Back and links work. */
import { signal } from "@preact/signals";
import { searchOf, token } from "../api/client";
import type { BuildOption } from "../api/types";

export type Setting =
  | "function"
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

export function linkTo(changes: Route): string {
  return `?${searchOf({ token, ...route.value, ...changes })}`;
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
