/* `strata layout`, against pahole, the ABIs' rules, and what compiled programs say of themselves.
 */
#include "profile/recordings.h"

#include <stdlib.h>
#include <strata/layout.h>

#define LAYOUT "$FIXTURES/layout"
/* Each member as NAME@OFFSET+SIZE, with bits after colons, and a > for each level that it is in. */
#define ROWS                                                                        \
    "[.members[] | \"\\(\">\" * .depth // \"\")\\(.name // .kind)@\\(.offset)\" + " \
    "if .bit_size then \":\\(.bit_offset)+:\\(.bit_size)\" else \"+\\(.size)\" end] | join(\" \")"

static const char *rows(const char *arguments) {
    return query(format("strata layout %s --json", arguments), ROWS);
}

static void system_headers_agree_with_pahole(void **state) {
    (void)state;
    run("printf '#include <%%s.h>\\n' aio dirent netdb signal stdio sys/stat netinet/ip "
        "netinet/tcp linux/perf_event linux/io_uring >all.c; "
        "gcc -g -fno-eliminate-unused-debug-types -c all.c");
    const char *report = run("python3 " LAYOUT "/against_pahole.py all.o 2>/dev/null");
    assert_int_equal(count_occurrences(report, "\n"), 1);
    assert_true(strtol(report, NULL, 10) >= 60);
}

static void every_form_of_debug_information_gives_one_layout(void **state) {
    (void)state;
    static const char *const compilers[] = {"gcc", "gcc -gdwarf-2", "gcc -gsplit-dwarf", "clang-22",
                                            "aarch64-linux-gnu-gcc -mbig-endian -ffreestanding"};
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        run("%s -g -fno-eliminate-unused-debug-types -c " LAYOUT "/shapes.c", compilers[i]);
        assert_string_equal(rows("shapes.o flags"),
                            "ready@0:0+:1 mode@0:1+:3 hole@0:4+:2 wide@0:6+:9 hole@1:7+:1 hole@2+6 "
                            "id@8+8 tail@16:0+:2 padding@16:2+:6 padding@17+7");
        assert_string_equal(rows("shapes.o Message"),
                            "kind@0+1 hole@1+3 field@4+8 >number@4+4 >field@4+4 >>letter@4+1 "
                            ">>hole@5+1 >>code@6+2 >text@4+5 >padding@9+3 hole@12+4 range@16+16 "
                            ">low@16+8 >high@24+8 length@32+2 hole@34+2 items@36+0 padding@36+4");
    }
    assert_string_equal(
        query("strata layout shapes.o Message --json", ".members[] | select(.flexible) | .name"),
        "items");
}

/* clang numbers the files of a split type unit apart from those of its skeleton. */
static void a_split_type_unit_names_its_own_files(void **state) {
    (void)state;
    write_file("first.h", "struct First { int a; };\n");
    write_file("second.h", "\nstruct Second { int b; };\n");
    write_file("user.cc", "#include \"first.h\"\n#include \"second.h\"\n"
                          "int f(Second *s, First *t) { return s->b + t->a; }\n");
    write_file("other.cc", "struct Other { int c; };\nint g(Other *o) { return o->c; }\n");
    static const char *const compilers[] = {"clang-22 -gdwarf-4", "clang-22 -gdwarf-5",
                                            "gcc -gdwarf-4"};
    for (size_t i = 0; i < 2 * COUNT_OF(compilers); i++) {
        run("rm -f split.dwp; %s -gsplit-dwarf -fdebug-types-section -c other.cc user.cc && "
            "gcc -shared -nostdlib other.o user.o -o split",
            compilers[i / 2]);
        if (i % 2) run("llvm-dwp-22 other.dwo user.dwo -o split.dwp && rm other.dwo user.dwo");
        assert_contains(run("strata layout split First"), "first.h:1");
        assert_contains(run("strata layout split Second"), "second.h:2");
    }
}

static void text_shows_totals_and_cache_lines(void **state) {
    (void)state;
    const char *text = run("strata layout " LAYOUT "/shapes.c holes");
    assert_contains(text, "80 bytes in 2 cache lines; 9 bytes in 2 holes; 3 bytes of padding");
    assert_matches(text, "rows +int32_t\\[14\\] +\\(in two cache lines\\)\n.* cache line 1, ");
    assert_contains(run("strata layout " LAYOUT "/shapes.c holes --cache-line 128"),
                    "in 1 cache line;");
    assert_contains(attempt("strata layout " LAYOUT "/shapes.c holes --cache-line 48").err,
                    "power of two");
}

