/* `strata size`, against the fixtures' sources, nm, readelf and llvm-symbolizer. */
#include "profile/recordings.h"

#include <stdlib.h>
#include <strata/size.h>

#define SIZE "$FIXTURES/size"
#define SOURCES SIZE "/program.c " SIZE "/other.c"

static const char *ask(const char *arguments, const char *filter) {
    return query(format("strata size %s --json", arguments), filter);
}

/* A member of each row of that name, with spaces between. */
static const char *member(const char *arguments, const char *name, const char *key) {
    return ask(
        arguments,
        format("[.rows[] | select(.name == \"%s\") | .%s | tostring] | join(\" \")", name, key));
}

static long number(const char *text) {
    char *end;
    long value = strtol(text, &end, 10);
    assert_true(end > text && (*end == '\0' || *end == '\n'));
    return value;
}

static long bytes_of(const char *arguments, const char *name) {
    return number(member(arguments, name, "bytes"));
}

/* The sum of the sizes that nm gives the symbols whose names match. */
static long nm_bytes(const char *file, const char *pattern) {
    return number(
        run("nm -SC --radix=d %s | grep -E ' %s$' | awk '{ sum += $2 } END { print sum }'", file,
            pattern));
}

static void assert_adds_up(const char *inputs) {
    const char *by;
    for (strata_size_grouping i = 0; (by = strata_size_grouping_name(i)); i++)
        assert_string_equal(ask(format("%s --by %s 2>/dev/null", inputs, by),
                                "([.rows[].bytes] | add // 0) == .total and (.before or "
                                "all(.rows[]; .bytes >= 0))"),
                            "true");
}

static void assert_agrees_with_peer(const char *by, const char *binary) {
    const char *report = run("python3 " SIZE "/against_peers.py %s %s", by, binary);
    assert_string_equal(report, format("%ld compared\n", strtol(report, NULL, 10)));
    assert_true(strtol(report, NULL, 10) > 1);
}

static void build_program(void) {
    run("test -f program || gcc -O2 -g " SOURCES " -o program");
}

static void rows_agree_with_nm_and_llvm_symbolizer(void **state) {
    (void)state;
    static const char *const compilers[] = {
        "gcc",
        "clang-22 -ffunction-sections -fuse-ld=lld -Wl,--icf=all",
        "aarch64-linux-gnu-gcc -gz",
    };
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        run("%s -O2 -g " SOURCES " -o built", compilers[i]);
        assert_adds_up("built");
        assert_agrees_with_peer("function", "built");
        assert_agrees_with_peer("data", "built");
        assert_agrees_with_peer("file", "built");
        assert_agrees_with_peer("inlined", "built");
    }
}

static void sections_make_up_the_file(void **state) {
    (void)state;
    build_program();
    assert_int_equal(number(ask("program", ".total")), read_file("program").size);
    assert_string_equal(ask("program",
                            ".rows[] | select(.memory_bytes > 0) | "
                            "\"\\(.name) \\(.memory_bytes)\" | select(test(\"^.(text|bss) \"))"),
                        run("size -A program | awk '/^.(text|bss) / { print $1, $2 }' | sort | "
                            "head -c -1"));
    assert_int_equal(bytes_of("program", ".bss"), 0);
    long memory = number(run("size program | awk 'NR == 2 { print $4 }'"));
    assert_int_equal(number(ask("program --by file", ".total")), memory);
    assert_int_equal(number(ask("program --by function", ".total")) +
                         number(ask("program --by data", ".total")),
                     memory);
}

static void no_byte_counts_twice(void **state) {
    (void)state;
    build_program();
    const char *functions = "program --by function";
    assert_int_equal(bytes_of(functions, "second"), nm_bytes("program", "second"));
    assert_string_equal(member(functions, "also_second", "bytes"), "");
    assert_int_equal(bytes_of(functions, "has_cold_part.cold"), nm_bytes("program", ".*cold"));
    assert_int_equal(bytes_of("program --by template", "has_cold_part"),
                     nm_bytes("program", "has_cold_part.*"));
    assert_string_equal(member("program --by template", "namesake", "count"), "1 1");

    assert_string_equal(
        ask("program --by data",
            "[.rows[] | select(.bytes >= 100 and (.remainder | not)) | "
            "\"\\(.name | ltrimstr(\"same_\")) \\(.bytes) \\(.section)\"] | join(\", \")"),
        "zeroes 100000 .bss, table 6000 .rodata, numbers 2000 .data, per_thread 300 .tbss, "
        "seeded 100 .tdata");

    run("gcc -c " SIZE "/nested.s");
    assert_string_equal(
        ask("nested.o --by function", "[.rows[] | \"\\(.name) \\(.bytes)\"] | join(\", \")"),
        "[between functions] 1042, whole 14, part 6, sizeless 2");
}

