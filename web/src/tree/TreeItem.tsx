import { CHANGE_SIGNS, classes, counted, fileName, number, percent, sentence } from "../base/text";
import { changeOfIdentity } from "../compare/changes";
import { functions } from "../state/functions";
import { input, shortFolder } from "../state/input";
import { isSavedIr } from "../state/options";
import { linkTo, route, WHOLE_INPUT } from "../state/route";
import { Icon } from "../widgets/Icon";
import { type Entry, identitiesOf } from "./catalogue";
import type { Branch, Leaf, TreeRow } from "./rows";
import { activate, activeRow, currentEntry, filter, targetOfRow } from "./state";

function Highlighted({ text }: { text: string }) {
  const word = filter.value
    .trim()
    .toLowerCase()
    .split(/\s+|::/)
    .at(-1);
  const at = word ? text.toLowerCase().indexOf(word) : -1;
  if (!word || at < 0) return <>{text}</>;
  return (
    <>
      {text.slice(0, at)}
      <mark>{text.slice(at, at + word.length)}</mark>
      {text.slice(at + word.length)}
    </>
  );
}

function tailOf({ name, tail = 0 }: Entry): string {
  return name.slice(name.length - tail);
}

function sizeOf({ instructions, bytes }: Entry): string {
  if (instructions) return counted(instructions, "instruction");
  return bytes ? counted(bytes, "byte") : "";
}

const BRANCH_NAMES: Record<string, string> = { hottest: "Hottest", changes: "Changes" };

function ChangeSign({ row }: { row: Leaf }) {
  const known = changeOfIdentity.value;
  const kinds = known.size ? identitiesOf(row.entry).map((identity) => known.get(identity)) : [];
  const kind = row.change ?? kinds.find(Boolean);
  if (!kind) return null;
  return (
    <span class={`tree-change is-${kind}`} title={`${sentence(kind)} since the baseline`}>
      {CHANGE_SIGNS[kind]}
    </span>
  );
}

function FunctionLabel({ row }: { row: Leaf }) {
  const { entry, share } = row;
  const qualifier = functions.data.value?.catalogue.qualifierOf(entry);
  const size = entry.instructions ?? entry.bytes;
  const label = row.identity === undefined && share === undefined ? entry.leaf : entry.short;
  return (
    <>
      <span class="tree-label">
        <Highlighted text={label} />
        <span class="tree-detail">
          {entry.absence_kind ? ` ${entry.absence}` : tailOf(entry)}
          {qualifier && ` in ${qualifier}`}
        </span>
      </span>
      {share !== undefined && (
        <span class="heat" style={{ "--share": share }}>
          {percent(share)}
        </span>
      )}
      {share === undefined && size && <span class="tree-size">{number(size)}</span>}
      <ChangeSign row={row} />
    </>
  );
}

/** Saved IR is itself the file of the functions that name no source. */
function nameOfNoFile(): string {
  return isSavedIr.value ? fileName(input.data.value?.path ?? "") : "No source file";
}

function BranchLabel({ row }: { row: Branch }) {
  const name = row.kind === "file" ? fileName(row.label) || nameOfNoFile() : row.label;
  return (
    <>
      <Icon name={row.isOpen ? "down" : "right"} />
      <span class="tree-label">
        {BRANCH_NAMES[row.kind] ?? <Highlighted text={name} />}
        {row.kind === "file" && <span class="tree-detail"> {shortFolder(row.label)}</span>}
      </span>
      {row.count && <span class="tree-size">{number(row.count)}</span>}
    </>
  );
}

function titleOf(row: TreeRow): string | undefined {
  if (row.kind === "file") return row.label;
  if (row.kind !== "function") return undefined;
  const { name, file, line, absence } = row.entry;
  const place = line ? `${file}:${line}` : file;
  return [name, place, absence ?? sizeOf(row.entry)].filter(Boolean).join("\n");
}

export function TreeItem({ row, index, top }: { row: TreeRow; index: number; top: number }) {
  const target = targetOfRow(row);
  const isCurrent =
    row.kind === "function"
      ? row.entry === currentEntry.value
      : row.kind === "whole" && route.value.function === WHOLE_INPUT;
  const onClick = (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    activate(index);
  };
  return (
    <a
      id={`tree-row-${index}`}
      role="treeitem"
      tabIndex={-1}
      href={target && linkTo(target)}
      class={classes(
        `tree-row tree-${row.kind}`,
        index === activeRow.value && "is-active",
        row.kind === "function" && row.entry.absence_kind && "is-absent",
      )}
      style={{ top, "--depth": row.depth }}
      title={titleOf(row)}
      aria-level={row.depth + 1}
      aria-selected={isCurrent}
      aria-expanded={"isOpen" in row ? row.isOpen : undefined}
      onClick={onClick}
    >
      {row.kind === "whole" && <Icon name="file" />}
      {row.kind === "whole" && <span class="tree-label">Whole file</span>}
      {row.kind === "function" && <FunctionLabel row={row} />}
      {"isOpen" in row && <BranchLabel row={row} />}
    </a>
  );
}
