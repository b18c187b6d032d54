"""A terminal's colours as HTML. All other text is escaped, wherever it came from."""
import html
import re

# ECMA-48's SELECT GRAPHIC RENDITION. The library escapes any that are in users' code and names.
RENDITION = re.compile(r"\x1b\[([0-9;]*)m")
CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
# The colours can be read on light and on dark.
STYLES = {
    "1": "font-weight:bold", "2": "opacity:.65", "4": "text-decoration:underline",
    "31": "color:#d9453d", "32": "color:#23963c", "33": "color:#b07d00", "34": "color:#3f74e0",
    "35": "color:#b350c8", "36": "color:#14919e", "91": "color:#e5604d", "94": "color:#3385e8",
}


def html_of(colored: str) -> str:
    pieces = ["0", *RENDITION.split(colored.rstrip("\n"))]
    styles: list[str] = []
    spans = []
    for codes, text in zip(pieces[::2], pieces[1::2]):
        for code in codes.split(";"):
            if not code.strip("0"):
                styles.clear()
            elif code in STYLES:
                styles.append(STYLES[code])
        shown = html.escape(CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", text))
        style = ";".join(styles)
        spans.append(f'<span style="{style}">{shown}</span>' if style and text else shown)
    return f'<pre style="white-space:pre;overflow-x:auto;line-height:1.2">{"".join(spans)}</pre>'