static void inlined_copies_are_counted(void **state) {
    (void)state;
    build_program();
    const char *inlined = "program --by inlined";
    assert_string_equal(member(inlined, "outer", "count"), "2");
    assert_string_equal(member(inlined, "inner", "count"), "4");
    assert_string_equal(member(inlined, "both", "count"), "1");
    assert_true(number(member(inlined, "outer", "inclusive_bytes")) > bytes_of(inlined, "outer"));
    assert_int_equal(number(member(inlined, "inner", "inclusive_bytes")),
                     bytes_of(inlined, "inner"));

    /* What lies in another copy of itself is not included twice. */
    write_file("again.c",
               "volatile int sink;\n"
               "static inline int again(int n) { sink = n; if (n) again(n - 1); sink++; }\n"
               "void top(int n) { again(n); again(sink); }\n");
    run("gcc -O3 -g -c again.c");
    assert_true(number(member("again.o --by inlined", "again", "count")) > 2);
    assert_int_equal(number(member("again.o --by inlined", "again", "inclusive_bytes")),
                     bytes_of("again.o --by inlined", "again"));
}

static void templates_and_namespaces_gather_symbols(void **state) {
    (void)state;
    static const char *const compilers[] = {"g++", "clang++-22"};
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        run("%s -std=c++17 -O2 -g -c " SIZE "/templates.cc", compilers[i]);
        assert_adds_up("templates.o");
        const char *templates = "templates.o --by template";
        assert_int_equal(bytes_of(templates, "shapes::flat::Box::area"),
                         nm_bytes("templates.o", "shapes::flat::Box<.*"));
        assert_string_equal(member(templates, "shapes::flat::Box::area", "count"), "3");
        assert_string_equal(member(templates, "shapes::apply", "count"), "2");
        assert_string_equal(member(templates, "shapes::apply::{lambda#1}::operator()", "count"),
                            "2");
        assert_int_equal(bytes_of("templates.o --by namespace", "shapes"),
                         nm_bytes("templates.o", "[^n] .*shapes::.*"));
        assert_int_equal(bytes_of("templates.o --by namespace --depth 2", "shapes::Shape"),
                         nm_bytes("templates.o", "[^n] .*shapes::Shape.*"));
        assert_string_equal(
            member("templates.o --by inlined", "void count_down<1>()", "short_name"),
            "count_down<1>()");
        assert_true(bytes_of("templates.o", ".text.*") > 0);
    }
}

static void rust_and_go_have_crates_and_packages(void **state) {
    (void)state;
    write_file(
        "boxes.rs",
        "pub struct Unit(u32);\n"
        "impl Drop for Unit { #[inline(never)] fn drop(&mut self) { std::hint::black_box(self.0); "
        "} }\n"
        "pub mod inner { #[inline(never)] pub fn pick<T: Copy>(v: &[T]) -> T { v[3] } }\n"
        "pub fn all(a: &[u8], b: &[u64]) -> u64 { inner::pick(a) as u64 + inner::pick(b) }\n");
    static const char *const manglings[] = {"", "-C symbol-mangling-version=v0"};
    for (size_t i = 0; i < COUNT_OF(manglings); i++) {
        run("rustc --crate-type lib -O -C link-dead-code -g %s boxes.rs", manglings[i]);
        assert_string_equal(member("libboxes.rlib --by template", "boxes::inner::pick", "count"),
                            "2");
        assert_string_equal(
            member("libboxes.rlib --by namespace --depth 2", "boxes::Unit", "count"), "1");
    }
    write_file(
        "list.go",
        "package main\nimport \"unicode/utf8\"\n"
        "type List[T any] struct{ items []T }\n"
        "//go:noinline\nfunc (l *List[T]) Push(x T) { l.items = append(l.items, x) }\n"
        "func main() { var a List[int]; var b List[string]; b.Push(\"x\")\n"
        "a.Push(utf8.RuneCountInString(b.items[0])); println(utf8.ValidString(b.items[0])) }\n");
    run("GOCACHE=$PWD/go-cache go build -o whole list.go && strip whole -o bare");
    assert_true(number(member("whole --by template", "main.(*List).Push", "count")) >= 2);
    assert_int_equal(bytes_of("whole --by namespace", "unicode/utf8"),
                     nm_bytes("whole", "unicode/utf8\\..*"));
    assert_true(bytes_of("bare --by namespace", "runtime") > 100000);
}

