/** The input's functions, which arrive in batches while its units compile. */
import { ApiError, channel, fetchItems } from "../api/client";
import type { FunctionBatch } from "../api/types";
import { Catalogue } from "../tree/catalogue";
import { generation, input } from "./input";
import { buildQuery } from "./options";
import { resource } from "./resource";

const REDRAW_MS = 100;

export interface FunctionList {
  catalogue: Catalogue;
  done: number;
  total: number;
}

/** A lone file is listed under the toolbar's options. A project would take too long for that. */
function listKey() {
  const kind = input.data.value?.kind;
  return kind && { query: kind === "source" ? buildQuery() : {}, generation: generation.value };
}

export const functions = resource<NonNullable<ReturnType<typeof listKey>>, FunctionList>(
  listKey,
  async ({ query }, signal, publish) => {
    const catalogue = new Catalogue();
    const shown = functions.data.value?.catalogue;
    const batches = fetchItems<FunctionBatch>(
      "functions",
      { ...query, ...channel("list") },
      signal,
    );
    let drawn = 0;
    for await (const arrived of batches) {
      for (const batch of arrived) {
        catalogue.add(batch);
        if (batch.error) throw new ApiError(batch.error);
      }
      const { done = 0, total = 0 } = arrived.at(-1) ?? {};
      // While units compile, the next batch may be long in coming.
      if (done >= total && performance.now() < drawn + REDRAW_MS) continue;
      drawn = performance.now();
      // After an edit, the old list stays until the new one has caught up with it.
      publish({ catalogue: shown && shown.size > catalogue.size ? shown : catalogue, done, total });
    }
    return { catalogue, done: 0, total: 0 };
  },
);

/** The target that opens a function, or undefined if the input does not define it. */
export function targetOfSymbol(symbol: string, nearFile?: string): string | undefined {
  const catalogue = functions.data.value?.catalogue;
  const entry = catalogue?.find(symbol, nearFile);
  if (entry) return catalogue?.targetOf(entry);
  return functions.busy.value ? symbol : undefined;
}
