/* Finding functions in x86-64 programs, and naming what they refer to. */
#include "support/test.h"

#define FOLDER FIXTURES "/binary/"
#define BUILD "gcc -O2 -g -w " FOLDER "program.c " FOLDER "other.c"

static const char *show(const char *arguments) {
    return run("strata show %s | tr -s ' '", arguments);
}

static void build_program(void) {
    run("test -f program || " BUILD " -o program");
}

static void assert_fails(const char *command, int status, const char *message) {
    Outcome outcome = attempt("%s", command);
    assert_int_equal(outcome.status, status);
    assert_contains(outcome.err, message);
}

static void names_calls_through_each_kind_of_plt(void **state) {
    (void)state;
    static const struct {
        const char *flags, *section, *call;
    } cases[] = {
        {"", ".plt.got", "call puts@PLT"},
        {"-fcf-protection -Wl,-z,ibtplt", ".plt.sec", "call puts@PLT"},
        {"-fno-plt", ".got", "call qword ptr [rip + puts@GOTPCREL]"},
        {"-fno-pie -no-pie", ".plt", "call puts@PLT"},
        {"-B/usr/lib/llvm-22/bin -fuse-ld=lld", ".iplt", "call puts@PLT"},
        {"-static", ".plt", "call puts\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        run(BUILD " %s -o linked", cases[i].flags);
        assert_contains(run("readelf -SW linked"), format(" %s ", cases[i].section));
        const char *text = show("linked main");
        assert_contains(text, cases[i].call);
        assert_matches(text, "call .*malloc");
        assert_matches(text, "call .*strlen@");
        assert_matches(text, "call .*dispatched@");
        text = show("linked colour");
        assert_matches(text, "colours:\n.*\\.quad \\.LC0\n.*\\.quad \\.LC1\n.*\\.quad \\.LC2\n");
        assert_matches(text, "\\.LC1:\n.*\\.asciz \"teal\"");
    }
}

static void keeps_static_namesakes_and_their_cold_parts_apart(void **state) {
    (void)state;
    build_program();
    assert_fails("strata show program guard", 1, "could be any of 2 functions");
    assert_fails("strata show program guard", 1,
                 format("other.c:%u", line_of(FOLDER "other.c", "other file's")));
    const char *text = show("program other.c:guard");
    assert_contains(text, "cmp edi, 2222");
    assert_matches(text, "guard.cold:(.|\n)*call complain");
    text = show("program program.c:guard");
    assert_matches(text, "cmp edi, 1111(.|\n)*guard.cold:(.|\n)*call abort@PLT");
    assert_lacks(text, "complain");
    assert_lacks(run("strata list program"), ".cold");
}

static void shows_a_clone_for_its_function(void **state) {
    (void)state;
    build_program();
    assert_contains(run("nm program"), "scaled.constprop.0");
    assert_matches(show("program scaled"), "^scaled.constprop.0:");
}

static void says_which_functions_share_code(void **state) {
    (void)state;
    build_program();
    assert_contains(show("program nickname"),
                    "nickname is an alias of, or was merged into, twin_a");
    assert_contains(show("program twin_a"), "twin_a shares its code with nickname");
    assert_matches(run("strata list program"), "^nickname +same code as twin_a");
    assert_contains(show("program dispatched"), "dispatched is an indirect function");
    run(BUILD " -ffunction-sections -B/usr/lib/llvm-22/bin -fuse-ld=lld -Wl,--icf=all -o folded");
    assert_contains(show("folded twin_b"), "twin_b is an alias of, or was merged into, twin_a");
}

static void takes_odd_names(void **state) {
    (void)state;
    build_program();
    assert_string_equal(run("strata show program rax --json | jq -r '.lines[].callee // empty'"),
                        "größe\n");
    assert_contains(run("strata show program main --json | jq -r '.lines[].callee // empty'"),
                    "\nrax\n");
    write_file("shapes.cc",
               "namespace geo { [[gnu::noinline]] int area(int x) { return x * x; }\n"
               "struct Box { Box(int); int size; }; Box::Box(int x) : size(area(x)) {} }");
    run("g++ -O2 -g -fPIC -shared shapes.cc -o shapes.so");
    const char *text = show("shapes.so geo::Box::Box");
    assert_contains(text, "call geo::area(int)@PLT");
    assert_lacks(text, "note:");
    assert_int_equal(count_occurrences(run("strata list shapes.so"), "geo::Box::Box(int)"), 1);
}

static void marks_an_address(void **state) {
    (void)state;
    build_program();
    const char *address = run("llvm-objdump-22 -d --disassemble-symbols=main program | awk -F: "
                              "'/<puts@plt>/ {printf \"%%s\", $1}' | tr -d ' '");
    assert_matches(show(format("program 0x%s", address)), format("^● 0*%s call puts@PLT", address));
    assert_fails("strata show program 0xfffffff", 1, "program: 0xfffffff is outside its code");
}

static void finds_every_place_that_a_line_went(void **state) {
    (void)state;
    run("gcc -O2 -g -fPIC -shared " FOLDER "portable.c -o portable.so");
    const char *hosts =
        "strata show portable.so portable.c:%u --json | jq -r '.sections[].name // empty'";
    unsigned inside = line_of(FOLDER "portable.c", "inside blend");
    assert_string_equal(run(hosts, inside), "first_host\nsecond_host\n");
    assert_string_equal(run(hosts, line_of(FOLDER "portable.c", "the second call")),
                        "second_host\n");
    assert_int_equal(count_occurrences(run("strata show portable.so blend | grep ●"), "imul"), 2);
    assert_matches(
        run("strata list portable.so"),
        format("^blend +inlined into first_host and second_host .*portable.c:%u$", inside - 1));
    assert_fails("strata show portable.so portable.c:1", 1, "no code came from portable.c:1");
    assert_fails("strata show portable.so blnd", 1, "the nearest names are:\n  blend");
}

static void a_header_reached_by_two_routes_has_one_function(void **state) {
    (void)state;
    write_file("both.h", "static inline int mix(int x) { return x * x + 8642; }\n");
    run("mkdir -p sub && echo '#include \"both.h\"\nint a(int x) { return mix(x) ^ 1; }' > a.c && "
        "echo '#include \"sub/../both.h\"\nint b(int x) { return mix(x) ^ 2; }' > b.c");
    run("gcc -O2 -g -shared a.c b.c -o inlined.so && gcc -O0 -g -shared a.c b.c -o copied.so");
    assert_contains(show("inlined.so mix"), "mix was inlined into a and b");
    assert_int_equal(count_occurrences(run("strata list inlined.so"), "mix"), 1);
    assert_int_equal(count_occurrences(show("copied.so mix"), "imul"), 2);
}

static void writes_both_syntaxes_with_bytes(void **state) {
    (void)state;
    build_program();
    assert_contains(show("program raise_flag"), "mov dword ptr [rip + flag], 7");
    assert_matches(show("program raise_flag --syntax att --view machine"),
                   "^[0-9a-f]+ c7 05 (.. ){4}07 00 00 00 movl \\$7, flag\\(%rip\\) ; flag$");
    assert_fails("strata show program main --view ir", 2, "only the asm and machine views");
}

static void goes_on_after_bytes_that_do_not_decode(void **state) {
    (void)state;
    build_program();
    assert_matches(show("program odd_bytes"),
                   "\\.byte 0x06 # not a known instruction\n.* lock inc dword ptr \\[rdi\\]\n");
}

static void names_both_operands_in_a_kernel_module(void **state) {
    (void)state;
    write_file("module.c", "extern void (*hooks[])(void); void hook(void); const char *name;\n"
                           "void set(long n) { hooks[n + 2] = hook; name = \"ours\"; }\n"
                           "__attribute__((section(\".init.text\"))) void start(void) { hook(); }");
    run("gcc -O2 -g -fno-pic -mcmodel=kernel -c module.c && ld -r module.o -o module.ko");
    const char *text = show("module.ko set");
    assert_contains(text, "mov qword ptr [8*rdi + hooks+16], offset hook");
    assert_contains(text, "mov qword ptr [rip + name], offset .LC0");
    assert_contains(text, ".asciz \"ours\"");
    assert_contains(show("module.ko set --syntax att"), "movq $hook, hooks+16(,%rdi,8)");
    assert_matches(show("module.ko start"), "module.c:3.*\n0+ jmp hook$");
}

static void reads_stripped_programs(void **state) {
    (void)state;
    build_program();
    run("mkdir -p split && cd split && objcopy --only-keep-debug ../program program.debug && "
        "objcopy -S --add-gnu-debuglink=program.debug ../program linked && objcopy -S ../program "
        "../bare");
    assert_string_equal(show("split/linked main"), show("program main"));
    assert_fails("strata show split/program.debug main", 2,
                 "is a separate debug file, with no code in it");
    assert_matches(run("strata list split/program.debug"), "^main +[0-9]+ bytes .*program.c:");

    const char *address =
        run("nm program | awk '$3 == \"main\" {printf \"%%s\", $1}' | sed 's/^0*//'");
    const char *text = show(format("bare 0x%s", address));
    assert_matches(text, format("^sub_%s:", address));
    assert_contains(text, "call puts@PLT");
    assert_fails("strata show bare program.c:12", 1, "has no debug information");
}

static void a_function_that_moved_reads_the_same(void **state) {
    (void)state;
    write_file("ballast.c", "const char text[5000] = \"x\"; int data[999] = {1}; int pad(int n) { "
                            "return text[n] + data[n]; }");
    static const char *const compilers[] = {"gcc", "gcc -m32", "aarch64-linux-gnu-gcc",
                                            "arm-linux-gnueabihf-gcc"};
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        run("%s -O2 -fPIC -c " FOLDER
            "portable.c ballast.c && %s -shared -nostdlib portable.o -o a.so && "
            "%s -shared -nostdlib ballast.o portable.o -o b.so",
            compilers[i], compilers[i], compilers[i]);
        const char *texts = "for f in choose greet stretch prime count; do strata show %s $f "
                            "--json | jq -r '.lines[].text'; done";
        assert_string_equal(run(texts, "a.so"), run(texts, "b.so"));
    }
}

