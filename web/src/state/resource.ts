import { batch, computed, effect, type ReadonlySignal, signal, untracked } from "@preact/signals";
import { failureOf } from "../api/client";
import type { Failure } from "../api/types";

export interface Resource<T> {
  /** The last good value, which outlives a failure. */
  readonly data: ReadonlySignal<T | undefined>;
  /** The value for the present key, once it has come whole. */
  readonly current: ReadonlySignal<T | undefined>;
  readonly failure: ReadonlySignal<Failure | undefined>;
  /** Whether the load for the present key is still under way. */
  readonly busy: ReadonlySignal<boolean>;
  /** Whether it is busy, and has published nothing for this key yet. */
  readonly isOutdated: ReadonlySignal<boolean>;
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
  const key = computed(() => JSON.stringify(keyOf()) as string | undefined);
  // An object, so that going back to a key while another is loading counts as a change.
  const wanted = computed(() => (key.value === undefined ? undefined : { key: key.value }));
  const settled = signal<object>();
  const busy = computed(() => wanted.value !== undefined && wanted.value !== settled.value);
  const published = signal<object>();
  const isOutdated = computed(() => busy.value && wanted.value !== published.value);
  const current = computed(() => (busy.value || failure.value ? undefined : data.value));

  effect(() => {
    const request = wanted.value;
    if (!request) return;
    const controller = new AbortController();
    const { signal } = controller;
    const publish = (value: T) =>
      batch(() => {
        if (signal.aborted || settled.peek() === request) return;
        data.value = value;
        failure.value = undefined;
        published.value = request;
      });
    const settle = (value: T | undefined, problem?: Failure) =>
      batch(() => {
        if (signal.aborted) return;
        data.value = value;
        failure.value = problem;
        settled.value = request;
      });
    const asked = JSON.parse(request.key) as Key;
    untracked(() => load(asked, signal, publish)).then(settle, (error) =>
      settle(data.peek(), failureOf(error)),
    );
    return () => controller.abort();
  });
  return { data, current, failure, busy, isOutdated };
}
