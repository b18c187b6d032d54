/* Texts that are huge in one way. Each is read in step with its size, or refused with the limit's
 * name. The sizes are such that work by the square of one would not end under the caps. */
#include "fuzz/caps.h"
#include "support/test.h"

/* `each N TEXT` writes the text N times, with @ as 1 to N, ~ as one less, and ` as an @. */
#define GENERATORS                                                                         \
    "each() { awk -v n=$1 -v t=\"$2\" 'BEGIN { parts = split(t, part, /[@~]/); "           \
    "for (i = 1; i <= n; i++) { at = 0; for (p = 1; p <= parts; p++) { "                   \
    "printf \"%s\", part[p]; at += length(part[p]) + 1; "                                  \
    "if (p < parts) printf \"%d\", i - (substr(t, at, 1) == \"~\") } } }' | tr '`' @; }; " \
    "say() { printf -- \"$1\"; }"

typedef struct {
    const char *make;    /* writes the text */
    const char *command; /* after `strata`; the text is in t.s, t.ll and t.mlir */
    int status;
    const char *says; /* at the start or the end of its output, or in its errors */
} Case;

static void check_cases(const Case *cases, size_t count) {
    for (const Case *c = cases; c < cases + count; c++) {
        run("%s; (%s) > t; for kind in s ll mlir; do ln -sf t t.$kind; done", GENERATORS, c->make);
        Outcome outcome = attempt("(" CAPS "; exec strata %s) > out; status=$?; "
                                  "head -c 2000 out; tail -c 2000 out; exit $status",
                                  c->command);
        if (outcome.status != c->status ||
            (!strstr(outcome.out, c->says) && !strstr(outcome.err, c->says)))
            fail_msg("%s\nstrata %s gave %d, not %d and '%s':\n%.500s\n%.500s", c->make, c->command,
                     outcome.status, c->status, c->says, outcome.out, outcome.err);
    }
}

#define CHECK(...)                                 \
    do {                                           \
        (void)state;                               \
        static const Case cases[] = {__VA_ARGS__}; \
        check_cases(cases, COUNT_OF(cases));       \
    } while (0)

#define TOO_DEEP "deeper than the limit of 256"

static void deep_nesting(void **state) {
    CHECK({"each 100000 '\"t.a\"() ({\\n'", "ir print t", 2, ":257: nests " TOO_DEEP},
          {"say 'module {'; each 100000 't.a {\\n'", "ir print t", 2, TOO_DEEP},
          {"say '\"t.a\"() {b = '; each 100000 '['", "ir print t", 2, TOO_DEEP},
          {"say '%%0 = \"t.a\"() : () -> '; each 100000 'tuple<'", "ir print t", 2, TOO_DEEP},
          {"say '#a0 = 1\\n'; each 100000 '#a@ = [#a~]\\n'; say 't.a {b = #a100000}'",
           "ir diff t t", 2, TOO_DEEP},
          {"each 100000 '(%0) = pd_op.if () {\\n'", "ir print t", 2, TOO_DEEP},
          {"say '(%%0) = \"a\" () {} : () -> '; each 100000 'vec['", "ir print t", 2, TOO_DEEP},
          {"say '@a = global '; each 100000 '['", "ir print t", 2, TOO_DEEP},
          {"say 'define void @f() {\\n call void @g'; each 100000 '('", "ir print t", 2, TOO_DEEP},
          {"say '// -----// IR Dump After A (a) //----- //\\nmodule {'; each 100000 't.a {\\n'",
           "ir passes t", 2, TOO_DEEP},
          {"say '# Machine code for function f:\\n A '; each 100000 '('", "ir print t", 0, "A (("},
          {"say '%%0:99999999999 = t.a'", "ir print t", 2, "more results than the limit"},
          {"say 'define void @f() {\\n ret void, !a !100000\\n}\\n'; each 100000 '!@ = !{!~}\\n'",
           "ir diff t t", 0, ""},
          {"say '.functype f () -> ()\\nf:\\n'; each 100000 'block\\n'; each 100000 'br ~\\n'; "
           "each 100000 'end_block\\n'",
           "show t.s", 0, "300000 instructions"});
}

