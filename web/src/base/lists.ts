/** Searching and stepping through arrays. */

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

/** Steps through a flat table, in which each entry has `width` numbers. */
export function* entriesOf(table: readonly number[], width: 2 | 3 | 4 | 5) {
  for (let i = 0; i < table.length; i += width)
    yield table.slice(i, i + width) as [number, number, number, number, number];
}

/** The nearest of some sorted rows that is after `here`, or before it. It wraps at either end. */
export function nextRow(rows: readonly number[], here: number, step: 1 | -1): number | undefined {
  if (step > 0) return rows.find((row) => row > here) ?? rows[0];
  return rows.findLast((row) => row < here) ?? rows.at(-1);
}
