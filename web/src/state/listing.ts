/** The listing on show, and the one that it is compared with. */
import { computed, signal } from "@preact/signals";
import { channel, fetchJson, type Query } from "../api/client";
import type { Outline, Section, View } from "../api/types";
import { Listing } from "../listing/model";
import { generation, input, outage } from "./input";
import { type Against, against, view, viewQuery } from "./options";
import { resource } from "./resource";
import { keyOfTarget, route, routeTarget, type Target, WHOLE_INPUT } from "./route";

export interface Shown {
  /** From keyOfTarget. */
  target: string;
  /** Of the function on show, unless that is several. */
  identity: string | undefined;
  view: View;
  /** Equal for listings that are laid out alike, whatever their code. */
  layout: string;
  generation: number | undefined;
  listing: Listing;
  /** The left side of a comparison, whose rows are level with those of `listing`. */
  before?: Listing;
  warnings: string[];
}

interface Key {
  target: Target;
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
  const target = routeTarget.value;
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

function fetchOutline(target: Target, query: Query, side: string, signal: AbortSignal) {
  const wanted = target.function === WHOLE_INPUT ? query : { ...target, ...query };
  return fetchJson<Outline>("listing", { ...wanted, ...channel(side) }, { signal });
}

function onlyFunction({ sections }: Outline): Section | undefined {
  const functions = sections.filter((section) => section.identity);
  return functions.length === 1 ? functions[0] : undefined;
}

/** The function that the typed name turned out to be. An edit must not make it mean another. */
let resolved: { typed: string; identity: string } | undefined;

function resolve(target: Target): Target {
  if (resolved && resolved.typed !== target.function) resolved = undefined;
  return resolved ? { identity: resolved.identity } : target;
}

/** A name may also lead to the host of an inlined function, or be a part of a longer one. */
function remember({ function: typed }: Target, outline: Outline): void {
  const { name, symbol, identity } = onlyFunction(outline) ?? {};
  const isOwnName = typed === symbol || typed === name || name?.startsWith(`${typed}(`);
  if (typed && identity && isOwnName) resolved = { typed, identity };
}

const isAddress = (text?: string) => /^\s*0x/i.test(text ?? "");

/** An address means nothing in another build, so there the function goes by its identity. */
async function targetInOtherBuild(target: Target, after: Promise<Outline>): Promise<Target> {
  if (isAddress(target.mark)) return { identity: target.identity };
  return isAddress(target.function) ? { identity: onlyFunction(await after)?.identity } : target;
}

let pinned: { subject: string; outlines: Map<View, Outline> } | undefined;

/** The first listing of this function in this view since pinning began. */
function pin(subject: string, view: View, outline: Outline): Outline {
  if (pinned?.subject !== subject) pinned = { subject, outlines: new Map() };
  const first = pinned.outlines.get(view) ?? outline;
  pinned.outlines.set(view, first);
  return first;
}

async function fetchSides(key: Key, signal: AbortSignal) {
  const { comparison } = key;
  const target = resolve(key.target);
  const isPinned = comparison?.against === "pinned";
  if (!isPinned) pinned = undefined;
  const wanted = fetchOutline(target, key.query, "listing", signal);
  const fetchOther = async (query: Query) =>
    fetchOutline(await targetInOtherBuild(target, wanted), query, "before", signal);
  const [after, other] = await Promise.all([
    wanted,
    comparison && !isPinned ? fetchOther(comparison.query) : undefined,
  ]);
  if (!signal.aborted) remember(target, after);
  const about = {
    identity: target.identity ?? onlyFunction(after)?.identity,
    warnings: after.warnings ?? [],
  };
  if (!comparison) return { after, before: undefined, ...about };
  const before = other ?? pin(resolve(key.target).identity ?? keyOfTarget(target), key.view, after);
  const query = { before: before.id, after: after.id, registers: comparison.registers };
  const sides = await fetchJson<{ before: Outline; after: Outline }>("diff", query, { signal });
  return { ...sides, ...about };
}

export const listingResource = resource<Key, Shown>(listingKey, async (key, signal) => {
  const sides = await fetchSides(key, signal);
  const [listing, before] = await Promise.all([
    Listing.load(sides.after, signal, reload),
    sides.before && Listing.load(sides.before, signal, reload),
  ]);
  const { view, generation } = key;
  const target = keyOfTarget(key.target);
  return {
    target,
    identity: sides.identity,
    view,
    layout: [view, key.query.style, key.query.debug, key.query.mca, Boolean(before)].join(),
    generation,
    listing,
    before,
    warnings: sides.warnings,
  };
});

export const problem = computed(
  () => outage.value ?? input.failure.value ?? listingResource.failure.value,
);

/** After a failure the last good listing stays, as stale, unless it is of something else. */
export const shown = computed(() => {
  const last = listingResource.data.value;
  const isOther = last?.target !== keyOfTarget(route.value) || last?.view !== view.value;
  return listingResource.failure.value && isOther ? undefined : last;
});