static void classes_follow_the_itanium_abi(void **state) {
    (void)state;
    run("g++ -g -fdebug-types-section -fno-eliminate-unused-debug-types -femit-class-debug-always "
        "-shared -fPIC " LAYOUT "/classes.cc -o units.so");
    static const char *const inputs[] = {LAYOUT "/classes.cc --compiler g++",
                                         LAYOUT "/classes.cc --compiler clang++-22", "units.so"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        assert_string_equal(rows(format("%s Derived", inputs[i])),
                            "base@0+1 base@0+16 >vptr@0+8 >id@8+4 base@12+2 >plain@12+2 "
                            "in_tail_padding@14+1 hole@15+1 area@16+8");
        assert_string_equal(rows(format("%s shapes::Shared", inputs[i])),
                            "vptr@0+8 own@8+4 virtual-base@null+2 unknown@12+4");
        assert_string_equal(rows(format("%s 'Box<double>'", inputs[i])),
                            "tag@0+1 hole@1+7 value@8+8");
    }
    Outcome outcome = attempt("strata layout units.so Box");
    assert_int_equal(outcome.status, 1);
    assert_matches(outcome.err, "^  shapes::Box<double> .*\n  shapes::Box<int> ");
}

static void a_class_that_is_only_declared_leaves_no_hole(void **state) {
    (void)state;
    write_file("holder.cc", "struct Far { virtual ~Far(); long a; };\n"
                            "struct Holder { Far far; long after; };\n"
                            "long get(Holder *h) { return h->after; }\n");
    run("clang++-22 -g -c holder.cc");
    assert_string_equal(rows("holder.o Holder"), "far@0+null unknown@0+16 after@16+8");
    assert_string_equal(rows("holder.cc Holder --compiler clang++-22"), "far@0+16 after@16+8");
}

static void rust_is_as_its_compiler_says(void **state) {
    (void)state;
    assert_string_equal(
        run("strata layout " LAYOUT "/enums.rs Reordered --json | "
            "jq -r '.members[] | select(.name) | \"\\(.name) \\(.offset)\"' | sort"),
        run("rustc -g -Awarnings " LAYOUT "/enums.rs && ./enums | sort"));
    /* With repr(u8), each variant is a C struct that starts with the discriminant. */
    assert_string_equal(rows("enums Shape"),
                        "discriminant@0+1 Point@0+16 >padding@1+15 Circle@0+16 >hole@1+3 >0@4+4 "
                        ">padding@8+8 Square@0+16 >filled@1+1 >hole@2+6 >side@8+8");
}

static void write_project(void) {
    write_file("shared.h", "struct shared { WORD word; };\n"
                           "struct same { int a; };\n"
                           "typedef struct hidden Handle;\n");
    write_file("a.c",
               "#include \"shared.h\"\n"
               "struct state { char c; } a; struct shared a1; struct same a2; Handle *a3;\n");
    write_file("b.c", "#include \"shared.h\"\n"
                      "struct state { long l; } b; struct shared b1; struct same b2;\n"
                      "struct hidden { short s; } b3;\n");
    write_file("broken.c", "this does not compile");
    run("jq -n '[[\"a\", \"int\"], [\"b\", \"long\"], [\"broken\", \"int\"]] | map({directory: "
        "env.PWD, file: \"\\(.[0]).c\", command: \"gcc -DWORD=\\(.[1]) -c \\(.[0]).c\"})' "
        ">compile_commands.json; gcc -g -DWORD=int -c a.c; gcc -g -DWORD=long -c b.c; "
        "gcc -shared a.o b.o -o both.so");
}

static void namesakes_are_listed_as_they_can_be_typed(void **state) {
    (void)state;
    write_project();
    static const char *const inputs[] = {"both.so", "."};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        Outcome outcome = attempt("strata layout %s state", inputs[i]);
        assert_int_equal(outcome.status, 1);
        assert_matches(outcome.err, "^  a.c:state  \\(1 byte,.*\n  b.c:state  \\(8 bytes,");
        assert_string_equal(rows(format("%s b.c:state", inputs[i])), "l@0+8");
        assert_string_equal(rows(format("%s 'struct same'", inputs[i])), "a@0+4");
        assert_string_equal(rows(format("%s Handle", inputs[i])), "s@0+2");
    }
    assert_string_equal(attempt("strata layout . same").err, "");
    assert_matches(attempt("strata layout both.so shared").err, "^  shared#1  \\(4 bytes");
    assert_string_equal(rows("both.so shared#2"), "word@0+8");
    assert_contains(attempt("strata layout both.so shared#3").err, "names only 2 types");
}

