/** What is being looked at. It lives in the URL, so that reload, Back and links work. */
import { batch, computed, signal } from "@preact/signals";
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
  /** The step of the marked code's chain of inlined calls to show in the source, as NAME:LINE. */
  at?: string;
}

export type Setting =
  | keyof Target
  | "view"
  | "mode"
  | "debug"
  | "mca"
  | "vs"
  | "registers"
  | "graph"
  | "experiment"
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

/** The time from arriving at an entry of the browser's history until leaving it. */
export interface Visit {
  /** Names the entry, also after a reload. */
  entry: string;
  /** How it began: by Back, Forward or a reload; by asking for some code; or by any other step. */
  cause: "return" | "target" | "step";
}

const newEntry = () => Math.random().toString(36).slice(2);

function returnVisit(): Visit {
  if (typeof history.state !== "string") history.replaceState(newEntry(), "");
  return { entry: history.state, cause: "return" };
}

export const visit = signal(returnVisit());

const NO_TARGET: Target = {
  function: undefined,
  identity: undefined,
  mark: undefined,
  at: undefined,
};

/** Equal for the same target, and empty for none. */
export function keyOfTarget({ function: typed, identity, mark }: Target): string {
  return searchOf(identity ? { identity, mark } : { function: typed || undefined });
}

export const routeTarget = computed((): Target | undefined => {
  const { function: typed, identity, mark } = route.value;
  return identity ? { identity, mark } : typed ? { function: typed } : undefined;
});

/** An experiment is a change to certain options, and ends when they or the comparison change. */
const EXPERIMENTAL = /^(vs|(vs-)?(compiler|cpu|opt|safety))$/;

/** A new target replaces the whole of the old one. */
export function linkTo(changes: Route): string {
  const cleared = keyOfTarget(changes) ? NO_TARGET : {};
  const ended = Object.keys(changes).some((it) => EXPERIMENTAL.test(it)) && {
    experiment: undefined,
  };
  return `?${searchOf({ token, ...route.value, ...cleared, ...ended, ...changes })}`;
}

function begin(next: Visit): void {
  batch(() => {
    visit.value = next;
    route.value = readRoute();
  });
}

/** Asking again for the target on show goes to it again, and adds nothing to the history. */
export function navigate(changes: Route, how: "pushState" | "replaceState" = "pushState"): void {
  const link = linkTo(changes);
  const cause = keyOfTarget(changes) ? "target" : "step";
  const isSame = link === location.search;
  if (isSame && cause === "step") return;
  history[isSame ? "replaceState" : how](newEntry(), "", link);
  begin({ entry: history.state, cause });
}

/** Adds an entry for a move within the listing, so that Back undoes the move. */
export function addHistoryEntry(): void {
  history.pushState(newEntry(), "");
  begin({ entry: history.state, cause: "step" });
}

addEventListener("popstate", () => begin(returnVisit()));