static void long_chains_of_inlined_calls(void **state) {
    CHECK({"say '.file 1 \"a.c\"\\nf:\\n.loc 1 1 1 # '; each 50000 '`[ a.c:@:1 '; echo; "
           "each 50000 'incl %eax\\n'",
           "show t.s", 0, "50000 instructions"},
          {"say 'define void @f() {\\n ret void, !dbg !100000\\n}\\n'; "
           "say '!0 = !DISubprogram(file: !200000)\\n!200000 = !DIFile(filename: \"a.c\")\\n'; "
           "each 100000 '!@ = !DILocation(line: @, scope: !0, inlinedAt: !~)\\n'",
           "show t.ll", 0, "a.c:100000"});
}

static void aliases_that_multiply(void **state) {
    CHECK({"say '#a0 = 1\\n'; each 200 '#a@ = [#a~, #a~]\\n'; say 't.a {b = #a200}'", "ir diff t t",
           0, ""},
          {"say '#a = \"'; each 60000 x; say '\"\\nt.a {b = ['; each 100000 '#a, '; say ']}'",
           "ir diff t t", 2, "aliases stand for more than the limit"});
}

static void one_enormous_line(void **state) {
    CHECK({"say 'f: call '; each 400000 abcdefghij", "show t.s", 0, "1 instruction, 1 call"},
          {"say 'f: '; each 100000 'lock; incl (%rax); '", "show t.s", 0, "100000 instructions"},
          {"say 'f: ret\\n.data\\ng: '; each 100000 '.ascii \";\"; '", "show t.s", 0, ".ascii"},
          {"say '.file 1 \"'; each 200000 abcdefghij; say '\"\\nf:\\n'; "
           "each 100000 '.loc 1 @\\nret\\n'",
           "show t.s", 0, "100000 instructions"},
          {"say 'mov '; each 200000 '[\"'", "tokens t", 0, "\"offset\":0"},
          {"say '@a = constant [4000000 x i8] c\"'; each 400000 abcdefghij; say '\"'", "show t.ll",
           0, "abcdefghij\""},
          {"say 'module {'; each 100000 ' %@ = t.a'; say '}'", "ir print t", 0, "%100000 = t.a"},
          {"say '%%a = t.a\\nt.b(\\n'; each 100000 '%a,\\n'; say '%%a)'", "ir print t", 0, "%a)"},
          {"say '\"t.a\"() ('; each 100000 '{t.b {\\n}}, '; say '{}) : () -> ()'", "ir print t", 0,
           "-> ()"},
          {"say '*** IR Dump After A on f ***\\n'; each 400000 abcdefghij", "ir passes t", 0, ""});
}

static void many_branches(void **state) {
    CHECK(/* Each arrow passes a place where no lane is free. */
          {"say 'f:\\n'; each 150000 'je .L@\\n'; each 8 'je .LM@\\n'; each 8 '.LM@: ret\\n'; "
           "each 150000 '.L@: ret\\n'",
           "show t.s", 0, "300016 instructions"},
          {"say 'f:\\n'; each 50000 '.L@: ret_@\\n'; each 50000 'je .L@\\n'", "show t.s", 0,
           "loops nest too deeply to be marked"},
          {"say 'f:\\n'; each 100000 'leaq .L1(%rip), %rax\\n'; each 100000 '1:\\n.L@:\\n'",
           "show t.s --style plain", 0, "f:"},
          {"say 'f:\\n'; each 20000 '.L@: jmp *.LT(,%rax,8)\\n'; say '.section .rodata\\n.LT:\\n'; "
           "each 20000 '.quad .L@\\n'",
           "show t.s", 0, "20000 instructions\n"},
          /* What the registers hold is passed backwards, a label at a time. */
          {"say 'f: jmp .L30000\\n.L0: ret\\n'; each 30000 '.L@: incl %eax\\njmp .L~\\n'",
           "diff t.s t.s f --ignore-registers", 0, "f is the same"});
}

