/** What outlasts a reload, but not the tab or the server. */
import { type Signal, signal } from "@preact/signals";
import { token } from "../api/client";

/** `prepare` gives what to keep when the page goes, if that is not just the value. */
export function stored<T>(name: string, initial: T, prepare = (value: T) => value): Signal<T> {
  const key = `${name}-${token}`;
  const text = sessionStorage.getItem(key);
  const value = signal(text === null ? initial : (JSON.parse(text) as T));
  addEventListener("pagehide", () =>
    sessionStorage.setItem(key, JSON.stringify(prepare(value.peek()))),
  );
  return value;
}
