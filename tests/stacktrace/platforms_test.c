/* Apple's and Windows' logs. Their programs can't run here, so the addresses come from LLVM's
 * disassembly of a planted crash. */
#include "stacktrace/crash.h"

#include "base/system/file.h"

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
        ("printf '#%d 0x7ff612341234  (C:\\\\bin\\\\Game.exe+0x%x)\\n' $n "
         "$((0x140000000 + offset - (n > 0)))"),
    };
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        lay_out("", layouts[i]);
        assert_log_has("--binary dwarf", game_s_stack());
    }
    run("mkdir pdb; clang-22 --target=x86_64-w64-mingw32 -O1 -g -gcodeview -c " GAME
        " -o game.obj; "
        "lld-link-22 /debug /entry:main /subsystem:console game.obj start.obj /out:pdb/Game.exe");
    lay_out("", layouts[2]);
    assert_log_has("--binary pdb", game_s_stack());
    assert_log_has("--binary pdb/Game.pdb", game_s_stack());
    /* With no code at hand, only the heading tells the fault from a return address. An inlined
     * call's offset is not from the function of that name. */
    lay_out("Child-SP          RetAddr           Call Site\\n"
            "(Inline Function) --------`-------- Game!advance+0x4\\n",
            "printf '000000a1`2b3cf8a8 00007ff6`12341234 Game!%s+0x%x\\n' $name $from");
    assert_log_has("--binary pdb/Game.pdb", game_s_stack());
    assert_string_equal(traced("cp pdb/Game.pdb my-game.pdb; sed s/Game/my_game/ log | "
                               "strata trace --binary my-game.pdb"),
                        game_s_stack());
    lay_out("Faulting module name: Game.exe, version: 0.0.0.0, time stamp: 0x1000\\n"
            "Exception code: 0xc0000005\\n",
            "printf 'Fault offset: 0x%016x\\n' $offset; break");
    assert_log_has("--binary dwarf/Game.exe",
                   format("successor game.c:%u\n", line_of(GAME, "the fault")));
}

static void windbg_s_names_of_templates(void **state) {
    (void)state;
    write_file("pool.cc", "template <class T, int N> struct Pool {\n"
                          "    __declspec(noinline) static T take(T *from) { return from[N]; }\n"
                          "};\n"
                          "int main() { return Pool<int, 2>::take(0); }\n");
    run("clang-22 --target=x86_64-windows-msvc -g -c pool.cc -o pool.obj; "
        "lld-link-22 /debug /entry:main /subsystem:console pool.obj /out:pool.exe");
    assert_contains(run("echo '00 2b3cf8a8 12341234 pool!Pool<int,2>::take+0x1' | "
                        "strata trace --binary pool.exe"),
                    "pool.cc:2");
}

/* Builds a stripped, universal app/Game, and symbols/Game.dSYM. Returns the UUID of the slice. */
static const char *build_for_apple(const char *architecture) {
    if (!file_is_regular("app/Game"))
        run("mkdir app symbols; for cpu in x86_64 arm64; do "
            "  clang-22 --target=$cpu-apple-macos11 -O1 -g -c " GAME " -o $cpu.o; "
            "  ld64.lld-22 -arch $cpu -platform_version macos 11 11 $cpu.o -o $cpu; done; "
            "llvm-lipo-22 -create x86_64 arm64 -output Game; "
            "ln -s $(command -v llvm-lipo-22) lipo; PATH=$PWD:$PATH dsymutil-22 Game -o "
            "symbols/Game.dSYM; "
            "llvm-strip-22 Game -o app/Game; rm Game *.o");
    list_frames(architecture, "0x100000000");
    return run("llvm-dwarfdump-22 --uuid %s | awk '{printf \"%%s\", tolower($2)}'", architecture);
}

static void check_apple_text(const char *uuid) {
    const char *const places[] = {"0x104a88000 + $offset", "$name + $from", "Game + $offset"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        lay_out("Exception Type:  EXC_BAD_ACCESS (SIGSEGV)\\n\\nThread 0 Crashed:: main\\n",
                format("printf '%%-4d%%-30s\\t0x%%016x %%s\\n' $n 'com.my game' "
                       "$((0x104a88000 + offset)) \"%s\"",
                       places[i]));
        run("printf '\\nBinary Images:\\n  0x104a88000 -  0x104a8ffff +com.my game (1.0) <%s> "
            "/Users/USER/*/My Game.app/Contents/MacOS/Game\\n' >> log",
            uuid);
        assert_log_has("--binary symbols", game_s_stack());
    }
    assert_log_has("--binary app/Game --binary symbols/Game.dSYM", game_s_stack());
    assert_log_has("--debug-dir symbols", game_s_stack());
    /* A report that was cut short must not borrow the next one's list of images. */
    assert_string_equal(
        traced("sed '/^Binary/,$d' log | cat - log | strata trace --binary symbols"),
        game_s_stack());
    Outcome rebuilt = attempt("sed -E 's/<.{8}/<00000000/' log | strata trace --binary symbols");
    assert_lacks(rebuilt.out, "game.c");
    assert_contains(rebuilt.err, "another build");
}

static void check_ips(const char *uuid) {
    run("{ echo '{\"app_name\":\"Game\",\"bug_type\":\"309\"}'; jq -Rn '{"
        "threads: [{frames: [{imageOffset: 7720, imageIndex: 0}]}, {triggered: true, "
        "  frames: [inputs | split(\" \") | {imageOffset: (.[1] | tonumber), imageIndex: 1}]}], "
        "usedImages: [{base: 0, size: 0}, {base: 4373118976, uuid: \"%s\", name: \"Game\", "
        "  path: \"/Applications/Game.app/Game\"}], far: \"ONES\"}' < frames | "
        "sed 's/\"ONES\"/18446744073709551615/'; } > ips",
        uuid);
    const char *const edits[] = {"cat", "sed 1d", "sed 's/$/\\r/'", "jq -c ."};
    for (size_t i = 0; i < COUNT_OF(edits); i++)
        assert_string_equal(traced(format("%s < ips | strata trace --binary symbols", edits[i])),
                            game_s_stack());
    assert_matches(run("strata trace --binary symbols ips"),
                   "^}\n\nThread 0:\n.*\n\nThread 1 Crashed:\n0 +Game \\+ 0x.*\n +successor at");
    assert_contains(attempt("head -n -3 ips | strata trace").err, ".ips report can't be read");
}

static void apple(void **state) {
    (void)state;
    const char *const architectures[] = {"arm64", "x86_64"};
    for (size_t i = 0; i < COUNT_OF(architectures); i++) {
        const char *uuid = build_for_apple(architectures[i]);
        check_apple_text(uuid);
        check_ips(uuid);
        lay_out("", format("printf '#%%d 0x104a88000  (/bin/Game:%s+0x%%x)\\n' $n "
                           "$((0x100000000 + offset - (n > 0)))",
                           architectures[i]));
        assert_log_has("--binary symbols", game_s_stack());
    }
    /* With its code at hand, the fault is described. */
    run("cp -r symbols/Game.dSYM app");
    assert_contains(run("strata trace --binary app/Game ips"), ", reading node->next");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(windows),
        cmocka_unit_test(windbg_s_names_of_templates),
        cmocka_unit_test(apple),
    };
    return RUN_TESTS(tests);
}