#define LOOP_ON_EACH_LINE                                                         \
    "(say 'void f() {\\n'; each 99999 'for (;;) x();\\n'; say '}') > a.c; "       \
    "(say '.file 1 \"a.c\"\\nf:\\n'; each 2000 '.L@:\\n.loc 1 @\\nincl (%rax)\\n" \
    "jne .L@\\n') | tee u; sed s/incl/decl/ u > u.s"

static void many_loops(void **state) {
    CHECK({LOOP_ON_EACH_LINE, "why t.s f", 0, "a.c:2000: scalar loop"},
          {LOOP_ON_EACH_LINE, "diff t.s u.s f", 1, "2000 lines changed"},
          {LOOP_ON_EACH_LINE, "show t.s f --graph", 0, "b1999 -> b1999"},
          {"say 'void f() {\\nfor (;;) x();\\n}' > a.c; say '.file 1 \"a.c\"\\nf:\\n.loc 1 2\\n'; "
           "each 30000 '.L@: incl (%rax)\\njne .L@\\n'",
           "why t.s f", 0, "a.c:2: scalar loop"},
          {"say 'void f() {\\nfor (;;) x();\\n}' > a.c; say '.file 1 \"a.c\"\\nf:\\n.loc 1 2\\n'; "
           "each 257 '.L@: incl (%rax)\\njne .L@\\n'",
           "show t.s f", 0, "its statement has over 256 loops"},
          {"each 100000 'for (;;) {\\n' > a.c; "
           "say '.file 1 \"a.c\"\\nf:\\n.L1:\\n.loc 1 50000\\nincl (%%rax)\\njne .L1'",
           "show t.s", 0, "loop: 2 instructions  [a.c:50000]"},
          {"say 'f:\\n'; each 3000 '.L@: incl %eax\\n'; each 3000 'je .L@\\n' | tac",
           "show t.s f --graph", 0, "cluster_loop1 {"},
          {"say 'f:\\n.L0:\\n'; each 50000 'je .L@\\naddl (%rdi), %eax\\n.L@:\\n'; say 'jne .L0'",
           "why t.s f", 0, "too large"});
}

#define IPS_HEADER "{\"bug_type\":\"309\"}\\n"

static void long_logs(void **state) {
    CHECK({"say '" IPS_HEADER "{\"threads\":[{\"frames\":[\\n'; "
           "each 200000 '{\"imageOffset\":@,\"imageIndex\":0},\\n'; say '{}]}]}'",
           "trace t", 0, "larger than the limit of 4 MiB"},
          {"say '" IPS_HEADER "'; each 100000 '{\"a\":[\\n'", "trace t", 0, "parsing depth"},
          {"each 50000 '" IPS_HEADER "{\"a\":\\n'", "trace t", 0, "further warnings are left out"},
          {"each 70000 x", "trace t", 0, "lines longer than 64 KiB are not searched"},
          {"each 257 '(libgame.so+0x@) '", "trace t --binary $COMPAT/addr2line", 0,
           "only the first 256 addresses"},
          /* Each of these frames would have a list of modules looked for. */
          {"each 50000 ' 0  libgame.so + 0x@\\n'", "trace t", 0, "libgame.so: was not found"},
          {"each 50000 'Native frames: (C=native code)\\nC  [libgame.so+0x@]\\n'", "trace t", 0,
           "libgame.so: was not found"},
          {"each 50000 '#@  0x00007ffff7f@ in ?? ()\\n'", "trace t --binary $COMPAT/addr2line", 0,
           "does not show where the files given were loaded"});
}

