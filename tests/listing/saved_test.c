/* Saved assembly as people have it: for other targets, demangled, or with no directives. */
#include "support/test.h"

#define TARGETS "-w -O1 -DGREETING='\"hello\"' -DLAST=21 $FIXTURES/listing/targets.c"
#define DEMANGLED "-O2 -S -DSTEP=4 $FIXTURES/listing/demangled.cc"
#define CHANGED "jq -r '.functions[].name'; true"

static const char *const targets[] = {
    "x86_64-apple-macos",
    "arm64-apple-macos",
    "arm64-apple-macos -g",
    "armv7-apple-ios",
    "i386-apple-darwin -fno-verbose-asm -fno-asynchronous-unwind-tables -fno-unwind-tables",
    "i686-w64-mingw32",
    "x86_64-w64-mingw32",
    "i686-pc-windows-msvc",
    "thumbv7-pc-windows-msvc",
    "aarch64-pc-windows-msvc",
    "mips-linux-gnu",
    "powerpc64-ibm-aix",
    "powerpc-ibm-aix -ffunction-sections",
    "powerpc64-linux-gnu",
    "nvptx64-nvidia-cuda",
    "amdgcn-amd-amdhsa -nogpulib",
    "hexagon",
    "bpf",
    "avr",
    "m68k-linux-gnu",
    "msp430",
    "loongarch64-linux-gnu",
    "s390x-linux-gnu",
    "sparc64-linux-gnu",
};

static void each_targets_functions_are_found_whole(void **state) {
    (void)state;
    write_file("rules", "square: instructions <= 30\n");
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        print_message("%s\n", targets[i]);
        run("clang-22 --target=%s -S " TARGETS " -o a.s", targets[i]);
        assert_string_equal(run("strata list a.s | cut -d' ' -f1 | xargs"),
                            "choose helper L2 l_open Lookup square\n");
        assert_contains(run("strata show a.s Lookup"), "Lookup");
        run("strata check a.s rules");
        /* Whether or not its calls are recognised. */
        assert_matches(attempt("echo 'l_open: no-calls' | strata check a.s -").out,
                       "makes [0-9] call|can't be judged");

        /* Each block that a function's code names is in its listing. */
        run("strata show a.s choose > listing && grep -oE 'BB[0-9]+_[0-9]+' listing | sort -u > "
            "used");
        assert_string_not_equal(run("cat used"), "");
        run("for label in $(cat used); do grep -q \"$label:\" listing || exit 1; done");

        /* A change to a function's last instructions is one change, in that function. */
        run("clang-22 --target=%s -S " TARGETS " -DLAST=22 -o b.s", targets[i]);
        assert_string_equal(run("strata diff a.s b.s --json | " CHANGED), "choose\n");
        /* PTX has no labels for its data. */
        if (strstr(targets[i], "nvptx")) continue;
        run("clang-22 --target=%s -S " TARGETS " -DGREETING='\"hullo\"' -o b.s", targets[i]);
        assert_matches(run("strata diff a.s b.s --json | " CHANGED), "^choose$");
    }
}

static void instruction_counts_agree_with_the_object_file(void **state) {
    (void)state;
    static const char *const fixed_size[] = {"arm64-apple-macos", "mips-linux-gnu", "bpf"};
    for (size_t i = 0; i < COUNT_OF(fixed_size); i++) {
        run("clang-22 --target=%s -S " TARGETS " -o a.s", fixed_size[i]);
        run("clang-22 --target=%s -c " TARGETS " -o a.o", fixed_size[i]);
        assert_string_equal(run("strata list a.s --json | jq 'map(.instructions) | add'"),
                            run("llvm-objdump-22 -dz a.o | grep -cE '^ +[0-9a-f]+:'"));
    }
}

/* As gcc writes for 32-bit MinGW, whose own labels have no dot. */
static void an_undeclared_numbered_label_is_no_function(void **state) {
    (void)state;
    write_file("gcc.s", "\t.section .rdata,\"dr\"\nLC0:\n\t.ascii \"hi\\0\"\n\t.text\n"
                        "\t.globl _f\n\t.def _f; .scl 2; .type 32; .endef\n"
                        "_f:\nLFB0:\n\t.cfi_startproc\nL2:\n\tmovl $LC0, (%esp)\n\tcall _puts\n"
                        "\tjmp L2\n\t.cfi_endproc\nLFE0:\n");
    assert_string_equal(run("strata list gcc.s"), "f  3 instructions\n");
    const char *text = run("strata show gcc.s f");
    assert_contains(text, "loop: 3 instructions");
    assert_contains(text, "\"hi");
    assert_lacks(text, "LFB0");
    assert_string_equal(run("strata show gcc.s _f"), text);
}

