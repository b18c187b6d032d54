/** Chooses what to show when the URL does not say. */
import { effect } from "@preact/signals";
import { type Entry, identityOf } from "../tree/catalogue";
import { functions } from "./functions";
import { input, profile } from "./input";
import { navigate, routeTarget, type Target, WHOLE_INPUT } from "./route";

function firstTarget(): Target | undefined {
  const info = input.data.value;
  const whole = { function: WHOLE_INPUT };
  if (info?.kind === "assembly" || info?.kind === "ir") return whole;
  const catalogue = functions.data.value?.catalogue;
  // A file that does not compile has no functions, and its whole listing shows why.
  if (info?.kind === "source" && functions.failure.value) return whole;
  if (!info || !catalogue) return undefined;
  if (info.has_profile && !profile.data.value && !profile.failure.value) return undefined;

  const { loops = [], functions: hottest = [] } = profile.data.value ?? {};
  const isWhole = !functions.busy.value;
  for (const profiled of [...loops, ...hottest]) {
    const entry = catalogue.rowFor(profiled);
    if (entry) return { identity: profiled.identity ?? identityOf(entry) };
    if (!isWhole) return undefined;
  }
  const first = catalogue.withSymbol("main")[0] ?? (isWhole && catalogue.firstWithCode());
  if (first) return { identity: identityOf(first) };
  return isWhole && info.kind === "source" ? whole : undefined;
}

/** The row of a unit that did not compile, while that is what the route names. */
let failedUnit: Entry | undefined;

/** Such a row goes when the unit is mended, and the unit's first function takes its place. */
function targetAfterMend(): Target | undefined {
  const identity = routeTarget.value?.identity;
  const catalogue = functions.data.value?.catalogue;
  const entry = identity ? catalogue?.withIdentity(identity) : undefined;
  if (entry?.absence_kind === "unit-failed") failedUnit = entry;
  if (entry || functions.busy.value || !failedUnit || identityOf(failedUnit) !== identity)
    return undefined;
  const first = catalogue?.firstWithCode(failedUnit.file);
  return first ? { identity: identityOf(first) } : firstTarget();
}

export function openFirstFunction(): void {
  effect(() => {
    const target = routeTarget.value ? targetAfterMend() : firstTarget();
    if (target) queueMicrotask(() => navigate(target, "replaceState"));
  });
}
