/** The options that say how the code is built, for the listing or for a comparison's left side. */
import type { BuildOption } from "../api/types";
import { input } from "../state/input";
import { shown } from "../state/listing";
import { lackOf, optionValue, type Side } from "../state/options";
import { navigate } from "../state/route";
import { Button, type Choice, Menu } from "../widgets/controls";

const SYNTAXES: Choice[] = [
  { value: "intel", label: "Intel" },
  { value: "att", label: "AT&T" },
];

function choicesOf(option: "compiler" | "cpu" | "opt"): Choice[] {
  const info = input.data.value;
  return (info?.choices[option] ?? []).map((value) => {
    if (value === "auto") return { value, label: "auto", detail: "the input's own" };
    if (option === "opt") return { value, label: `-O${value}` };
    return { value, label: value, detail: option === "cpu" ? info?.cpus[value] : undefined };
  });
}

/** The input can't say that a choice of CPU leaves it no choice of syntax; its listing does. */
function lackOfSyntax(): string | undefined {
  const now = shown.value;
  const isMachineCode = now?.view === "asm" || now?.view === "machine";
  const isX86 = SYNTAXES.some(({ value }) => value === now?.listing.outline.syntax);
  return lackOf("syntax") ?? (isMachineCode && !isX86 ? "only x86 has two syntaxes" : undefined);
}

export function BuildMenus({ side }: { side: Side }) {
  const choose = (option: BuildOption, value: string) => {
    const isDefault = value === input.data.value?.defaults[option];
    navigate({ [side + option]: isDefault ? undefined : value });
  };
  const menu = (option: BuildOption, label: string, choices: Choice[], lack = lackOf(option)) => (
    <Menu
      label={label}
      isObvious={!lack && (option === "syntax" || optionValue(option, side) !== "auto")}
      value={lack ? "–" : optionValue(option, side)}
      choices={choices}
      lack={lack}
      onChange={(value) => choose(option, value)}
    />
  );
  const isSafe = optionValue("safety", side) === "on";
  return (
    <>
      {menu("compiler", "Compiler", choicesOf("compiler"))}
      {menu("cpu", "CPU", choicesOf("cpu"))}
      {menu("opt", "Optimise", choicesOf("opt"))}
      <Button
        title="Compile with trapping bounds, null and overflow checks"
        pressed={isSafe}
        lack={lackOf("safety")}
        onClick={() => choose("safety", isSafe ? "off" : "on")}
      >
        <span class="switch" />
        <span>
          Safety<span class="is-dispensable"> checks</span>
        </span>
      </Button>
      {menu("syntax", "Syntax", SYNTAXES, side ? undefined : lackOfSyntax())}
    </>
  );
}