static void a_demangled_listing_reads_as_the_mangled_one(void **state) {
    (void)state;
    static const char *const compilers[] = {
        "g++",
        "g++ -masm=intel -fno-pie",
        "clang++-22 -fPIC",
        "clang++-22 -masm=intel",
        "clang++-22 --target=aarch64-linux-gnu",
        "clang++-22 --target=riscv64-linux-gnu",
        "clang++-22 --target=armv7a-linux-gnueabihf -fno-pie",
    };
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        run("%s " DEMANGLED " -o mangled.s && c++filt < mangled.s > gnu.s", compilers[i]);
        run("diff -b <(strata show mangled.s) <(strata show gnu.s) >&2");
        run("strata show gnu.s --style plain --debug-info full | diff -b - gnu.s >&2");
        /* LLVM spells names otherwise, so only the summaries are the same. */
        run("llvm-cxxfilt-22 < mangled.s > llvm.s");
        assert_string_equal(run("strata show llvm.s | grep -E '^[0-9]+ instruction'"),
                            run("strata show mangled.s | grep -E '^[0-9]+ instruction'"));
    }
}

/* What the commands must say of demangled.cc in `a.s`, and of it with another STEP in `b.s`. */
static void check_commands(void) {
    assert_string_equal(run("strata list a.s --json | jq -r '.[].name' | uniq | xargs -d '\\n'"),
                        "(anonymous namespace)::hidden(int) address() choose(int) plain plain_too "
                        "shop::Item::Item() shop::Item::operator<(shop::Item const&) const "
                        "shop::Item::price(int) shop::Item::~Item() square(int) sum(double*, int) "
                        "unsigned long twice<int, 2>(int)\n");
    static const char *const spellings[] = {"twice", "twice<int,2>", "twice<int, 2>(int)"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        assert_matches(run("strata show a.s '%s'", spellings[i]), "callq? +other\\(int, int\\)");
    assert_int_equal(count_occurrences(run("strata show a.s '~Item'"), "~Item():"), 2);
    const char *text = run("strata show a.s choose");
    assert_contains(text, "\"no such::case(int)\"");
    assert_int_equal(count_occurrences(text, ".long") + count_occurrences(text, ".quad"), 6);
    assert_contains(run("strata show a.s sum"), "loop:");

    write_file("rules", "square: no-calls\nItem::price(int): no-calls\n*Item::operator<: no-calls\n"
                        "hidden: contains call.*other\n");
    run("strata check a.s rules");
    write_file("rules", "twice: no-calls\n");
    assert_contains(attempt("strata check a.s rules").out, "other(int, int)");
    assert_int_equal(attempt("strata check a.s rules").status, 1);
    assert_string_equal(run("strata diff a.s b.s --json | " CHANGED),
                        "(anonymous namespace)::hidden(int)\n");
    /* Only the second of the two destructors frees the object. */
    run("sed 's/delete(void/delete[](void/' a.s > b.s");
    assert_string_equal(run("strata diff a.s b.s --json | " CHANGED), "shop::Item::~Item()\n");
}

static void every_command_takes_a_demangled_listing(void **state) {
    (void)state;
    static const char *const filters[] = {
        "c++filt",
        "llvm-cxxfilt-22",
        /* Compiler Explorer keeps only code, labels and data. */
        "c++filt | grep -vP '^\\s+\\.(?!long|quad|string|asciz|zero)|^\\s*#|^\\.LF[BE]' | expand",
        "c++filt | expand | sed '/\"/!s/ /\\xc2\\xa0/g'",
    };
    static const char *const compilers[] = {"g++ -masm=intel", "clang++-22"};
    for (size_t i = 0; i < COUNT_OF(filters) * COUNT_OF(compilers); i++) {
        const char *filter = filters[i / COUNT_OF(compilers)], *compiler = compilers[i % 2];
        run("%s " DEMANGLED " -o - | %s > a.s", compiler, filter);
        run("%s " DEMANGLED " -w -DSTEP=5 -o - | %s > b.s", compiler, filter);
        check_commands();
    }
}

static void code_written_by_hand_is_not_split_or_quoted(void **state) {
    (void)state;
    write_file("hand.s", "copy:\n  movq ARG(first), %rcx\n  jmp test\nagain:\n  decq %rcx\n"
                         "test:\n  jnz again\n  ret\n.data\n.ascii \"see (1) f(int)\"\n");
    assert_string_equal(run("strata list hand.s"), "copy  5 instructions\n");
    assert_contains(run("strata show hand.s --json | jq -c '[.. | .symbol? | strings]'"),
                    "\"first\"");
}

static void a_pointers_variable_is_no_callee(void **state) {
    (void)state;
    write_file("hook.c", "void (*hook)(void), direct(void);\nvoid f(void) { direct(); hook(); }\n");
    run("gcc -O1 -fno-plt -c -save-temps hook.c");
    static const char *const inputs[] = {"hook.s", "hook.o"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        assert_string_equal(run("strata show %s f --json | "
                                "jq '.lines[] | select(.text | test(\"call\")) | .callee'",
                                inputs[i]),
                            "\"direct\"\nnull\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_targets_functions_are_found_whole),
        cmocka_unit_test(instruction_counts_agree_with_the_object_file),
        cmocka_unit_test(an_undeclared_numbered_label_is_no_function),
        cmocka_unit_test(a_demangled_listing_reads_as_the_mangled_one),
        cmocka_unit_test(every_command_takes_a_demangled_listing),
        cmocka_unit_test(code_written_by_hand_is_not_split_or_quoted),
        cmocka_unit_test(a_pointers_variable_is_no_callee),
    };
    return RUN_TESTS(tests);
}
