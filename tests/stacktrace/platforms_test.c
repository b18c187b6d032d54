/* Apple's and Windows' logs. Their programs can't run here, so the addresses come from LLVM's
 * disassembly of a planted crash. */
#include "stacktrace/crash.h"

#define GAME FIXTURES "/stacktrace/game.c"

static const char *game_s_stack(void) {
    return format("successor game.c:%u\nadvance game.c:%u\nmain game.c:%u\n",
                  line_of(GAME, "the fault"), line_of(GAME, "advance's call"),
                  line_of(GAME, "main's call"));
}

/* Writes `frames`: for each its number, its offset in the image, its function and the offset in
 * that. `file` has symbols. */
static void list_frames(const char *file, const char *base) {
    run("llvm-objdump-22 -d --no-show-raw-insn %s | tr -d ':<>' | awk '"
        "NF == 2 && /^0/ {start = $1; name = $2; sub(/^_/, \"\", name)} "
        "called || (name == \"successor\" && /0x8\\(|#0x8\\]/) {print $1, name, start} "
        "{called = $2 ~ /^(callq|bl)$/}' | { n=0; while read at name start; do "
        "  echo $((n++)) $((0x$at - %s)) $name $((0x$at - 0x$start)); done; } > frames",
        file, base);
}

static void lay_out(const char *heading, const char *command) {
    run("{ printf '%s'; while read n offset name from; do %s; done < frames; } > log", heading,
        command);
}

static void windows(void **state) {
    (void)state;
    run("mkdir dwarf; clang-22 --target=x86_64-w64-mingw32 -O1 -gdwarf -c " GAME " -o game.obj; "
        "echo 'void __main(void) {}' | clang-22 --target=x86_64-w64-mingw32 -xc -c - -o start.obj; "
        "lld-link-22 /debug:dwarf /entry:main /subsystem:console game.obj start.obj "
        "/out:dwarf/Game.exe");
    list_frames("dwarf/Game.exe", "0x140000000");
    run("sed -i '/main/{x;s/^/x/;/^x$/{x;d};x}' frames");
    const char *const layouts[] = {
        "printf 'game.exe+0x%x\\r\\n' $offset",
        "printf '[%d] C:\\\\new\\\\test\\\\GAME.EXE + 0x%x\\n' $n $offset",
        "printf '0%d 000000a1`2b3cf8a8 00007ff6`12341234 Game+0x%x\\n' $n $offset",
        "printf '0%d 000000a1`2b3cf8a8 00007ff6`12341234 Game!%s+0x%x\\n' $n $name $from",
        "printf '%2d  Game.exe + 0x%x\\n' $n $offset",
        "printf '#%d 0x7ff612341234  (C:\\\\bin\\\\Game.exe+0x%x)\\n' $n "
        "$((0x140000000 + offset - (n > 0)))",
    };
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        lay_out("", layouts[i]);
        assert_string_equal(traced("strata trace --binary dwarf log"), game_s_stack());
    }
    lay_out("Faulting module name: Game.exe, version: 0.0.0.0, time stamp: 0x1000\\n"
            "Exception code: 0xc0000005\\n",
            "printf 'Fault offset: 0x%016x\\n' $offset; break");
    assert_string_equal(traced("strata trace --binary dwarf/Game.exe log"),
                        format("successor game.c:%u\n", line_of(GAME, "the fault")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(windows),
    };
    return RUN_TESTS(tests);
}
