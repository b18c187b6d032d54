/* Programs with a PDB. lld links most; what only Microsoft's tools write is in a PDB that is
 * written by hand. Expected answers come from the sources and from LLVM's tools. */
#include "base/buffer.h"
#include "base/system/file.h"
#include "pdb/msf.h"
#include "support/test.h"

#include <stdlib.h>

#define SOURCE FIXTURES "/pe/library.cc"
#define LLVM "PATH=/usr/lib/llvm-22/bin:$PATH; "

static const struct {
    const char *cpu, *machine; /* for clang, and for llvm-dlltool */
} targets[] = {{"x86_64", "i386:x86-64"}, {"i686", "i386"}, {"aarch64", "arm64"}};

/* Makes NAME.dll and NAME.pdb. */
static void build(size_t target, const char *name, const char *flags, const char *link_flags) {
    run(LLVM "llvm-dlltool -m %s -d $FIXTURES/pe/outside.def -l outside.lib && "
             "clang -O2 -g -gcodeview -gcolumn-info -DFACTOR=5 -fno-exceptions -ffunction-sections "
             "--target=%s-pc-windows-msvc %s -c " SOURCE " -o a.obj && "
             "lld-link /dll /noentry /debug /base:0x20000000 a.obj outside.lib %s /out:%s.dll",
        targets[target].machine, targets[target].cpu, flags, link_flags, name);
}

/* Files and lines at each instruction of a.dll to which LLVM gives a line. */
static const char *lines_by(const char *symbolizer) {
    return run(LLVM "llvm-objdump -d a.dll | grep -oP '^[0-9a-f]+(?=:)' | sed s/^/0x/ | "
                    "llvm-symbolizer -ap -e a.dll | grep -oP '^0x[0-9a-f]+(?=:.*cc:[1-9])' | "
                    "%s -ap -e a.dll | sed -E 's/:[0-9]+$//; s/: .* at / /; s/by\\).* at //'",
               symbolizer);
}

/* The address after the call that `notify` makes, inlined into `plain`. */
static unsigned long return_address(void) {
    return strtoul(run(LLVM "llvm-objdump -d --disassemble-symbols=plain a.dll | "
                            "grep -EA1 '\t(call|blr)' | tail -1"),
                   NULL, 16);
}

static const char *frames_of_call(void) {
    return format("notify\nlibrary.cc:%u\nplain\nlibrary.cc:%u\n", line_of(SOURCE, "in notify"),
                  line_of(SOURCE, "calls notify"));
}

static void lines_are_llvms_on_each_processor_and_from_an_index(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        build(i, "a", "", i ? "" : "/pdbpagesize:8192");
        const char *expected = lines_by("llvm-symbolizer");
        assert_true(count_occurrences(expected, "0x") > 40);
        assert_contains(expected, "inlined");
        const char *ask = format("$COMPAT/addr2line -Cfis -e a.dll %lx", return_address() - 1);
        for (int has_index = 0; has_index < 2; has_index++) {
            assert_string_equal(lines_by("$COMPAT/llvm-symbolizer"), expected);
            assert_string_equal(run("%s", ask), frames_of_call());
            run("strata index a.dll");
        }
        const char *trace =
            run("echo 'A.dll+%#lx' | strata trace --binary a.dll", return_address() - 0x20000000);
        assert_matches(trace, format("notify .*library.cc:%u", line_of(SOURCE, "in notify")));
    }
}

static void each_command_reads_a_program_with_a_pdb(void **state) {
    (void)state;
    write_file("rules", "plain: no-calls\n");
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        build(i, "b", "-UFACTOR -DFACTOR=77", "");
        build(i, "a", "", "");
        const char *list = run("strata list a.dll");
        assert_matches(list, "::unexported.*library.cc");
        assert_matches(list, "notify +inlined into plain");
        const char *area = run("strata show a.dll Box::area");
        assert_contains(area, "return side * side;");
        assert_contains(area, "variables are not read from a PDB");
        assert_contains(run("strata show a.dll library.cc:%u", line_of(SOURCE, "in notify")),
                        "__imp_through_slot");
        const char *diff = attempt("strata diff a.dll b.dll").out;
        assert_contains(diff, "sum");
        assert_lacks(diff, "measure");
        Outcome check = attempt("strata check a.dll rules");
        assert_int_equal(check.status, 1);
        assert_contains(check.out, format("library.cc:%u", line_of(SOURCE, "in notify")));
        assert_matches(run("strata size a.dll --by data"), "^ *400 .* table");
        assert_contains(run("strata size a.dll --by file"), "library.cc");
    }
    assert_contains(attempt("strata layout a.dll Box").err, "types are not read from a PDB");
    assert_contains(attempt("$COMPAT/llvm-symbolizer -e a.dll 'FRAME %#lx'", return_address()).err,
                    "variables are not read from a PDB");
}

