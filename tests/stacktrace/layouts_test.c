/* Formats whose programs are not at hand: a real crash's addresses, laid out as their sources do.
 */
#include "stacktrace/crash.h"

static void build(void **state) {
    (void)state;
    build_crash("server", "clang-22 -fuse-ld=lld");
    build_crash("fixed", "gcc -no-pie");
    run("mkdir given; cp server fixed libback.so given");
}

/* Writes `log` with a command for each frame, which sees the fields of list_faulting_frames. */
static void lay_out(const char *program, const char *heading, const char *command) {
    list_faulting_frames(program);
    run("{ printf '%s'; while read n pc offset address path; do name=${path##*/}; %s; done "
        "< frames; } > log",
        heading, command);
}

/* Sets $symbol and $from to the function that holds the frame, and the offset into it. */
#define FIND_SYMBOL                                                                        \
    "read start symbol < <(nm -n $path 2> /dev/null | awk -v at=$(printf %016x $address) " \
    "'$2 ~ /[tT]/ && ($1 \"\") <= (at \"\") {found = $1 \" \" $3} END {print found}'); "   \
    "from=$((address - 0x${start:-0})); "

static void pytorch(void **state) {
    (void)state;
    lay_out("server", "",
            FIND_SYMBOL
            "if [ $symbol != call_back ]; then symbol='<unknown function>' from=$address; "
            "fi 2> /dev/null; printf 'frame #%d: %s + 0x%x (%s in %s)\\n' $n \"$symbol\" "
            "$from $pc $path");
    assert_log_has("", faulting_stack());

    write_file("names.cc", "namespace c10 { void g(); template <class> struct Box {};\n"
                           "void f(int) { g(); }\n void f(Box<Box<int>>) { g(); } }\n");
    run("g++ -g -shared -fPIC names.cc -o libnames.so; "
        "start=0x$(nm libnames.so | awk '/Box/ {print $1}'); "
        "back=0x$(objdump -d libnames.so | awk '/call/ {getline; at = $1} /^Dis.*fini/ {print at}' "
        "| tr -d :); printf 'frame #0: c10::f(c10::Box<c10::Box<int>>) + 0x%%x (0x%%x in "
        "./libnames.so)\\n' $((back - start)) $((back + 0x7f0000000000)) > log");
    assert_contains(run("strata trace log"), "names.cc:3");
}

static void xorg(void **state) {
    (void)state;
    const char *const programs[] = {"server", "fixed"};
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        lay_out(programs[i], "",
                "printf '[ 4.1] (EE) %d: %s (0x%x+0x%x) [%s]\\n' $n $path $((pc - offset)) $offset "
                "$pc");
        assert_log_has("", faulting_stack());
    }
    lay_out("server", "",
            FIND_SYMBOL "printf '(EE) %d: %s (%s+0x%x) [0x1234]\\n' $n $path $symbol $from");
    assert_log_has("", faulting_stack());
    Outcome nameless = attempt("echo '(EE) 0: ./server (?+0x0) [0x1234]' | strata trace");
    assert_lacks(nameless.out, " at ");
    assert_contains(nameless.err, "no offset");
}

static void seastar(void **state) {
    (void)state;
    const char *frame = "[ $name = server ] && path= || path=$path+; "
                        "printf '  %s0x%x\\n' \"$path\" $((address - 1))";
    lay_out("server", "Segmentation fault on shard 0.\\nBacktrace:\\n", frame);
    assert_log_has("--binary server", faulting_stack());
    assert_string_equal(traced("cp libback.so libback.so.1; sed s,so+,so.1+, log | xargs | "
                               "strata trace --binary server"),
                        faulting_stack());
    assert_string_equal(traced("xargs < log | strata trace --binary server --maps maps"),
                        faulting_stack());
}

