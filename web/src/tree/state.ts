/** The tree's filter, open branches and keyboard cursor. */
import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { changedFunctions } from "../compare/changes";
import { functions } from "../state/functions";
import { input, profile } from "../state/input";
import { isSidebarOver } from "../state/layout";
import { shown } from "../state/listing";
import { keyOfTarget, navigate, type Route, route, WHOLE_INPUT } from "../state/route";
import { Catalogue, identityOf } from "./catalogue";
import { bestMatch, branchesOf, CHANGES, HOTTEST, isSameRow, type TreeRow, treeRows } from "./rows";

/** A longer list starts with its branches closed. */
const SHORT_LIST = 200;
const EMPTY = new Catalogue();

export const filter = signal("");
/** The row that is lit. Its index changes as functions arrive. */
const active = signal<TreeRow>();
/** The branches that have been opened or closed: without a filter, and under the present one. */
const toggled = signal(new Map<string, boolean>());
const toggledInFilter = signal(new Map<string, boolean>());

const isFiltered = computed(() => filter.value.trim() !== "");
const toggles = () => (isFiltered.value ? toggledInFilter : toggled);

export const tree = computed(() => {
  const catalogue = functions.data.value?.catalogue ?? EMPTY;
  const kind = input.data.value?.kind;
  const startsOpen = isFiltered.value || catalogue.size <= SHORT_LIST;
  const choices = toggles().value;
  return treeRows(catalogue, {
    filter: filter.value,
    isOpen: (key) => choices.get(key) ?? (startsOpen || key === HOTTEST || key === CHANGES),
    hottest: profile.data.value?.functions ?? [],
    changes: changedFunctions.value,
    offersWhole: kind === "source" || kind === "assembly" || kind === "ir",
  });
});

/** The index of the row that is lit, or -1. */
export const activeRow = computed(() => {
  const lit = active.value;
  return lit ? tree.value.rows.findIndex((row) => isSameRow(row, lit)) : -1;
});

export function setActiveRow(index: number): void {
  active.value = tree.value.rows[index];
}

/** The function on show, however the route names it. */
export const currentEntry = computed(() => {
  const catalogue = functions.data.value?.catalogue;
  const now = shown.value?.target === keyOfTarget(route.value) ? shown.value : undefined;
  const { function: typed, identity: asked } = route.value;
  if (!catalogue || typed === WHOLE_INPUT) return undefined;
  const named = typed ? catalogue.withSymbol(typed) : [];
  if (named.length === 1) return named[0];
  // An identity from a profile or a trace may read differently from the input's own.
  const own = now?.listing.outline.sections[0]?.identity;
  return [asked, own].map((it) => (it ? catalogue.withIdentity(it) : undefined)).find(Boolean);
});

export function setFilter(text: string): void {
  batch(() => {
    filter.value = text;
    toggledInFilter.value = new Map();
    setActiveRow(isFiltered.value ? bestMatch(tree.value.rows, text) : -1);
    if (!isFiltered.value) revealCurrent();
  });
}

export function setOpen(keys: readonly string[], isOpen: boolean): void {
  const choices = new Map(toggles().value);
  for (const key of keys) choices.set(key, isOpen);
  toggles().value = choices;
}

/** A row of the changes opens as a comparison. */
export function targetOfRow(row: TreeRow): Route | undefined {
  if (row.kind === "whole") return { function: WHOLE_INPUT };
  if (row.kind !== "function") return undefined;
  return { identity: row.identity ?? identityOf(row.entry), ...(row.change && { vs: "baseline" }) };
}

export function activate(index: number): void {
  const row = tree.value.rows[index];
  setActiveRow(index);
  if (!row) return;
  if ("key" in row) setOpen([row.key], !row.isOpen);
  else {
    navigate({ ...targetOfRow(row) });
    isSidebarOver.value = false;
  }
}

function revealCurrent(): void {
  const entry = currentEntry.value;
  const isCurrent = (row?: TreeRow) => row?.kind === "function" && row.entry === entry;
  if (!entry || isFiltered.value || isCurrent(tree.value.rows[activeRow.value])) return;
  if (!tree.value.rows.some(isCurrent)) setOpen(branchesOf(entry), true);
  setActiveRow(tree.value.rows.findIndex(isCurrent));
}

/** Rows shift while the list fills in, so it is looked at again when it is whole. */
const toReveal = computed(
  () => `${currentEntry.value && identityOf(currentEntry.value)} ${functions.busy.value}`,
);

toReveal.subscribe(() => untracked(revealCurrent));

effect(() => {
  const { rows } = tree.value;
  if (isFiltered.peek() && rows[activeRow.peek()] === undefined)
    setActiveRow(bestMatch(rows, filter.peek()));
});
