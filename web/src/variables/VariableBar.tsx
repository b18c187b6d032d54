/** Sums up the selected variable, and steps through the instructions that use it. */
import { nextRow } from "../base/lists";
import { counted, shortPlace } from "../base/text";
import { cursor, goToRow, showInSource } from "../state/focus";
import { Button } from "../widgets/controls";
import { placeName } from "./highlights";
import { chooseVariable, selectedVariable } from "./state";

export function VariableBar() {
  if (!selectedVariable.value) return null;
  const { name, file, line, stays, uses, listing } = selectedVariable.value;
  const places = [...new Set(stays.map((stay) => placeName(stay.register)))];
  const rows = [...new Set(uses.map((use) => use.row))];
  const stepThrough = (step: 1 | -1) => {
    const row = nextRow(rows, cursor.value?.row ?? -1, step);
    if (row !== undefined) goToRow(listing, row);
  };
  return (
    <div class="variable-bar" role="toolbar" aria-label="Variable">
      <code class="is-variable">{name}</code>
      {file && (
        <button
          type="button"
          class="is-link"
          title="Show its declaration"
          onClick={() => showInSource({ file, line })}
        >
          {shortPlace({ file, line })}
        </button>
      )}
      <output>
        {[places.join(", "), counted(rows.length, "use")].filter(Boolean).join(" · ")}
      </output>
      <Button title="Previous use" icon="up" onClick={() => stepThrough(-1)} />
      <Button title="Next use" icon="down" onClick={() => stepThrough(1)} />
      <Button title="Let go of the variable (Esc)" icon="close" onClick={() => chooseVariable()} />
    </div>
  );
}