static void folly(void **state) {
    (void)state;
    lay_out("server", "",
            FIND_SYMBOL "printf '    @ %016x %s\\n' $((address - (n > 0))) ${symbol:-other}");
    assert_log_has("--binary server --binary libback.so", faulting_stack());
    /* With no names, only the calls are certain. */
    run("sed -i -E 's/ \\w+$/ (unknown)/' log");
    assert_contains(run("strata trace --binary server --binary libback.so log"),
                    "perhaps store at");
    assert_log_has("--binary server --binary libback.so",
                   format("%s%s", frame_at("inner", "the call that faults"), outer_frames()));
}

/* The first 16 bytes of a file's build ID as a GUID, and an age. */
#define BREAKPAD_ID                                                                    \
    "$(printf %%-32.32s $(readelf -n %s | awk '/ID:/ {print $3}') | tr ' a-f' 0A-F | " \
    "sed -E 's/(..)(..)(..)(..)(..)(..)(..)(..)/\\4\\3\\2\\1\\6\\5\\8\\7/')0"

static void breakpad(void **state) {
    (void)state;
    lay_out("fixed", "Thread 0 (crashed)\\n",
            "printf '%2d  %s + 0x%x\\n    rip = %s\\n    Found by: call frame info\\n' $n "
            "${name/fixed/game} $offset $pc");
    run("printf '\\nLoaded modules:\\n0x00400000 - 0x00404fff  game  ???  (main)  "
        "(WARNING: No symbols, game, %%s)\\n' " BREAKPAD_ID " >> log",
        "fixed");
    assert_log_has("--binary given", faulting_stack());
    /* A caller's "rip" is a return address, and no frame of its own. */
    assert_log_has("--binary fixed", faulting_stack());
    assert_contains(attempt("cp server game; strata trace log").err, "game: refused");

    lay_out("server", "", "printf '0|%d|%s||||0x%x\\n' $n ${name/server/game} $offset");
    run("sed -i \"1i Module|game||game|" BREAKPAD_ID "|0x1000|0x2000|1\" log", "server");
    assert_log_has("--binary given", faulting_stack());
}

static void a_demangled_name_with_no_address(void **state) {
    (void)state;
    write_file("kinds.cc",
               "#include <iosfwd>\n"
               "namespace { struct Box { ~Box() {} } box; }\n"
               "struct Sum { int operator()(std::ostream &) const; };\n"
               "int Sum::operator()(std::ostream &) const { return 4; }\n"
               "template <class T> T twice(T x) { return x + x; } auto p = twice<long>;\n");
    run("g++ -g -shared -fPIC kinds.cc -o kinds.so && nm -nj kinds.so | grep -E 'Box|Sum|twice' | "
        "c++filt -i | uniq | sed 's/.*/ 0  kinds.so!& + 0x0/' > log");
    assert_string_equal(run("strata trace --json log | jq '.entries[].frames[].line' | xargs"),
                        "2 4 5\n");
}

static void dmesg(void **state) {
    (void)state;
    const char *const programs[] = {"server", "fixed"};
    const char *const lines[] = {
        "segfault at 0 ip %016x sp 00007ffd59bd8da0 error 6 in %s[%x+%x] likely on CPU 0",
        "trap invalid opcode ip:%x sp:7fffab0bc488 error:0 in %s[1020,%x+%x]",
        "segfault (11) at 0 nip %x lr 10000684 code 1 in %s[%x+%x]",
    };
    for (size_t i = 0; i < COUNT_OF(programs) * COUNT_OF(lines); i++) {
        lay_out(
            programs[i % 2], "",
            format("IFS='- ' read start end rest < <(grep \"r-xp.*/$name\" maps); "
                   "printf '[ 1.5] worker[7]: %s\\n' $pc $name 0x$start $((0x$end - 0x$start)); "
                   "break",
                   lines[i / 2]));
        assert_log_has("--binary given", frame_at("store", "the fault"));
    }
    assert_contains(attempt("sed 's/+/+1/' log | strata trace").err, "another build");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(build), cmocka_unit_test(pytorch),
        cmocka_unit_test(xorg),  cmocka_unit_test(seastar),
        cmocka_unit_test(folly), cmocka_unit_test(breakpad),
        cmocka_unit_test(dmesg), cmocka_unit_test(a_demangled_name_with_no_address),
    };
    return RUN_TESTS(tests);
}
