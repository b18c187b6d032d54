"""The library's messages advise in the command line's terms. This puts them in the package's."""

PHRASES = {
    "--binary": "binaries=", "--built": "built=True", "--no-built": "built=False",
    "--cargo-flag=--all-targets": 'cargo_flags="--all-targets"',
    "--compiler clang": 'compiler="clang"', "--compiler": "compiler=", "--cpu": "cpu=",
    "--debug-dir": "debug_dirs=", "--event": "event=", "--features": "features=", "--maps": "maps=",
    "--opt 0": "opt=0", "--package": "packages=", "--source-map": "source_maps=",
    "--sysroot": "sysroot=", "--timeout SECONDS": "strata.open(timeout=SECONDS)",
    "--view asm": 'view="asm"', "--view il": 'view="il"', "--view ir": 'view="ir"',
    "--view machine": 'view="machine"', "-- -target-cpu NAME": 'flags="-target-cpu NAME"',
    "`strata list`": "functions()", "`strata size`": "size()",
}


def reword(text: str) -> str:
    """Only whole words are replaced, so a path or a quoted name stays as it is."""
    import re  # which takes as long as importing the package

    phrases = "|".join(map(re.escape, PHRASES))
    return re.sub(rf"(?<!\S)(?:{phrases})(?![\w=-])", lambda found: PHRASES[found[0]], text)
