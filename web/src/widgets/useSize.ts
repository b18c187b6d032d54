import type { Signal } from "@preact/signals";
import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";

/** Keeps an element's size in a signal, from before the effects that follow this one. */
export function useSize(
  ref: RefObject<HTMLElement>,
  size: Signal<{ width: number; height: number }>,
): void {
  useLayoutEffect(() => {
    const element = ref.current as HTMLElement;
    const measure = () => {
      size.value = { width: element.clientWidth, height: element.clientHeight };
    };
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
}