#define BUILT_BY_NINJA                                                                \
    "say 'int f(void) { return 1; }' > a.c; "                                         \
    "say 'rule cc\\n command = gcc -g -c a.c\\nbuild a.o: cc a.c\\n' > build.ninja; " \
    "ninja >&2; ninja -t compdb cc > compile_commands.json; mv build.ninja plain; "
#define WITH_COMMAND(command) \
    "jq -n --arg c \"" command "\" '[{directory: \".\", file: \"a.c\", command: $c}]' > c.json"

static void tangled_builds(void **state) {
    CHECK({BUILT_BY_NINJA "(each 2 'include build.ninja\\n'; cat plain) > build.ninja", "list .", 0,
           "a.c:1"},
          {BUILT_BY_NINJA "(say 'v0 = x\\n'; each 40 'v@ = $v~$v~\\n'; cat plain) > build.ninja",
           "list .", 0, "a.c:1"},
          {WITH_COMMAND("$(each 10000 'cd . && ')gcc -c a.c"), "list c.json", 2,
           "limit of 256 steps"},
          {WITH_COMMAND("$(each 10000 '( ')gcc -c a.c$(each 10000 ' )')"), "list c.json", 2,
           "nested 16 deep"});
}

#define BUILT_THEN(change) BUILT_BY_NINJA "cp plain build.ninja; " change

/* The large files are sparse, and larger than the cap on memory. */
static void huge_builds(void **state) {
    CHECK({BUILT_THEN("truncate -s 2G compile_commands.json"), "list .", 2,
           "larger than the limit of 1073741824 bytes"},
          {BUILT_THEN("truncate -s 2G build.ninja"), "list . --built", 2,
           "ninja's manifest is past the limits"},
          {BUILT_THEN("(say 'rule cc\\n command = '; each 5000 '$e'; say 'gcc -g -c a.c\\nbuild "
                      "a.o: cc a.c\\n') > build.ninja"),
           "list . --built", 2, "ninja's manifest is past the limits"},
          {BUILT_THEN("truncate -s 2G .ninja_log"), "list . --built", 2,
           "a log of ninja's is larger than the limit"});
    run("rm .ninja_log");
}

#define MAPPED(file) \
    "say 'p 1/1 1.0: PERF_RECORD_MMAP2 1/1: [0x1000(0x1000) @ 0 00:00 0 0]: r-xp " file "\\n'; "

static void long_profiles(void **state) {
    CHECK({MAPPED("/a") "say 'p 1/1 1.1: 1 cycles:\\n'; each 4097 '\\t1010 f (/a)\\n'; echo",
           "hot t", 0, "call chains are cut at 4096 frames"},
          {MAPPED("/a") "each 200000 abcdefghij", "hot t", 2, "longer than 1 MiB"});
}

static void nothing_in_common(void **state) {
    CHECK(
        {"say 'f:\\n' | tee u.s; each 100000 'addl $@, %eax\\n'; each 100000 'pushq $@\\n' >> u.s",
         "diff t.s u.s f", 1, "100000 lines changed"},
        {"say 'f:\\n'; each 100000 'addl $@, %eax\\n' | tee u; (say 'f:\\n'; tac u) > u.s",
         "diff t.s u.s f --ignore-registers", 1, "changed"},
        {"each 20000 'f@: ret\\n.size f@, 1\\n' | tee u; tr f g < u > u.s", "diff t.s u.s", 1,
         "20000 removed, 20000 added"},
        {"each 20000 'define void `f@() {\\n ret void\\n}\\n' | tee u; sed s/@f/@g/ u > u.ll",
         "diff t.ll u.ll", 1, "20000 removed, 20000 added"},
        {"each 50000 '%@ = t.a %~\\n' | tee u; sed 's/t.a/t.b 1,/' u > u.mlir", "ir diff t u.mlir",
         1, "50000 changed"});
}

/* Each parameter is a pair of the one before, so the name would double 34 times. */
#define DOUBLING "name=1PIiiE; for d in {0..9} {A..X}; do name=${name}S_IS${d}_S${d}_E; done; "

