/* MSVC's names. The symbols are clang's for the declarations that they are expected to read as. */
#include "support/test.h"

#include "names/demangle.h"
#include "names/names.h"
#include "names/short.h"
#include "names/target.h"

static const char *taken(Buffer *text) {
    assert_false(text->failed);
    const char *copy = format("%s", buffer_text(text));
    buffer_deinit(text);
    return copy;
}

static const char *demangled(const char *name, DemangleDetail detail) {
    Buffer out = {0};
    demangle(&out, str_of(name), detail);
    return taken(&out);
}

#define STRING "?$basic_string@DU?$char_traits@D@std@@V?$allocator@D@2@@std@@"

static const char *const cases[][3] = {
    {"?g@@YAHH@Z", "g(int)", "g"},
    {"?get@?$Box@H@ns@@QEBAHXZ", "ns::Box<int>::get() const", "ns::Box<int>::get"},
    {"?f@?A0x1B2C3D4E@@YAXAEBUBox@@_K@Z",
     "(anonymous namespace)::f(Box const&, unsigned long long)", "(anonymous namespace)::f"},
    {"??R<lambda_0>@?0??run@@YAHH@Z@QEBA?A?<auto>@@XZ", "run(int)::{lambda_0}::operator()() const",
     "run(int)::{lambda_0}::operator()"},
    {"??1Box@@UEAA@XZ", "Box::~Box()", "Box::~Box"},
    {"??BBox@@QEBAHXZ", "Box::operator int() const", "Box::operator int"},
    {"??_GBox@@UEAAPEAXI@Z", "Box::{scalar deleting dtor}(unsigned int)",
     "Box::{scalar deleting dtor}"},
    {"??_7Box@@6B@", "Box::{vftable}", "Box::{vftable}"},
    {"?f@Box@@W7EAAXXZ", "non-virtual thunk to Box::f()", "non-virtual thunk to Box::f()"},
    {"?count@ns@@3HA", "ns::count", "ns::count"},
    {"?g@@YAHH@Z.llvm.12", "g(int) [clone .llvm.12]", "g"},
    {"??", "??", "??"},
    {"?nonsense", "?nonsense", "?nonsense"},
};

static void names_read_as_gnu_would_spell_them(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(demangled(cases[i][0], DEMANGLE_FULL), cases[i][1]);
        assert_string_equal(demangled(cases[i][0], DEMANGLE_NAME_ONLY), cases[i][2]);
    }
    Buffer out = {0};
    name_append_readable(&out, STR("`anonymous namespace'::run::<lambda_1>::operator()"));
    assert_string_equal(taken(&out), "(anonymous namespace)::run::{lambda_1}::operator()");
}

static void the_drop_in_spells_them_as_llvm_does(void **state) {
    (void)state;
    for (size_t i = 0; i < 10; i++)
        assert_string_equal(
            format("%s\n", demangled(cases[i][0], DEMANGLE_AS_LLVM)),
            run("llvm-undname-22 --no-access-specifier --no-calling-convention "
                "--no-member-type --no-return-type --no-variable-type '%s' | sed -n 2p",
                cases[i][0]));
}

static MatchRank rank(const char *typed, const char *symbol) {
    NameMatcher matcher;
    name_matcher_init(&matcher, str_of(typed));
    MatchRank found = name_matcher_rank(&matcher, str_of(symbol));
    assert_true(name_matcher_deinit(&matcher));
    return found;
}

static void they_shorten_and_match_like_any_others(void **state) {
    (void)state;
    Buffer out = {0};
    short_name_append_symbol(&out, STR("?size@" STRING "QEBA_KXZ"));
    assert_string_equal(taken(&out), "std::string::size() const");
    assert_int_equal(rank("std::string::size", "?size@" STRING "QEBA_KXZ"), MATCH_QUALIFIED);
    assert_int_equal(rank("get", cases[1][0]), MATCH_UNQUALIFIED);
    assert_int_equal(rank("ns::Box::get", cases[1][0]), MATCH_QUALIFIED);
    assert_int_equal(rank("g(int)", cases[0][0]), MATCH_EXACT);
    assert_int_equal(rank("g(char)", cases[0][0]), MATCH_NONE);
}

static void a_name_that_explodes_stays_mangled(void **state) {
    (void)state;
    /* Each level is a template with the level below as its argument, twice. */
    const char *type = "VA@@";
    for (int level = 0; level < 60; level++) type = format("V?$P@%sV1@@@", type);
    const char *name = format("?f@@YAX%s@Z", type);
    assert_string_equal(demangled(name, DEMANGLE_FULL), name);
    assert_string_equal(demangled("?f@@YAXV?$P@VA@@V1@@@@Z", DEMANGLE_FULL), "f(P<A, A>)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_read_as_gnu_would_spell_them),
        cmocka_unit_test(the_drop_in_spells_them_as_llvm_does),
        cmocka_unit_test(they_shorten_and_match_like_any_others),
        cmocka_unit_test(a_name_that_explodes_stays_mangled),
    };
    return RUN_TESTS(tests);
}