static void a_type_inside_a_function(void **state) {
    (void)state;
    write_file("local.c", "struct pair { char c; };\n"
                          "int f(int n) { struct pair { short s; } p = {n}; return p.s; }\n"
                          "int g(int n) { if (n) { struct only { int i; } o = {n}; return o.i; }\n"
                          "               return 0; }\n");
    static const char *const compilers[] = {"gcc", "clang-22"};
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        assert_string_equal(rows(format("local.c pair --compiler %s", compilers[i])), "c@0+1");
        assert_string_equal(rows(format("local.c f::pair --compiler %s", compilers[i])), "s@0+2");
        assert_string_equal(rows(format("local.c only --compiler %s", compilers[i])), "i@0+4");
    }
}

static void refusals_say_why(void **state) {
    (void)state;
    run("echo 'int f(void) { return 0; }' >f.c; gcc -c f.c; gcc -S f.c");
    static const struct {
        const char *arguments, *words;
        int status;
    } cases[] = {
        {LAYOUT "/shapes.c Mesage", "the nearest names are:\n  Message", 1},
        {LAYOUT "/shapes.c Count", "is no struct", 1},
        {LAYOUT "/shapes.c ''", "name is empty", 2},
        {LAYOUT "/shapes.c 0x10", "not the name of a type", 2},
        {"f.o tm", "no debug information", 2},
        {"f.s tm", "saved output", 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome = attempt("strata layout %s", cases[i].arguments);
        assert_contains(outcome.err, cases[i].words);
        assert_int_equal(outcome.status, cases[i].status);
    }
}

static void a_layout_outlasts_its_input(void **state) {
    (void)state;
    strata_input *input = strata_input_create(FIXTURES "/layout/shapes.c", NULL, NULL, NULL);
    strata_layout *layout = strata_layout_create(input, "wire", NULL, NULL, NULL);
    strata_input_destroy(input);
    assert_int_equal(strata_layout_struct(layout)->size, 77);
    assert_string_equal(strata_layout_member(layout, 1)->name, "straddler");
    assert_int_equal(strata_layout_member(layout, 1)->offset, 61);
    assert_null(strata_layout_member(layout, 3));
    strata_layout_destroy(layout);
}

static void a_variant_gives_way_to_a_struct_of_its_name(void **state) {
    (void)state;
    write_file("tokens.rs", "pub enum Before { Word(Word), Number(u64) }\n"
                            "#[repr(C)]\npub struct Word { pub start: u32, pub end: u32 }\n"
                            "pub enum Zone { Word(Word), Gap(u8) }\n"
                            "#[no_mangle]\npub fn keep(_a: &Before, _b: &Zone) {}\n");
    run("rustc -g --crate-type lib --emit obj tokens.rs");
    assert_string_equal(rows("tokens.o Word"), "start@0+4 end@4+4");
    assert_contains(run("strata layout tokens.o Zone::Word"), "tokens::Zone::Word");
    assert_contains(run("strata layout tokens.o Number"), "tokens::Before::Number");
}

static void an_enum_with_no_fields_is_said_to_be_one(void **state) {
    (void)state;
    write_file("suits.rs", "#[repr(u16)]\npub enum Suit { Clubs, Hearts }\n"
                           "pub fn is_red(suit: &Suit) -> bool { matches!(suit, Suit::Hearts) }\n");
    run("rustc -g --crate-type lib --emit obj suits.rs");
    Outcome outcome = attempt("strata layout suits.o Suit");
    assert_matches(outcome.err, "'Suit' is an enum with no fields, .* of 2 bytes");
    assert_int_equal(outcome.status, 1);
    write_file("kinds.cc",
               "enum Kind { ONE } one;\nnamespace net { struct Kind { int id; } two; }\n");
    assert_string_equal(rows("kinds.cc Kind"), "id@0+4");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(system_headers_agree_with_pahole),
        cmocka_unit_test(every_form_of_debug_information_gives_one_layout),
        cmocka_unit_test(a_split_type_unit_names_its_own_files),
        cmocka_unit_test(text_shows_totals_and_cache_lines),
        cmocka_unit_test(classes_follow_the_itanium_abi),
        cmocka_unit_test(a_class_that_is_only_declared_leaves_no_hole),
        cmocka_unit_test(rust_is_as_its_compiler_says),
        cmocka_unit_test(namesakes_are_listed_as_they_can_be_typed),
        cmocka_unit_test(a_type_inside_a_function),
        cmocka_unit_test(refusals_say_why),
        cmocka_unit_test(a_layout_outlasts_its_input),
        cmocka_unit_test(a_variant_gives_way_to_a_struct_of_its_name),
        cmocka_unit_test(an_enum_with_no_fields_is_said_to_be_one),
    };
    return RUN_TESTS(tests);
}