/* Adds 1 to the byte at a distance from where a file has `mark`. */
static void raise_byte(const char *path, Str mark, int distance) {
    Str text = read_file(path);
    size_t at = str_find(text, mark);
    assert_int_not_equal(at, STR_NONE);
    ((char *)text.data)[(ptrdiff_t)at + distance]++;
    assert_true(file_write(path, text, NULL));
}

/* Adding a source index raises the age beside the GUID. A relink raises the DBI stream's too. */
static void only_the_linkers_age_must_match(void **state) {
    (void)state;
    build(0, "a", "", "");
    const char *ask = format("$COMPAT/addr2line -fis -e a.dll %lx", return_address() - 1);
    Str program = read_file("a.dll");
    Str guid = str_take(str_skip(program, str_find(program, STR("RSDS")) + 4), 16);
    raise_byte("a.pdb", guid, -4);
    assert_contains(run(LLVM "llvm-pdbutil dump -summary a.pdb"), "Age: 2");
    assert_string_equal(run("%s", ask), frames_of_call());

    raise_byte("a.dll", guid, 16);
    Outcome outcome = attempt("%s", ask);
    assert_lacks(outcome.out, "library.cc");
    assert_matches(outcome.err, "a.pdb: refused: .*age differs");
}

static void put_number(Buffer *out, size_t number) {
    buffer_bytes(out, &(uint32_t){(uint32_t)number}, 4);
}

/* Appends a stream's pages to `file`, the last one first, and their numbers to `list`. */
static void put_backwards(Buffer *file, Str stream, size_t page_size, Buffer *list) {
    size_t count = (stream.size + page_size - 1) / page_size, first = file->size / page_size;
    for (size_t i = 0; i < count; i++) {
        Str page = str_take(str_skip(stream, (count - 1 - i) * page_size), page_size);
        buffer_str(file, page);
        buffer_repeat(file, '\0', page_size - page.size);
        put_number(list, first + count - 1 - i);
    }
}

/* lld leaves each stream in one piece. Microsoft's linker does not, and once had smaller pages. */
static void scatter(const char *path, size_t page_size) {
    Arena arena = {0};
    Msf msf;
    assert_true(msf_init(&msf, read_file(path), &arena, NULL));
    Buffer file = {0}, directory = {0}, map = {0}, header = {0};
    buffer_repeat(&file, '\0', 3 * page_size);
    put_number(&directory, msf.stream_count);
    for (uint32_t i = 0; i < msf.stream_count; i++) put_number(&directory, msf.streams[i].size);
    for (const MsfStream *each = msf.streams; each < msf.streams + msf.stream_count; each++) {
        Str content = {(const char *)msf_read(each, 0, each->size, &arena).at, each->size};
        put_backwards(&file, content, page_size, &directory);
    }
    put_backwards(&file, buffer_view(&directory), page_size, &map);

    buffer_bytes(&header, MSF_MAGIC "\0\0", 32);
    size_t fields[] = {page_size, 1, file.size / page_size + 1, directory.size, 0};
    for (size_t i = 0; i < COUNT_OF(fields); i++) put_number(&header, fields[i]);
    put_backwards(&file, buffer_view(&map), page_size, &header);
    memcpy(file.data, header.data, header.size);
    assert_true(file_write(path, buffer_view(&file), NULL));
    buffer_deinit(&file), buffer_deinit(&directory), buffer_deinit(&map), buffer_deinit(&header);
    arena_deinit(&arena);
}

