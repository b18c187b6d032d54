/** The index of the first item that passes a test which, once passed, all later items pass too. */
export function firstPassing<T>(items: ArrayLike<T>, passes: (item: T) => boolean): number {
  let low = 0;
  for (let high = items.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (passes(items[middle] as T)) high = middle;
    else low = middle + 1;
  }
  return low;
}
