/** The listing on show, and the one that it is compared with. */
import { computed, signal } from "@preact/signals";
import { channel, fetchJson, type Query } from "../api/client";
import type { Outline, View } from "../api/types";
import { Listing } from "../listing/model";
import { generation, input, outage } from "./input";
import { type Against, against, view, viewQuery } from "./options";
import { resource } from "./resource";
import { route, WHOLE_INPUT } from "./route";

export interface Shown {
  target: string;
  view: View;
  generation: number | undefined;
  listing: Listing;
  /** The left side of a comparison, whose rows are level with those of `listing`. */
  before?: Listing;
  warnings: string[];
}

interface Key {
  target: string;
  view: View;
  query: Query;
  comparison?: { against: Against; query: Query; registers: string | undefined };
  generation: number | undefined;
  attempt: number;
}

const attempt = signal(0);

/** For when the server has let go of a listing whose rows are still wanted. */
function reload(): void {
  attempt.value++;
}

function comparisonKey(): Key["comparison"] {
  if (!against.value) return undefined;
  const query = viewQuery(against.value === "options" ? "vs-" : "");
  if (against.value === "baseline") query.build = "baseline";
  return { against: against.value, query, registers: route.value.registers };
}

function listingKey(): Key | undefined {
  const target = route.value.function;
  if (!target || !input.data.value) return undefined;
  return {
    target,
    view: view.value,
    query: viewQuery(),
    comparison: comparisonKey(),
    generation: generation.value,
    attempt: attempt.value,
  };
}

function fetchOutline(target: string, query: Query, side: string, signal: AbortSignal) {
  const wanted = { function: target === WHOLE_INPUT ? undefined : target, ...query };
  return fetchJson<Outline>("listing", { ...wanted, ...channel(side) }, { signal });
}

let pinned: { subject: string; outline: Outline } | undefined;

/** The first listing of this function and view since pinning began. */
function pin(key: Key, outline: Outline): Outline {
  const subject = `${key.view} ${key.target}`;
  if (pinned?.subject !== subject) pinned = { subject, outline };
  return pinned.outline;
}

async function fetchSides(key: Key, signal: AbortSignal) {
  const { target, comparison } = key;
  const isPinned = comparison?.against === "pinned";
  if (!isPinned) pinned = undefined;
  const [after, other] = await Promise.all([
    fetchOutline(target, key.query, "listing", signal),
    comparison && !isPinned ? fetchOutline(target, comparison.query, "before", signal) : undefined,
  ]);
  const warnings = after.warnings ?? [];
  if (!comparison) return { after, before: undefined, warnings };
  const before = other ?? pin(key, after);
  const query = { before: before.id, after: after.id, registers: comparison.registers };
  const sides = await fetchJson<{ before: Outline; after: Outline }>("diff", query, { signal });
  return { ...sides, warnings };
}

export const listingResource = resource<Key, Shown>(listingKey, async (key, signal) => {
  const sides = await fetchSides(key, signal);
  const [listing, before] = await Promise.all([
    Listing.load(sides.after, signal, reload),
    sides.before && Listing.load(sides.before, signal, reload),
  ]);
  const { target, view, generation } = key;
  return { target, view, generation, listing, before, warnings: sides.warnings };
});

export const problem = computed(
  () => outage.value ?? input.failure.value ?? listingResource.failure.value,
);

/** After a failure the last good listing stays, as stale, unless it is of something else. */
export const shown = computed(() => {
  const last = listingResource.data.value;
  const isOther = last?.target !== route.value.function || last?.view !== view.value;
  return listingResource.failure.value && isOther ? undefined : last;
});
