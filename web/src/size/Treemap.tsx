/** A box for each row, whose area is its bytes. Those of one file are framed together. */
import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { type Rectangle, styleOf } from "../base/geometry";
import { bytesOf, classes, counted, fileName, percent } from "../base/text";
import { shown } from "../state/listing";
import { navigate } from "../state/route";
import { useSize } from "../widgets/useSize";
import { grouping, isCutShort, type SizeRow, type Sizes, targetOf, zoomedFile } from "./state";
import { tile } from "./tiling";

const SCOPES_AND_PARAMETERS = /^(\w+::)+(?=[\w~])|(?<=\w)(?<!operator)\(.*/g;
const HEADING_HEIGHT = 17;
/** Smaller boxes are not drawn, and those below the second size have no text. */
const LEAST_AREA = 12;
const LEAST_LABELLED = { width: 34, height: 16 };

const totalOf = (rows: SizeRow[]) => rows.reduce((sum, row) => sum + row.bytes, 0);

function open(row: SizeRow, by: string): void {
  const target = targetOf(row, by);
  if (target) navigate(target);
  if (by !== "file") return;
  grouping.value = "function";
  zoomedFile.value = row.name;
}

function Box({ row, area, sizes }: { row: SizeRow; area: Rectangle; sizes: Sizes }) {
  const isPath = ["file", "unit"].includes(sizes.by);
  // Most boxes have room for a few letters, and their namespaces are all alike.
  const name = isPath
    ? fileName(row.name)
    : (row.short_name ?? row.name).replace(SCOPES_AND_PARAMETERS, "");
  const isLabelled = area.width >= LEAST_LABELLED.width && area.height >= LEAST_LABELLED.height;
  const lines = Math.max(Math.floor(area.height / LEAST_LABELLED.height) - 1, 1);
  const leads = targetOf(row, sizes.by) || (sizes.by === "file" && !row.remainder);
  return (
    <button
      type="button"
      class={classes("size-box", row.remainder && "is-remainder")}
      style={styleOf(area)}
      title={`${row.name}\n${counted(row.bytes, "byte")}, ${percent((100 * row.bytes) / sizes.total)}`}
      aria-current={row.identity !== undefined && row.identity === shown.value?.identity}
      disabled={!leads}
      tabIndex={isLabelled ? 0 : -1}
      onClick={() => open(row, sizes.by)}
    >
      {isLabelled && <span style={{ "--lines": lines }}>{name}</span>}
      {isLabelled && area.height >= 2 * LEAST_LABELLED.height && (
        <small>{bytesOf(row.bytes)}</small>
      )}
    </button>
  );
}

interface GroupProps {
  file: string | undefined;
  rows: SizeRow[];
  area: Rectangle;
  hue: number;
  sizes: Sizes;
}

function Group({ file, rows, area, hue, sizes }: GroupProps) {
  const hasHeading = file && area.height > 2.5 * HEADING_HEIGHT && area.width > 50;
  const top = hasHeading ? HEADING_HEIGHT : 0;
  const inner = { x: 0, y: top, width: area.width - 1, height: area.height - top - 1 };
  const bytes = rows.map((row) => row.bytes);
  const areas = tile(bytes, inner);
  const zoom = () => {
    zoomedFile.value = zoomedFile.value ? undefined : file;
  };
  return (
    <div class="size-group" style={{ ...styleOf(area), "--hue": hue }}>
      {hasHeading && (
        <button type="button" class="size-heading" title={file} onClick={zoom}>
          {fileName(file)}{" "}
          <small>{`${isCutShort(sizes) ? "≥ " : ""}${bytesOf(totalOf(rows))}`}</small>
        </button>
      )}
      {areas.map((box, i) => {
        const row = rows[i] as SizeRow;
        return (
          box.width * box.height >= LEAST_AREA && (
            <Box key={row} row={row} area={box} sizes={sizes} />
          )
        );
      })}
    </div>
  );
}

export function Treemap({ sizes }: { sizes: Sizes }) {
  const frame = useRef<HTMLDivElement>(null);
  const size = useSignal({ width: 0, height: 0 });
  useSize(frame, size);

  const rows = sizes.rows.filter((row) => row.bytes > 0).sort((a, b) => b.bytes - a.bytes);
  const isByFile = !["file", "unit", "namespace"].includes(sizes.by);
  const all = [...Map.groupBy(rows, (row) => (isByFile ? row.file : undefined))]
    .sort(([, a], [, b]) => totalOf(b) - totalOf(a))
    .map(([file, rows], rank) => ({ file, rows, hue: (250 + 67 * rank) % 360 }));
  const zoomed = zoomedFile.value;
  const groups = zoomed ? all.filter(({ file }) => file === zoomed) : all;
  const totals = groups.map((group) => totalOf(group.rows));
  const areas = tile(totals, { x: 0, y: 0, ...size.value });
  return (
    <div class="treemap" ref={frame}>
      {zoomed && groups.length === 0 && (
        <p class="hint">{`No ${sizes.by} on this map is defined in ${fileName(zoomed)}.`}</p>
      )}
      {groups.map((group, i) => {
        const area = areas[i];
        return area && <Group key={group.file} {...group} area={area} sizes={sizes} />;
      })}
    </div>
  );
}
