import { copyListing, copyNotice } from "../listing/commands";
import { input } from "../state/input";
import { isFlameOpen } from "../state/layout";
import { shown } from "../state/listing";
import * as options from "../state/options";
import { fontSize } from "../state/preferences";
import { navigate, route } from "../state/route";
import { sentence } from "../text";
import { Button, type Choice, Menu } from "../widgets/controls";
import { BuildMenus } from "./BuildMenus";

const DISPLAY_MODES: Choice[] = ["plain", "enhanced", "coloured"].flatMap((mode) => [
  { value: `${mode} minimal`, label: sentence(mode), detail: "minimal debug information" },
  { value: `${mode} full`, label: `${sentence(mode)} + debug`, detail: "full debug information" },
]);

const FONT_SIZES: Choice[] = Array.from({ length: fontSize.most - fontSize.least + 1 }, (_, i) => ({
  value: String(fontSize.least + i),
  label: String(fontSize.least + i),
}));

function chooseDisplay(value: string): void {
  const [mode, debug] = value.split(" ");
  navigate({
    mode: mode === "coloured" ? undefined : mode,
    debug: debug === "minimal" ? undefined : debug,
  });
}

function Actions() {
  return (
    <div class="toolbar-group is-actions">
      {input.data.value?.has_profile && (
        <Button
          title="Flame graph (p)"
          icon="flame"
          pressed={isFlameOpen.value}
          onClick={() => {
            isFlameOpen.value = !isFlameOpen.value;
          }}
        />
      )}
      <Button
        title="llvm-mca's cycles for each iteration of the innermost loops (m)"
        icon="timer"
        pressed={options.timesLoops.value}
        lack={options.showsMachineCode.value ? undefined : "llvm-mca times only machine code"}
        onClick={options.toggleTiming}
      >
        Cycles
      </Button>
      <Button
        title="Compare with other options or another build (d)"
        icon="compare"
        pressed={options.against.value !== undefined}
        onClick={options.toggleComparison}
      >
        Compare
      </Button>
      <Button
        title="Copy the listing as text (c)"
        icon={copyNotice.value === "Copied" ? "check" : "copy"}
        lack={shown.value ? undefined : "there is no listing"}
        onClick={copyListing}
      >
        {copyNotice.value ?? "Copy"}
      </Button>
    </div>
  );
}

export function Toolbar() {
  return (
    <div class="toolbar" role="toolbar" aria-label="Options">
      <BuildMenus side="" />
      <Menu
        label="Display"
        value={`${options.mode.value} ${route.value.debug ?? "minimal"}`}
        choices={DISPLAY_MODES}
        onChange={chooseDisplay}
      />
      <Menu
        label="Font"
        value={String(fontSize.current.value)}
        choices={FONT_SIZES}
        onChange={(value) => fontSize.set(Number(value))}
      />
      <Actions />
    </div>
  );
}
