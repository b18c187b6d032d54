/* Which demangler takes a name, and the limits of LLVM's. symbolize/limits has libiberty's. */
#include "support/test.h"

#include "names/demangle.h"

/* `template <std::integral T> void f`, which libiberty can't read. Its parameters follow. */
#define CONSTRAINED "_Z1fITkSt8integraliEv"

static const char *demangled(const char *name, DemangleDetail detail) {
    Buffer out = {0};
    demangle(&out, str_of(name), detail);
    assert_false(out.failed);
    const char *text = format("%s", buffer_text(&out));
    buffer_deinit(&out);
    return text;
}

static void names_demangle_or_stay_as_they_are(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"_ZN2ns5twiceIiEET_S1_", "int ns::twice<int>(int)", "ns::twice<int>"},
        {"__ZN2ns5twiceIiEET_S1_", "int ns::twice<int>(int)", "ns::twice<int>"},
        {"_Z1fv@@LIB_1", "f()@@LIB_1", "f@@LIB_1"},
        {"_Z1f1AIS_IiEE", "f(A<A<int> >)", "f"},
        {"_Znonsense", "_Znonsense", "_Znonsense"},
        {"i", "i", "i"},
        {CONSTRAINED "T_", "void f<int>(int)", "f<int>"},
        {CONSTRAINED "T_.isra.0.cold@plt", "void f<int>(int) [clone .isra.0] [clone .cold]@plt",
         "f<int>@plt"},
        {"_ZZN3geo5twiceITkSt8integraliEET_S1_ENKUlvE_clEv",
         "int geo::twice<int>(int)::'lambda'()::operator()() const",
         "geo::twice<int>(int)::'lambda'()::operator()"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(demangled(cases[i][0], DEMANGLE_FULL), cases[i][1]);
        assert_string_equal(demangled(cases[i][0], DEMANGLE_NAME_ONLY), cases[i][2]);
    }
}

static void a_name_is_spelled_by_gnu_if_it_can_and_else_by_llvm(void **state) {
    (void)state;
    run("clang++-22 -std=c++20 -w -c $FIXTURES/names/odd.cc && nm -j odd.o | grep ^_Z > symbols");
    Str rows = str_of(run("paste symbols <(c++filt -i < symbols) <(llvm-cxxfilt-22 < symbols)"));
    size_t by_llvm = 0;
    for (Str row; str_next_line(&rows, &row);) {
        Str symbol = str_cut(&row, '\t'), gnu = str_cut(&row, '\t');
        by_llvm += str_equal(symbol, gnu);
        assert_str(str_equal(symbol, gnu) ? row : gnu,
                   demangled(format("%.*s", STR_ARG(symbol)), DEMANGLE_FULL));
    }
    assert_true(by_llvm > 10);
}

static const char *repeated(const char *text, size_t count) {
    Buffer out = {0};
    while (count--) buffer_puts(&out, text);
    const char *result = format("%s", buffer_text(&out));
    buffer_deinit(&out);
    return result;
}

/* Each type is a pair of the one before. S_ is `f`, and S0_ is `P`. */
static const char *doubling_pairs(size_t count) {
    const char *pairs = "1PIiiE";
    for (size_t i = 0; i < count; i++) {
        char digit = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[i];
        pairs = format("%sS0_IS%c_S%c_E", pairs, digit, digit);
    }
    return pairs;
}

static void hostile_names_stay_mangled(void **state) {
    (void)state;
    assert_contains(demangled(format(CONSTRAINED "%s", doubling_pairs(1)), DEMANGLE_FULL),
                    "P<P<int, int>, P<int, int>>");
    /* The pack is empty, so that all that is printed of the pattern is taken back. */
    const char *empty_pack = "_Z1fITkSt8integraliJEEvDpFv%sT0_E";
    assert_string_equal(demangled(format(empty_pack, "i"), DEMANGLE_FULL), "void f<int>()");
    const char *names[] = {
        format(CONSTRAINED "%s", doubling_pairs(34)),
        format(empty_pack, doubling_pairs(30)),
        format(CONSTRAINED "%si", repeated("P", 4000)),
        format(CONSTRAINED "%si", repeated("U1a", 1300)),
        format(CONSTRAINED "1AI%s%sE", repeated("J", 2000), repeated("E", 2000)),
        format(CONSTRAINED "DT%sfp_E", repeated("ng", 2000)),
        format(CONSTRAINED "N%sE", repeated("1a", 2000)),
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(demangled(names[i], DEMANGLE_FULL), names[i]);
}

static void every_program_knows_a_constrained_template(void **state) {
    (void)state;
    write_file("a.cc", "#include <concepts>\n#include <vector>\nnamespace geo {\n"
                       "template <std::movable T> [[gnu::noinline]] int count(T &x)\n"
                       "    requires(sizeof(T) > 1) { return x.size(); }\n}\n"
                       "int use(std::vector<int> &x) { return geo::count(x) + 1; }\n");
    run("clang++-22 -std=c++20 -O2 -g -fPIC -shared a.cc -o a.so");
    const char *address = run("nm a.so | awk '/geo5count/ { printf \"0x%%s\", $1 }'");
    const char *name = run("nm -j a.so | grep geo5count | llvm-cxxfilt-22 | tr -d '\\n'");
    assert_contains(name, "geo::count<std::vector<int, std::allocator<int>>>(");
    assert_contains(run("strata symbolize a.so %s", address), name);
    assert_contains(run("$COMPAT/addr2line -Cfie a.so %s", address), name);
    assert_contains(run("$COMPAT/llvm-symbolizer --obj a.so %s", address), name);

#define VECTOR "std::vector<int, std::allocator<int> >"
    static const char *const spellings[] = {"count", "geo::count", "count<" VECTOR " >",
                                            "geo::count<" VECTOR " >(" VECTOR " &)"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        assert_contains(run("strata show a.so '%s' --names full", spellings[i]), name);
        assert_contains(
            run("strata show a.cc '%s' --names full --compiler clang++-22 -- -std=c++20",
                spellings[i]),
            name);
        write_file("rules", format("%s: no-calls\n", spellings[i]));
        assert_string_equal(run("strata check a.so rules"), "1 rule passed\n");
    }
    assert_contains(
        run("strata show a.cc count --view il --names full --compiler clang++-22 -- -std=c++20"),
        "FunctionDecl");
    assert_lacks(run("readelf -d $COMPAT/addr2line $(command -v strata)"), "c++");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_demangle_or_stay_as_they_are),
        cmocka_unit_test(a_name_is_spelled_by_gnu_if_it_can_and_else_by_llvm),
        cmocka_unit_test(hostile_names_stay_mangled),
        cmocka_unit_test(every_program_knows_a_constrained_template),
    };
    return RUN_TESTS(tests);
}
