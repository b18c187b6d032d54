/** Asks the server for the outline of a target's listing. */
import { channel, failureOf, fetchJson, type Query } from "../api/client";
import type { Outline, Section } from "../api/types";
import { type Target, WHOLE_INPUT } from "./route";
import { stored } from "./stored";

/** A request cancels the one before it that has the same `purpose`. */
export function fetchOutline(target: Target, query: Query, purpose: string, signal?: AbortSignal) {
  const wanted = target.function === WHOLE_INPUT ? query : { ...target, ...query };
  return fetchJson<Outline>("listing", { ...wanted, ...channel(purpose) }, { signal });
}

export function unlessMissing<T>(request: Promise<T>): Promise<T | undefined> {
  return request.catch((error) => {
    if (failureOf(error).status !== "not_found") throw error;
    return undefined;
  });
}

export function onlyFunction({ sections }: Outline): Section | undefined {
  const functions = sections.filter((section) => section.identity);
  return functions.length === 1 ? functions[0] : undefined;
}

/** The function that the typed name turned out to be. An edit must not make it mean another. */
const resolved = stored<{ typed: string; identity: string } | null>("resolved", null);

export function resolve(target: Target): Target {
  if (resolved.value?.typed !== target.function) resolved.value = null;
  return resolved.value ? { identity: resolved.value.identity } : target;
}

/** Only a function's own name is kept: not a part of it, or the name of one inlined into it. */
export function remember({ function: typed }: Target, outline: Outline): void {
  const { name, symbol, identity } = onlyFunction(outline) ?? {};
  const isOwnName = typed === symbol || typed === name || name?.startsWith(`${typed}(`);
  if (typed && identity && isOwnName) resolved.value = { typed, identity };
}
