/** Messages that stand above a pane's contents. */
import type { ComponentChildren } from "preact";
import type { Failure } from "../api/types";
import { classes } from "../base/text";
import { Icon } from "./Icon";

export function Warning({ children }: { children: ComponentChildren }) {
  return (
    <p class="notice is-warning" role="status">
      <Icon name="warning" />
      {children}
    </p>
  );
}

/** `isOverStale` says that what is below it is from before the failure. */
export function FailureNotice({
  failure,
  isOverStale,
}: {
  failure: Failure;
  isOverStale?: boolean;
}) {
  return (
    <div class={classes("notice is-error", !isOverStale && "is-alone")} role="alert">
      <p>
        <Icon name="warning" />
        <span>{failure.message}</span>
        {isOverStale && (
          <span class="badge" title="The listing below is the last good one">
            Stale
          </span>
        )}
      </p>
      {failure.detail && <pre>{failure.detail}</pre>}
    </div>
  );
}