static void a_checksum_tells_names_with_dots_apart(void **state) {
    (void)state;
    write_file("long.c", "int one(void) __asm__(\"main.one\"), two(void) __asm__(\"main.two\");\n"
                         "int one(void) { return 1; }\nint two(void) { return 2; }\n"
                         "static int (*const table[100])(void) = {[0 ... 98] = one, LAST};\n"
                         "int main(int i) { return table[i](); }\n");
    run("gcc -O1 -DLAST=one long.c -o one && gcc -O1 -DLAST=two long.c -o two");
    assert_fails("strata diff one two main", 1, "");
}

static void the_end_of_an_array_is_not_named_after_its_neighbour(void **state) {
    (void)state;
    write_file("arrays.c", "int before[64], walked[64], after[64];\n"
                           "void walk(void) { for (int *p = walked; p != walked + 64; p++) "
                           "__asm__ volatile(\"nop\" :: \"r\"(p)); }");
    static const char *const targets[] = {"x86_64", "aarch64", "riscv64"};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        run("clang-22 --target=%s-linux -O1 -fno-pic -c arrays.c && "
            "ld.lld-22 --no-relax arrays.o -e walk -o arrays",
            targets[i]);
        const char *text = show("arrays walk");
        assert_contains(text, "walked");
        assert_lacks(text, "before");
        assert_lacks(text, "after");
    }
}

