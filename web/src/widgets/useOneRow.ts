/** Keeps a bar of controls to one row for as long as its style sheet has something to leave out. */
import { useLayoutEffect, useRef } from "preact/hooks";

function hasWrapped({ firstElementChild: first, lastElementChild: last }: Element): boolean {
  if (!first || !last) return false;
  return last.getBoundingClientRect().bottom > first.getBoundingClientRect().bottom + 1;
}

/** `compactStyles` are classes. The bar gets as many of them as it needs, from the first on. */
export function useOneRow(compactStyles: readonly string[]) {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const bar = ref.current;
    if (!bar) return;
    const fit = () => {
      bar.classList.remove(...compactStyles);
      for (const style of compactStyles) if (hasWrapped(bar)) bar.classList.add(style);
    };
    // A change of size from within a ResizeObserver is an error, so that waits for the next frame.
    const sizes = new ResizeObserver(() => requestAnimationFrame(fit));
    const contents = new MutationObserver(fit);
    sizes.observe(bar);
    contents.observe(bar, { childList: true, characterData: true, subtree: true });
    fit();
    return () => {
      sizes.disconnect();
      contents.disconnect();
    };
  }, [compactStyles]);
  return ref;
}
