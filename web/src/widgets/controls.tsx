/** Buttons and menus. One that does not apply is disabled, and its tooltip is the reason. */
import type { ComponentChildren } from "preact";
import { classes, sentence } from "../base/text";
import { Icon, type IconName } from "./Icon";

interface ButtonProps {
  title: string;
  icon?: IconName;
  pressed?: boolean;
  lack?: string;
  onClick(): void;
  children?: ComponentChildren;
}

export function Button({ title, icon, pressed, lack, onClick, children }: ButtonProps) {
  return (
    <button
      type="button"
      class={classes("button", !children && "is-bare")}
      title={lack ? sentence(lack) : title}
      aria-label={children ? undefined : title}
      aria-pressed={pressed}
      disabled={lack !== undefined}
      onClick={onClick}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export interface Choice {
  value: string;
  label: string;
  /** Follows the label in the open menu. */
  detail?: string;
}

interface MenuProps {
  label: string;
  /** Its value says what it is, so the label may go where room is short. */
  isObvious?: boolean;
  value: string | undefined;
  choices: readonly Choice[];
  lack?: string;
  onChange(value: string): void;
}

/** The browser's own menu, laid invisibly over a label that is only as wide as the choice. */
export function Menu({ label, isObvious, value, choices, lack, onChange }: MenuProps) {
  return (
    <div class={classes("button menu", lack && "is-disabled")} title={lack && sentence(lack)}>
      <span class={classes("menu-label", isObvious && "is-dispensable")} aria-hidden="true">
        {label}
      </span>
      <span aria-hidden="true">{choices.find((it) => it.value === value)?.label ?? value}</span>
      <Icon name="down" />
      <select
        aria-label={label}
        title={lack ? sentence(lack) : label}
        value={value}
        disabled={lack !== undefined}
        onChange={(event) => onChange(event.currentTarget.value)}
      >
        {choices.map((choice) => (
          <option key={choice.value} value={choice.value}>
            {choice.detail ? `${choice.label} — ${choice.detail}` : choice.label}
          </option>
        ))}
      </select>
    </div>
  );
}

interface TabProps {
  selected: boolean;
  lack?: string;
  onClick(): void;
  children: ComponentChildren;
}

export function Tab({ selected, lack, onClick, children }: TabProps) {
  return (
    <button
      type="button"
      role="tab"
      class="tab"
      aria-selected={selected}
      disabled={lack !== undefined}
      title={lack && sentence(lack)}
      onClick={onClick}
    >
      {children}
    </button>
  );
}
