/** Colours source text by its file's name. */
import { StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { c, cpp, csharp } from "@codemirror/legacy-modes/mode/clike";
import { gas } from "@codemirror/legacy-modes/mode/gas";
import { rust } from "@codemirror/legacy-modes/mode/rust";
import type { Extension } from "@codemirror/state";
import { tagHighlighter, tags } from "@lezer/highlight";

const MODES: Record<string, typeof c> = { c, i: c, rs: rust, cs: csharp, s: gas, S: gas };

const highlighter = tagHighlighter([
  { tag: tags.keyword, class: "source-keyword" },
  { tag: tags.typeName, class: "source-type" },
  { tag: [tags.number, tags.atom, tags.bool], class: "source-number" },
  { tag: tags.string, class: "source-string" },
  { tag: tags.comment, class: "source-comment" },
  { tag: tags.meta, class: "source-meta" },
  { tag: tags.definition(tags.variableName), class: "source-definition" },
]);

/** Any other file is taken for C++, whose headers may have no extension at all. */
export function languageOf(path: string): Extension {
  const mode = MODES[path.slice(path.lastIndexOf(".") + 1)] ?? cpp;
  return [StreamLanguage.define(mode), syntaxHighlighting(highlighter)];
}
