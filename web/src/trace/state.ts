/** The pasted report, its frames, and where each leads. */
import { channel, fetchJson } from "../api/client";
import type { Frame, TraceEntry } from "../api/types";
import { shortPlace } from "../base/text";
import { generation } from "../state/input";
import { isSidebarOver } from "../state/layout";
import { tryToOpen } from "../state/listing";
import { showsMachineCode } from "../state/options";
import { resource } from "../state/resource";
import { navigate, type Target } from "../state/route";
import { stored } from "../state/stored";

/** The server's limit. A longer text is not worth keeping through a reload. */
const MAX_LENGTH = 1 << 20;

export const pasted = stored("trace", "", (text) => (text.length > MAX_LENGTH ? "" : text));

/**
 * In a symbolized report, frames at one address were inlined into the last of them. That one's line
 * leads to the code that ran, where their own would lead to every copy.
 */
function joinInlined(found: TraceEntry[]): TraceEntry[] {
  for (let i = found.length - 2; i >= 0; i--) {
    const [frame, caller] = [found[i]?.frames[0], found[i + 1]?.frames[0]];
    if (!frame?.address || frame.library || frame.address !== caller?.address) continue;
    const isRecursion = frame.file === caller.file && frame.line === caller.line;
    if (isRecursion || !caller.target || found[i + 1]?.headings.length) continue;
    frame.target = caller.target;
    frame.inlined = true;
  }
  return found;
}

export const entries = resource(
  () =>
    pasted.value.trim() && generation.value
      ? { body: pasted.value, generation: generation.value }
      : undefined,
  ({ body }, signal) =>
    fetchJson<TraceEntry[]>("trace", channel("trace"), { method: "POST", body, signal }).then(
      joinInlined,
    ),
);

/** Code that no symbol names has only its address, and a frame in words only its line. */
export function targetOf({ identity, target, file, line = 0 }: Frame): Target | undefined {
  if (!target) return undefined;
  const at = file && shortPlace({ file, line });
  return identity ? { identity, mark: target, at } : { function: target, at };
}

/** The result says why not, if the input has no such code. */
export async function openFrame(target: Target): Promise<string | undefined> {
  let lack: string | undefined;
  if (!target.identity) lack = await tryToOpen(target);
  else navigate(showsMachineCode.value ? target : { ...target, view: undefined });
  if (!lack) isSidebarOver.value = false;
  return lack;
}
