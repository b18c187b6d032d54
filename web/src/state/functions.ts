/** The input's functions, which arrive in batches while its units compile. */
import { ApiError, channel, fetchItems } from "../api/client";
import type { FunctionBatch, ProfiledFunction } from "../api/types";
import { Catalogue, identityOf } from "../tree/catalogue";
import { generation, input } from "./input";
import { buildQuery } from "./options";
import { resource } from "./resource";
import type { Target } from "./route";

const REDRAW_MS = 100;

export interface FunctionList {
  catalogue: Catalogue;
  done: number;
  total: number;
}

/** A lone file is listed under the toolbar's options. A project would take too long for that. */
export function listKey() {
  const kind = input.data.value?.kind;
  return kind && { query: kind === "source" ? buildQuery() : {}, generation: generation.value };
}

/** A stream that never pauses would keep the page from being drawn. A hidden tab has no frames. */
function nextFrame(): Promise<unknown> {
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, REDRAW_MS);
  });
}

export const functions = resource<NonNullable<ReturnType<typeof listKey>>, FunctionList>(
  listKey,
  async ({ query }, signal, publish) => {
    const catalogue = new Catalogue(input.data.peek()?.kind === "project");
    const shown = functions.data.value?.catalogue;
    const batches = fetchItems<FunctionBatch>(
      "functions",
      { ...query, ...channel("list") },
      signal,
    );
    let drawn = 0;
    for await (const arrived of batches) {
      const wasEmpty = catalogue.size === 0;
      for (const batch of arrived) {
        catalogue.add(batch);
        if (batch.error) throw new ApiError(batch.error);
      }
      const { done = 0, total = 0 } = arrived.at(-1) ?? {};
      // While units compile, the next batch may be long in coming.
      const isUrgent = wasEmpty || done < total;
      if (!arrived.length || (!isUrgent && performance.now() < drawn + REDRAW_MS)) continue;
      drawn = performance.now();
      // After an edit, the old list stays until the new one has caught up with it.
      publish({ catalogue: shown && shown.size > catalogue.size ? shown : catalogue, done, total });
      if (wasEmpty && catalogue.size) await nextFrame();
    }
    return { catalogue, done: 0, total: 0 };
  },
);

/**
 * What a call by a symbol leads to, or undefined if the input does not define it. If that can't be
 * told, it goes as a name, and the server lists the candidates.
 */
export function targetOfCall(symbol: string, caller: string | undefined): Target | undefined {
  const catalogue = functions.data.value?.catalogue;
  const identity = catalogue?.calleeOf(symbol, caller);
  if (identity) return { identity };
  const mayBeDefined = functions.busy.value || catalogue?.withSymbol(symbol).length;
  return mayBeDefined ? { function: symbol } : undefined;
}

/** The identity that opens a function of the profile, or undefined if the input lacks it. */
export function identityOfProfiled(profiled: ProfiledFunction): string | undefined {
  if (profiled.identity && (functions.busy.value || input.data.value?.kind === "binary"))
    return profiled.identity;
  const entry = functions.data.value?.catalogue.rowFor(profiled);
  return entry && (profiled.identity ?? identityOf(entry));
}