static void streams_may_lie_in_any_pages(void **state) {
    (void)state;
    build(0, "a", "", "");
    scatter("a.pdb", 512);
    const char *expected = lines_by("llvm-symbolizer");
    assert_contains(expected, "inlined");
    assert_string_equal(lines_by("$COMPAT/llvm-symbolizer"), expected);
    assert_matches(run("strata list a.dll"), "::unexported.*library.cc");
}

/* ---- by_hand.s ---- */

/* Its forms have one GUID and one size, so they would share an index. */
static void assemble(const char *flags) {
    run("rm -rf \"${STRATA_CACHE:?}\"/* && as %s $FIXTURES/pdb/by_hand.s -o hand.o && "
        "objcopy -O binary -j .text hand.o hand.pdb",
        flags);
}

typedef struct {
    unsigned address;
    const char *frames;
} ExpectedFrames;

/* Asks without an index, and then with one. */
static void expect(const ExpectedFrames *rows) {
    const char *addresses = "", *frames = "";
    for (; rows->frames; rows++) {
        addresses = format("%s %#x", addresses, rows->address);
        frames = format("%s%#x: %s\n", frames, rows->address, rows->frames);
    }
    for (int has_index = 0; has_index < 2; has_index++) {
        Outcome outcome = attempt("$COMPAT/llvm-symbolizer -aps --no-demangle -e hand.pdb %s | "
                                  "sed -z 's/\\n (inlined by) / < /g; s/\\n\\n/\\n/g'",
                                  addresses);
        assert_string_equal(outcome.out, frames);
        assert_string_equal(outcome.err, "");
        run("strata index hand.pdb");
    }
}

#define WORK "?work@@YAHXZ at main.cpp:"
#define PAIR "ns::Pair<ns::Item>::Pair at "
#define HIDDEN "ns::`anonymous namespace'::hidden at main.cpp:90:0 < "
#define DESTRUCTOR "??1Box@@QEAA@XZ at "
#define NOTHING "?? at ??:0:0"

static void microsofts_annotations_pieces_and_folding_are_understood(void **state) {
    (void)state;
    assemble("");
    expect((ExpectedFrames[]){{0x1003, WORK "10:0"},
                              {0x1004, PAIR "pair.h:50:0 < " WORK "11:0"},
                              {0x1007, HIDDEN PAIR "pair.h:50:0 < " WORK "11:0"},
                              {0x100b, PAIR "pair.h:50:0 < " WORK "11:0"},
                              {0x100c, PAIR "pair.h:52:0 < " WORK "11:0"},
                              {0x1010, WORK "11:0"},
                              {0x1017, PAIR "main.cpp:51:7 < " WORK "11:0"},
                              {0x1018, WORK "11:0"},
                              {0x1020, WORK "0:0"},
                              {0x1024, WORK "0:0"},
                              {0x103f, WORK "12:0"},
                              {0x1040, DESTRUCTOR "main.cpp:30:0"},
                              {0x1048, NOTHING},
                              {0x106f, "bare at ??:0:0"},
                              {0x1070, NOTHING},
                              {0x1802, WORK "20:0"},
                              {0x1803, PAIR "pair.h:307:0 < " WORK "20:0"},
                              {0x1808, WORK "20:0"},
                              {0x1904, NOTHING},
                              {0x1905, "@ILT+0(?work@@YAHXZ) at ??:0:0"},
                              {0x190e, "@ILT+5 at ??:0:0"},
                              {0x190f, NOTHING},
                              {0}});
    const char *list = run("strata list hand.pdb");
    assert_matches(list, "^work\\(\\) +80 bytes");
    assert_matches(list, "ns::\\{anon\\}::hidden +inlined");
    assert_lacks(list, "ILT");
}

static void a_stripped_pdb_gives_names_as_far_as_their_sections_go(void **state) {
    (void)state;
    assemble("--defsym STRIPPED=1");
    expect((ExpectedFrames[]){{0x103f, "?work@@YAHXZ at ??:0:0"},
                              {0x1048, NOTHING},
                              {0x1050, "bare at ??:0:0"},
                              {0x1800, NOTHING},
                              {0}});
}

