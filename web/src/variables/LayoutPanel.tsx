/** How a struct lies in memory, with the member that was clicked lit. */
import { Fragment } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { channel, fetchJson } from "../api/client";
import { classes, counted, fileName, number, percent } from "../base/text";
import { Panel, Waiting } from "../dock/Panel";
import { dock } from "../dock/state";
import { generation } from "../state/input";
import { buildQuery } from "../state/options";
import { resource } from "../state/resource";

/** As docs/layout.md describes them. */
interface Member {
  kind: string;
  name?: string;
  type?: string;
  depth: number;
  offset?: number;
  size?: number;
  bit_offset?: number;
  bit_size?: number;
  share?: number;
}

interface Struct {
  name: string;
  keyword: string;
  file?: string;
  line?: number;
  size: number;
  cache_line_size: number;
  cache_lines: number;
  holes: number;
  members: Member[];
}

/** Its file tells a struct from its namesakes. One with no extension would be read as a name. */
function typedName({ type, file = "" }: { type: string; file?: string }): string {
  return /\.\w+$/.test(file) ? `${file}:${type}` : type;
}

const struct = resource(
  () =>
    dock.value?.kind === "layout"
      ? { query: { type: typedName(dock.value), ...buildQuery() }, generation: generation.value }
      : undefined,
  ({ query }, signal) =>
    fetchJson<Struct>("layout", { ...query, ...channel("layout") }, { signal }),
);

/** The names that a path such as `io.read` or `{x, y}` starts with. */
function headsOf(path: string): string[] {
  return path.match(/^\{(.*?)\}/)?.[1]?.split(/, |\|/) ?? path.split(/[.[]/, 1);
}

/** Those inside a base class or an anonymous struct are named as the struct's own are. */
function membersNamed(members: Member[], path: string): Member[] {
  const isNamed: boolean[] = [];
  return members.filter(({ name, depth }) => {
    isNamed[depth] = name !== undefined;
    return name && headsOf(path).includes(name) && !isNamed.slice(0, depth).includes(true);
  });
}

function MemberRow({ member, isLit }: { member: Member; isLit: boolean }) {
  const { kind, name, type, depth, offset, size, bit_offset, bit_size, share } = member;
  const isGap = kind === "hole" || kind === "padding";
  return (
    <tr class={classes(isGap && "is-gap")} aria-current={isLit}>
      <td class="is-number">{bit_size ? `${offset}:${bit_offset}` : offset}</td>
      <td class="is-number">{bit_size ? counted(bit_size, "bit") : size}</td>
      <td style={{ paddingLeft: `${1 + 2 * depth}ch` }}>
        {name ?? <i>{kind === "field" ? "anonymous" : kind}</i>}
      </td>
      <td class="member-type">{type}</td>
      <td class="is-number">{share && percent(share)}</td>
    </tr>
  );
}

function Members({ whole, path }: { whole: Struct; path: string }) {
  const table = useRef<HTMLTableElement>(null);
  useEffect(() => {
    table.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "center" });
  }, [whole, path]);
  const lit = membersNamed(whole.members, path);
  let reached = 0;
  const rows = whole.members.map((member) => {
    const line = Math.floor((member.offset ?? 0) / whole.cache_line_size);
    const startsLine = line > reached;
    reached = Math.max(reached, line);
    return (
      <Fragment key={member}>
        {startsLine && (
          <tr class="cache-line">
            <td colSpan={5}>cache line {number(line)}</td>
          </tr>
        )}
        <MemberRow member={member} isLit={lit.includes(member)} />
      </Fragment>
    );
  });
  return (
    <table class="report-table members" ref={table}>
      <thead>
        <tr>
          <th class="is-number">Offset</th>
          <th class="is-number">Size</th>
          <th>Member</th>
          <th>Type</th>
          <th class="is-number">{whole.members.some((member) => member.share) && "Samples"}</th>
        </tr>
      </thead>
      <tbody>{rows}</tbody>
    </table>
  );
}

function summaryOf({ size, cache_lines, holes, file, line }: Struct): string {
  const parts = [counted(size, "byte"), counted(cache_lines, "cache line"), counted(holes, "hole")];
  return [parts.join(", "), file && `${fileName(file)}:${line}`].filter(Boolean).join(" · ");
}

export function LayoutPanel({ type, member }: { type: string; member: string }) {
  const whole = struct.current.value;
  return (
    <Panel
      label="Layout"
      title={whole ? `${whole.keyword} ${whole.name}` : type}
      about={whole && summaryOf(whole)}
    >
      {whole ? (
        <Members whole={whole} path={member} />
      ) : (
        <Waiting on={struct}>Reading the layout…</Waiting>
      )}
    </Panel>
  );
}
