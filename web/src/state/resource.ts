import { batch, computed, effect, type ReadonlySignal, signal, untracked } from "@preact/signals";
import { failureOf } from "../api/client";
import type { Failure } from "../api/types";

export interface Resource<T> {
  /** The last good value, which outlives a failure. */
  readonly data: ReadonlySignal<T | undefined>;
  readonly failure: ReadonlySignal<Failure | undefined>;
  readonly busy: ReadonlySignal<boolean>;
}

/** `publish` shows a value that is not yet whole. */
type Loader<Key, T> = (key: Key, signal: AbortSignal, publish: (value: T) => void) => Promise<T>;

/**
 * A value that is loaded again whenever its key, compared as JSON, changes. Only the load for the
 * latest key is listened to, so a late reply never replaces a newer one.
 */
export function resource<Key, T>(keyOf: () => Key | undefined, load: Loader<Key, T>): Resource<T> {
  const data = signal<T>();
  const failure = signal<Failure>();
  const busy = signal(false);
  const key = computed(() => JSON.stringify(keyOf()) as string | undefined);

  effect(() => {
    busy.value = key.value !== undefined;
    if (key.value === undefined) return;
    const controller = new AbortController();
    const { signal } = controller;
    const publish = (value: T) => {
      if (!signal.aborted) data.value = value;
    };
    const settle = (value: T | undefined, problem?: Failure) =>
      batch(() => {
        if (signal.aborted) return;
        data.value = value;
        failure.value = problem;
        busy.value = false;
      });
    const current = JSON.parse(key.value) as Key;
    untracked(() => load(current, signal, publish)).then(settle, (error) =>
      settle(data.peek(), failureOf(error)),
    );
    return () => controller.abort();
  });
  return { data, failure, busy };
}
