/** The listing on show, and the one that it is compared with. */
import { computed, signal } from "@preact/signals";
import { failureOf, type Query } from "../api/client";
import type { View } from "../api/types";
import { fetchComparison, type Sides, type Wanted, wantedComparison } from "../compare/sides";
import { Listing } from "../listing/model";
import { functions } from "./functions";
import { generation, input, outage } from "./input";
import { buildQuery, displayQuery, showsMachineCode, view, viewQuery } from "./options";
import { fetchOutline, onlyFunction, remember, resolve } from "./outlines";
import { resource } from "./resource";
import { keyOfTarget, navigate, route, routeTarget, type Target } from "./route";

/** A compile that takes longer than this is not waited for, if the project has the code built. */
const PATIENCE_MS = 200;

export interface Shown {
  /** From keyOfTarget. */
  target: string;
  /** Of the function on show, unless that is several. */
  identity: string | undefined;
  view: View;
  /** Equal for listings that are laid out alike, whatever their code. */
  layout: string;
  /** The options and the version of the files that it was made from, which may not be the latest. */
  build: Query;
  generation: number | undefined;
  listing: Listing;
  /** The input no longer has the function, so `listing` is the baseline's. */
  isGone: boolean;
  /** The left side of a comparison, whose rows are level with those of `listing`. */
  before?: Listing;
  /** What each side of a comparison is. */
  headings?: Sides["headings"];
  /** It is from the project's own object, and stands in until the compile is done. */
  isPreview: boolean;
  warnings: string[];
}

const attempt = signal(0);

/** For when the server has let go of a listing whose rows are still wanted. */
function reload(): void {
  attempt.value++;
}

function listingKey() {
  const target = routeTarget.value;
  if (!target || !input.data.value) return undefined;
  const wanted: Wanted = {
    target,
    build: buildQuery(),
    display: displayQuery(),
    generation: generation.value,
  };
  return { ...wanted, view: view.value, comparison: wantedComparison(), attempt: attempt.value };
}

type Key = NonNullable<ReturnType<typeof listingKey>>;

async function fetchAlone(key: Key, isPreview: boolean, signal: AbortSignal): Promise<Sides> {
  const target = resolve(key.target);
  const query = { ...key.build, ...key.display, ...(isPreview && { objects: "only" }) };
  const after = await fetchOutline(target, query, isPreview ? "preview" : "listing", signal);
  if (!signal.aborted && !isPreview) remember(target, after);
  return { after, warnings: after.warnings ?? [] };
}

async function load(key: Key, isPreview: boolean, signal: AbortSignal): Promise<Shown> {
  const { target, view, build, display, generation, comparison } = key;
  const sides = await (comparison
    ? fetchComparison(key, comparison, signal)
    : fetchAlone(key, isPreview, signal));
  const [listing, before] = await Promise.all([
    Listing.load(sides.after, signal, reload),
    sides.before && Listing.load(sides.before, signal, reload),
  ]);
  return {
    target: keyOfTarget(target),
    identity: target.identity ?? onlyFunction(sides.after)?.identity,
    view,
    layout: JSON.stringify([display, isPreview, Boolean(before)]),
    build,
    generation,
    listing,
    isGone: sides.isGone ?? false,
    before,
    headings: sides.headings,
    isPreview,
    warnings: sides.warnings,
  };
}

/** A preview is only for a new function. An older listing of the same one is the better stand-in. */
function wantsPreview(key: Key): boolean {
  const last = listingResource.data.value;
  const isNew =
    last?.target !== keyOfTarget(key.target) || last.view !== key.view || last.isPreview;
  const isProject = input.data.value?.kind === "project";
  return isProject && isNew && showsMachineCode.value && !key.comparison;
}

export const listingResource = resource<Key, Shown>(listingKey, (key, signal, publish) => {
  // If there is no object that is up to date, there is just no preview.
  const preview = () => wantsPreview(key) && load(key, true, signal).then(publish, () => {});
  const timer = setTimeout(preview, PATIENCE_MS);
  return load(key, false, signal).finally(() => clearTimeout(timer));
});

/** The failure to show. Until a function is chosen, that is why the list of them failed. */
export const problem = computed(
  () =>
    outage.value ??
    input.failure.value ??
    (routeTarget.value ? listingResource : functions).failure.value,
);

/** After a failure the last good listing stays, as stale, unless it is of something else. */
export const shown = computed(() => {
  const last = listingResource.data.value;
  const isOther = last?.target !== keyOfTarget(route.value) || last?.view !== view.value;
  return listingResource.failure.value && isOther ? undefined : last;
});

/** Reports are about the input, so they can't be asked of a baseline's listing or a left side. */
export function isOfInput(listing: Listing): boolean {
  const now = shown.peek();
  return listing === now?.listing && !now.isGone;
}

/**
 * Opens a target that may have no code. If it has none, the page stays, and the result says why.
 * Any other failure is left for the listing's pane to show.
 */
export async function tryToOpen(target: Target): Promise<string | undefined> {
  const from = route.value;
  const failure = await fetchOutline(target, viewQuery(), "trial").then(() => undefined, failureOf);
  if (failure?.status === "not_found") return failure.message;
  if (failure?.status !== "cancelled" && route.value === from) navigate(target);
  return undefined;
}