static void a_rearranged_programs_addresses_are_translated(void **state) {
    (void)state;
    for (int form = 1; form <= 2; form++) {
        assemble(format("--defsym OMAP=%d", form));
        expect((ExpectedFrames[]){{0x3007, DESTRUCTOR "main.cpp:30:0"},
                                  {0x3008, NOTHING},
                                  {0x3104, PAIR "main.cpp:51:7 < " WORK "11:0"},
                                  {0x3118, "?work@@YAHXZ.cold at ??:0:0"},
                                  {0x311d, WORK "12:0"},
                                  {0x3135, NOTHING},
                                  {0x3200, WORK "10:0"},
                                  {0x320c, PAIR "pair.h:52:0 < " WORK "11:0"},
                                  {0}});
        assert_matches(run("strata list hand.pdb"), "^work\\(\\) +69 bytes +0x3200");
        assert_contains(run("$COMPAT/llvm-symbolizer --verbose -e hand.pdb 0x311d"),
                        "Function start address: 0x3200");
    }
}

static void paths_of_windows_match_with_either_slash_and_case(void **state) {
    (void)state;
    assemble("");
    run("mkdir -p moved/src && seq -f 'line %%g' 20 > moved/src/main.cpp");
    const char *trace = run("echo hand.dll+0x1030 | strata trace --binary hand.pdb --context 1 "
                            "--source-map c:/work/=moved");
    assert_contains(trace, "moved/src/main.cpp:12");
    assert_contains(trace, "line 13");

    build(0, "a", "-fdebug-compilation-dir=. -ffile-prefix-map=" FIXTURES "/pe=src",
          "'/pdbsourcepath:C:\\Work'");
    assert_contains(run("$COMPAT/addr2line -e a.dll %lx", return_address() - 1), "C:\\Work\\src");
    assert_contains(run("strata show a.dll work/SRC/library.cc:%u", line_of(SOURCE, "in area")),
                    "area");
}

static void calls_nested_past_the_limit_are_left_out_with_a_warning(void **state) {
    (void)state;
    for (int depth = 1023; depth <= 1024; depth++) {
        assemble(format("--defsym DEPTH=%d", depth));
        Outcome outcome = attempt("strata symbolize hand.pdb 0x1030");
        assert_int_equal(count_occurrences(outcome.out, ">::Pair"), 1023);
        assert_contains(outcome.out, "work()");
        assert_int_equal(count_occurrences(outcome.err, "nested too deeply"), depth - 1023);
    }
}

static void too_many_sections_are_a_limit_and_no_damage(void **state) {
    (void)state;
    assemble("--defsym SECTIONS=1024");
    assert_contains(run("strata symbolize hand.pdb 0x1000"), "work()");
    assemble("--defsym SECTIONS=1025");
    assert_contains(attempt("strata symbolize hand.pdb 0x1000").err, "more than 1024 sections");
}

static void what_is_not_read_says_why(void **state) {
    (void)state;
    assemble("--defsym FASTLINK=1");
    const char *const cases[][2] = {
        {"cat hand.pdb", "link with /DEBUG:FULL"},
        {"head -c 3000 hand.pdb", "is cut short"},
        {"printf 'BSJB%60s'", "portable PDB"},
        {"printf 'Microsoft C/C++ program database 2.00%60s'", "Visual C++ 6"},
    };
    build(0, "a", "", "");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        run("%s > a.pdb", cases[i][0]);
        Outcome outcome = attempt("strata symbolize a.dll 0x20001000");
        assert_contains(outcome.err, cases[i][1]);
        assert_lacks(outcome.out, "library.cc");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_are_llvms_on_each_processor_and_from_an_index),
        cmocka_unit_test(each_command_reads_a_program_with_a_pdb),
        cmocka_unit_test(only_the_linkers_age_must_match),
        cmocka_unit_test(streams_may_lie_in_any_pages),
        cmocka_unit_test(microsofts_annotations_pieces_and_folding_are_understood),
        cmocka_unit_test(a_stripped_pdb_gives_names_as_far_as_their_sections_go),
        cmocka_unit_test(a_rearranged_programs_addresses_are_translated),
        cmocka_unit_test(paths_of_windows_match_with_either_slash_and_case),
        cmocka_unit_test(calls_nested_past_the_limit_are_left_out_with_a_warning),
        cmocka_unit_test(too_many_sections_are_a_limit_and_no_damage),
        cmocka_unit_test(what_is_not_read_says_why),
    };
    return RUN_TESTS(tests);
}