static void stripped_files_say_what_is_unknown(void **state) {
    (void)state;
    build_program();
    run("objcopy --only-keep-debug program program.debug; strip program -o bare; "
        "objcopy --add-gnu-debuglink=program.debug bare linked");
    static const char *const groupings[] = {"function", "inlined", "file", "data"};
    for (size_t i = 0; i < COUNT_OF(groupings); i++)
        assert_string_equal(ask(format("linked --by %s", groupings[i]), ".rows | tojson"),
                            ask(format("program --by %s", groupings[i]), ".rows | tojson"));

    run("rm program.debug");
    assert_adds_up("bare");
    assert_string_equal(ask("bare --by template", "all(.rows[]; .remainder)"), "true");
    const char *address =
        run("nm program | awk '/ second$/ { sub(/^0+/, \"\"); printf \"%%s\", $1 }'");
    assert_int_equal(bytes_of("bare --by function", format("sub_%s", address)),
                     nm_bytes("program", "second"));
    assert_contains(attempt("strata size bare --by inlined").err, "has no debug information");
}

static void archives_sources_and_projects_are_their_objects(void **state) {
    (void)state;
    run("mkdir -p 'my lib' && cd 'my lib' && gcc -O2 -g -c " SOURCES " && "
        "mv other.o an_object_with_a_long_name.o && ar rcs gnu.a *.o && ar rcsT thin.a *.o && "
        "llvm-ar-22 --format=bsd rcs bsd.a *.o");
    static const char *const archives[] = {"'my lib/gnu.a'", "'my lib/thin.a'", "'my lib/bsd.a'"};
    for (size_t i = 0; i < COUNT_OF(archives); i++) {
        assert_string_equal(ask(archives[i], ".objects"), "2");
        assert_string_equal(member(format("%s --by inlined", archives[i]), "inner", "count"), "4");
    }
    assert_adds_up(archives[0]);
    assert_int_equal(number(ask(archives[0], ".total")), read_file("my lib/gnu.a").size);

    assert_int_equal(bytes_of(SIZE "/program.c --compiler gcc --by function", "first"),
                     nm_bytes("'my lib/program.o'", "first"));
    assert_string_equal(ask(SIZE "/program.c",
                            "[.measure, (.rows[].name | select(test(\"debug\")))] | join(\" \")"),
                        "memory");
    run("mkdir project && cp " SIZE "/*.[ch] project && cd project && "
        "jq -n '[\"program.c\", \"other.c\"] | map({directory: env.PWD, file: ., "
        "command: \"gcc -O2 -c \\(.)\"})' >compile_commands.json");
    assert_adds_up("project");
    assert_string_equal(member("project --by inlined", "inner", "count"), "4");
}

static void growth_follows_rows_between_folders(void **state) {
    (void)state;
    run("for side in old new; do mkdir $side; cp " SIZE
        "/*.[ch] $side; done; sed -i '1i \\\\n' new/*.h; "
        "gcc -O2 -g old/*.c -o old/program; gcc -O2 -g -DGROWN new/*.c -o new/program");
    const char *both = "old/program new/program";
    assert_adds_up(both);
    assert_int_equal(number(ask(both, ".total")),
                     (long)read_file("new/program").size - (long)read_file("old/program").size);
    const char *changes = "[.rows[] | select(.remainder | not) | \"\\(.name) \\(.bytes) "
                          "\\(.before)\"] | join(\", \")";
    long added = nm_bytes("new/program", "added");
    assert_string_equal(ask(format("%s --by function", both), changes),
                        format("added %ld null", added));
    assert_string_equal(ask("new/program old/program --by function",
                            ".rows[] | select(.name == \"added\") | .bytes"),
                        format("%ld", -added));
    assert_string_equal(
        ask(format("%s --by inlined", both),
            ".rows[] | select(.remainder | not) | \"\\(.name) \\(.before.count) \\(.count)\""),
        "inner 4 1");
    assert_string_equal(ask(format("%s --by file", both), "all(.rows[]; .before and .after)"),
                        "true");
    assert_matches(run("strata size %s --by function", both),
                   "^ *\\+[0-9]+ +new +0 +[0-9]+  added  new/other.c:");
    assert_string_equal(ask("old/program old/program", ".rows | length"), "0");

    run("printf '.data\\n.quad 0\\n%%s: .long 0\\n.size %%s, 4\\n' '\"[section .data]\"' "
        "'\"[section .data]\"' | as -o odd.o");
    assert_string_equal(member("odd.o --by data", "[section .data]", "bytes"), "8 4");
    assert_string_equal(ask("odd.o odd.o --by data", ".rows | length"), "0");
}