static void names_the_package_when_llvm_is_missing(void **state) {
    (void)state;
    build_program();
    assert_fails("STRATA_LLVM=./absent.so strata show program main", 2, "install libllvm22");
    assert_matches(run("STRATA_LLVM=./absent.so strata list program"),
                   "^main +[0-9]+ instructions");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_calls_through_each_kind_of_plt),
        cmocka_unit_test(keeps_static_namesakes_and_their_cold_parts_apart),
        cmocka_unit_test(shows_a_clone_for_its_function),
        cmocka_unit_test(says_which_functions_share_code),
        cmocka_unit_test(takes_odd_names),
        cmocka_unit_test(marks_an_address),
        cmocka_unit_test(finds_every_place_that_a_line_went),
        cmocka_unit_test(a_header_reached_by_two_routes_has_one_function),
        cmocka_unit_test(writes_both_syntaxes_with_bytes),
        cmocka_unit_test(goes_on_after_bytes_that_do_not_decode),
        cmocka_unit_test(names_both_operands_in_a_kernel_module),
        cmocka_unit_test(reads_stripped_programs),
        cmocka_unit_test(a_function_that_moved_reads_the_same),
        cmocka_unit_test(a_checksum_tells_names_with_dots_apart),
        cmocka_unit_test(the_end_of_an_array_is_not_named_after_its_neighbour),
        cmocka_unit_test(names_the_package_when_llvm_is_missing),
    };
    return RUN_TESTS(tests);
}