static void names_that_would_demangle_to_gigabytes(void **state) {
    CHECK({DOUBLING "say 'f:\\n'; each 1000 \"call _Z1f$name.@\\n\"", "show t.s", 0, "_Z1f1PIiiE"},
          {DOUBLING "say \"_Z1f$name: ret\"", "show t.s f", 0, "_Z1f1PIiiE"},
          {DOUBLING "say \"define void @_Z1f$name() {\\n ret void\\n}\"", "list t.ll", 0,
           "_Z1f1PIiiE"},
          /* This one would stop at 200 KiB, but there are 10,000 calls. */
          {DOUBLING "say 'f:\\n'; each 10000 \"call _Z1f${name:0:136}\\n\"", "show t.s", 0,
           "_Z1f1PIiiE"});
}

static void crowded_pass_logs(void **state) {
    CHECK(
        {"for pass in A B; do say \"// -----// IR Dump After $pass (p) //----- //\\nmodule {\\n\"; "
         "each 20000 \"module \\`m@ {\\nfunc.func \\`f() {\\nt.a $pass\\n}\\n}\\n\"; say '}\\n'; "
         "done",
         "ir passes t", 0, "20000 changes in 2 steps"},
        {"say '*** IR Dump After A on f ***\\ndefine void @f() {\\n'; "
         "each 50000 '@:\\n br label %~\\n'; say '}\\n*** IR Dump After B on loop ***\\n'; "
         "say '; Loop:\\n%%a = add i8 1, 2\\n'; each 50000 '@:\\n br label %@\\n'",
         "ir passes t", 0, "this loop is too large"});
}

#define CODE "say 'f: ret\\n' > u.s; "

static void rules(void **state) {
    CHECK({CODE "say 'f: lacks '; each 2000 '('", "check u.s t", 2, "groups nest 64 deep"},
          {CODE "say 'f: lacks ('; each 1000 a; say '){1000}'", "check u.s t", 2, "multiply"},
          {CODE "say 'f: lacks '; each 40 '('; say a; each 40 ')+'", "check u.s t", 2, "multiply"},
          {CODE "say 'f: lacks '; each 1000 '\\\\b'", "check u.s t", 2, "more than 24 of"},
          {CODE "say 'f: lacks ('; each 40 '|'; say 'a){2,}'", "check u.s t", 2, "may be empty"},
          {CODE "say 'f: lacks a'; each 100 '*'", "check u.s t", 2, "may be empty"},
          {CODE "each 10000 'f: lacks a{0,1000}\\n'", "check u.s t", 2, "t:33: the file's repet"},
          {CODE "say 'f: lacks '; each 5000 a", "check u.s t", 2, "longer than 4096 bytes"},
          {CODE "each 200000 'f: no-calls\\n'", "check u.s t", 2, "1048576"},
          {"say 'f: lacks .*a.*x' > rules; say 'f: .ascii \"'; each 100000 abcdefghij; "
           "say '\"\\nret'",
           "check t.s rules", 0, "1 rule passed"});
}

int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(deep_nesting),
        cmocka_unit_test(long_chains_of_inlined_calls),
        cmocka_unit_test(aliases_that_multiply),
        cmocka_unit_test(one_enormous_line),
        cmocka_unit_test(many_branches),
        cmocka_unit_test(many_loops),
        cmocka_unit_test(long_logs),
        cmocka_unit_test(tangled_builds),
        cmocka_unit_test(huge_builds),
        cmocka_unit_test(long_profiles),
        cmocka_unit_test(nothing_in_common),
        cmocka_unit_test(names_that_would_demangle_to_gigabytes),
        cmocka_unit_test(crowded_pass_logs),
        cmocka_unit_test(rules),
    };
    if (count > 1) cmocka_set_test_filter(arguments[1]);
    return RUN_TESTS(tests);
}