static void text_adds_up_too(void **state) {
    (void)state;
    build_program();
    const char *text = run("strata size program --by data --top 2");
    assert_matches(text, "^100,000 +9[0-9]\\.[0-9]%  zeroes  .bss  .*program.c:6$");
    assert_matches(text, "  \\[[0-9]+ more\\]\n.*100.0%  all data in memory; the file has ");
    assert_int_equal(count_occurrences(text, "\n"), 5);
    assert_adds_up("program --top 2");
}

static void bad_input_names_its_cause(void **state) {
    (void)state;
    build_program();
    run("gcc -O2 -S " SIZE
        "/other.c; gcc -c other.s; ar rcs whole.a other.o; head -c 900 whole.a >cut.a; "
        "ar rcsT lost.a other.o; rm other.o; clang-22 -flto -c " SIZE
        "/other.c; ar rcS bitcode.a other.o; "
        "gcc -flto -c " SIZE
        "/other.c -o slim.o; llvm-objcopy-22 --strip-sections program headless");
    static const struct {
        const char *arguments, *cause;
        int status;
    } cases[] = {
        {"other.s", "has no bytes to count", 2},
        {"cut.a", "cut.a: is cut short", 2},
        {"lost.a --by data --opt 2", "is compiled already", 2},
        {"headless --by function", "section headers", 2},
        {"program --by colour", "--by takes section, function", 2},
        {"program --depth 2", "--depth goes with --by namespace", 2},
        {"program " SIZE "/other.c", "only one is a built file", 2},
        {"bitcode.a", "1 of its 1 members are not object files", 0},
        {"slim.o --by function", "link-time optimisation", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome = attempt("strata size %s", cases[i].arguments);
        assert_contains(outcome.err, cases[i].cause);
        assert_int_equal(outcome.status, cases[i].status);
    }
    assert_contains(attempt("rm other.o; strata size lost.a").err, "other.o: No such file");
    assert_contains(attempt("strata list whole.a").err, "`ar x` unpacks it");
}

static strata_sizes *measure(const char *path, strata_size_grouping by) {
    strata_input *input = strata_input_create(path, NULL, NULL, NULL);
    assert_non_null(input);
    strata_sizes *sizes = strata_sizes_create(
        input, &(strata_size_options){sizeof(strata_size_options), .by = by}, NULL, NULL);
    strata_input_destroy(input);
    assert_non_null(sizes);
    return sizes;
}

static void rows_lead_to_their_functions(void **state) {
    (void)state;
    build_program();
    strata_sizes *functions = measure("program", STRATA_SIZE_BY_FUNCTION);
    strata_input *input = strata_input_create("program", NULL, NULL, NULL);
    size_t shown = 0;
    const strata_size_row *row;
    for (size_t i = 0; (row = strata_sizes_row(functions, i)); i++) {
        if (!row->line) continue;
        strata_listing *listing =
            strata_input_view_identity(input, row->identity, NULL, NULL, NULL, NULL);
        assert_non_null(listing);
        assert_true(str_starts_with(str_of(row->name), strata_listing_section(listing, 0)->name));
        strata_listing_destroy(listing);
        shown++;
    }
    assert_true(shown >= 10);

    strata_sizes *data = measure("program", STRATA_SIZE_BY_DATA);
    Error error = {0};
    assert_null(strata_sizes_compare(functions, data, &error));
    assert_int_equal(error.status, STRATA_BAD_INPUT);
    strata_sizes_destroy(data);
    strata_sizes_destroy(functions);
    strata_input_destroy(input);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_agree_with_nm_and_llvm_symbolizer),
        cmocka_unit_test(sections_make_up_the_file),
        cmocka_unit_test(no_byte_counts_twice),
        cmocka_unit_test(inlined_copies_are_counted),
        cmocka_unit_test(templates_and_namespaces_gather_symbols),
        cmocka_unit_test(rust_and_go_have_crates_and_packages),
        cmocka_unit_test(stripped_files_say_what_is_unknown),
        cmocka_unit_test(archives_sources_and_projects_are_their_objects),
        cmocka_unit_test(growth_follows_rows_between_folders),
        cmocka_unit_test(text_adds_up_too),
        cmocka_unit_test(bad_input_names_its_cause),
        cmocka_unit_test(rows_lead_to_their_functions),
    };
    return RUN_TESTS(tests);
}
