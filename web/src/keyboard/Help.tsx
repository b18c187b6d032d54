import { useSignalEffect } from "@preact/signals";
import { useRef } from "preact/hooks";
import { isHelpOpen } from "../state/layout";
import { Button } from "../widgets/controls";
import { SHORTCUTS } from "./shortcuts";

function close(): void {
  isHelpOpen.value = false;
}

export function Help() {
  const dialog = useRef<HTMLDialogElement>(null);
  useSignalEffect(() => (isHelpOpen.value ? dialog.current?.showModal() : dialog.current?.close()));
  return (
    <dialog class="help" aria-label="Keyboard shortcuts" ref={dialog} onClose={close}>
      <header>
        <h2>Keyboard shortcuts</h2>
        <Button title="Close" icon="close" onClick={close} />
      </header>
      <dl>
        {SHORTCUTS.map(({ keys, label, does }) => (
          <div key={does}>
            <dt>
              {(label ?? keys).map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dt>
            <dd>{does}</dd>
          </div>
        ))}
      </dl>
      <p>
        In a search, Enter leaves the field, and n and N then step. Click a register or a value to
        light its uses. Click a source line again for its next piece of code.
      </p>
    </dialog>
  );
}
