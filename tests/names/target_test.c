#include "support/test.h"

#include "names/target.h"

static const struct {
    const char *symbol, *place;
} functions[] = {
    {"parse", "/p/main.c:3"},
    {"parse_header", "/p/main.c:9"},
    {"_ZN4json5parseEPKc", "/p/json.cc:4"},
    {"_ZNKSt6vectorIiSaIiEE4sizeEv", NULL},
    {"_Z4growi", "/p/grow.cc:1"},
    {"_Z4growl", "/p/grow.cc:2"},
    {"_Z5twiceIdET_S0_", NULL},
    {"_ZN3BoxC1Ev", "/p/box.cc:1"},
    {"_ZN3BoxC2Ev", "/p/box.cc:1"},
    {"_ZN3BoxD2Ev", "/p/box.cc:2"},
    {"_ZltRK3BoxS1_", NULL},
    {"scan.constprop.0", "/p/scan.c:5"},
    {"scan.isra.0", "/p/scan.c:5"},
    {"init", "/p/disk.c:8"},
    {"init", "/p/net.c:12"},
    {"memcpy@@GLIBC_2.14", NULL},
    {"_ZN4demo6Reader4next17h0123456789abcdefE", NULL},
    {"_Z4nameB5cxx11v", NULL},
    {"_ZW4geom5ownedv", NULL},
    {"_ZN2nsW1mWP1p5Crate6unpackEv", NULL},
    {"main.(*Server).Listen", NULL},
    {"_Znwm", NULL},
    {"_ZNK4CaseI15binary_operatorE5countEv", NULL},
    {"_ZN4mathmiIiEET_S1_S1_", NULL},
    {"_ZN3geo6tripleITkSt8integralSt6vectorIiSaIiEEEEvT_", NULL},
    {"_ZN3geo4lastIiEEvT_Qsr3stdE8integralIS1_E", NULL},
    {"main.Map[go.shape.int_0]", NULL},
    {"_RINvC3ffi4hookFUKCEuE", NULL},
    {"int shop::total<long>(long) const", NULL},
};

static Str symbol_at(const void *context, size_t index) {
    (void)context;
    return str_of(functions[index].symbol);
}

static void place_at(const void *context, size_t index, Buffer *out) {
    (void)context;
    buffer_str(out, str_of(functions[index].place));
}

/* The symbols found, or the error with its detail. */
static const char *find(const char *text) {
    const Names names = {"in", COUNT_OF(functions), symbol_at, place_at, NULL};
    Target target;
    Matches matches;
    Error error = {0};
    const char *result = "";
    if (target_parse(&target, text, &error) && target_find(&target, &names, &matches, &error)) {
        for (size_t i = 0; i < matches.indexes.count; i++)
            result =
                format("%s%s%s", result, i ? " " : "", functions[matches.indexes.items[i]].symbol);
        array_deinit(&matches.indexes);
        return result;
    }
    result = format("%s\n%s", error.message, error.detail ? error.detail : "");
    strata_error_clear(&error);
    return result;
}

static void each_way_of_naming_finds_the_function(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"parse", "parse"},
        {" parse\r\n", "parse"},
        {"json::parse", "_ZN4json5parseEPKc"},
        {"json::parse(char const *)", "_ZN4json5parseEPKc"},
        {"_ZN4json5parseEPKc", "_ZN4json5parseEPKc"},
        {"_ZN4json", "_ZN4json5parseEPKc"},
        {"HEADER", "parse_header"},
        {"size", "_ZNKSt6vectorIiSaIiEE4sizeEv"},
        {"std::vector::size", "_ZNKSt6vectorIiSaIiEE4sizeEv"},
        {"std::vector<int, std::allocator<int>>::size", "_ZNKSt6vectorIiSaIiEE4sizeEv"},
        {"grow(long)", "_Z4growl"},
        {"twice", "_Z5twiceIdET_S0_"},
        {"twice<double>", "_Z5twiceIdET_S0_"},
        {"double twice<double>(double)", "_Z5twiceIdET_S0_"},
        {"Box", "_ZN3BoxC1Ev _ZN3BoxC2Ev"},
        {"~Box", "_ZN3BoxD2Ev"},
        {"operator<", "_ZltRK3BoxS1_"},
        {"operator new", "_Znwm"},
        {"scan", "scan.constprop.0 scan.isra.0"},
        {"scan.isra.0", "scan.isra.0"},
        {"net.c:init", "init"},
        {"memcpy", "memcpy@@GLIBC_2.14"},
        {"Reader::next", "_ZN4demo6Reader4next17h0123456789abcdefE"},
        {"name", "_Z4nameB5cxx11v"},
        {"owned()", "_ZW4geom5ownedv"},
        {"owned@geom()", "_ZW4geom5ownedv"},
        {"ns::Crate::unpack", "_ZN2nsW1mWP1p5Crate6unpackEv"},
        {"name[abi:cxx11]()", "_Z4nameB5cxx11v"},
        {"Listen", "main.(*Server).Listen"},
        {"main.Map", "main.Map[go.shape.int_0]"},
        {"Case::count", "_ZNK4CaseI15binary_operatorE5countEv"},
        {"math::operator-", "_ZN4mathmiIiEET_S1_S1_"},
        {"shop::total", "int shop::total<long>(long) const"},
        /* Only LLVM demangles these, and GNU's spacing must find them too. */
        {"geo::triple<std::vector<int, std::allocator<int> > >",
         "_ZN3geo6tripleITkSt8integralSt6vectorIiSaIiEEEEvT_"},
        {"geo::last<int>(int)", "_ZN3geo4lastIiEEvT_Qsr3stdE8integralIS1_E"},
        {"void geo::last<int>(int) requires std::integral<int>",
         "_ZN3geo4lastIiEEvT_Qsr3stdE8integralIS1_E"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(find(cases[i][0]), cases[i][1]);
}

static void ambiguous_names_list_their_candidates(void **state) {
    (void)state;
    assert_string_equal(find("grow"), "in: 'grow' could be any of 2 functions:\n"
                                      "  grow(int)  /p/grow.cc:1\n  grow(long)  /p/grow.cc:2\n");
    assert_contains(find("init"), "  init  /p/disk.c:8\n  init  /p/net.c:12\n");
    assert_contains(find("pars"), "any of 3 functions");
}

static void unknown_names_get_the_nearest(void **state) {
    (void)state;
    assert_contains(find("parse_haeder"), "the nearest names are:\n  parse_header\n");
    assert_contains(find("json::prase"), "  json::parse(char const*)\n");
    assert_string_equal(find("qqqqqq"), "in: no function named 'qqqqqq'\n");
}

static void addresses_and_lines_are_told_from_names(void **state) {
    (void)state;
    Target target;
    assert_true(target_parse(&target, " 0X1aF ", NULL));
    assert_int_equal(target.kind, TARGET_ADDRESS);
    assert_int_equal(target.address, 0x1af);
    assert_true(target_parse(&target, "add", NULL));
    assert_int_equal(target.kind, TARGET_NAME);
    assert_true(target_parse(&target, "my src/a.c:12:7:", NULL));
    assert_int_equal(target.kind, TARGET_LINE);
    assert_str(target.file, "my src/a.c");
    assert_int_equal(target.line, 12);
    static const char *const bad[] = {"", "0x", "0xfg", "a.c:0", "a.c:12x", "a.c:99999999999"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) assert_false(target_parse(&target, bad[i], NULL));
}

static void a_path_may_have_colons(void **state) {
    (void)state;
    static const struct {
        const char *text, *file, *name;
        uint32_t line;
    } cases[] = {
        {"run-12:30/a.c:2", "run-12:30/a.c", "", 2},
        {"run-12:30:00/a.c:2:7:", "run-12:30:00/a.c", "", 2},
        {"C:\\src\\a.c:9", "C:\\src\\a.c", "", 9},
        {"/usr/include/c++/12/vector:40", "/usr/include/c++/12/vector", "", 40},
        {"0x40/a.c:3", "0x40/a.c", "", 3},
        {"run-12:30/a.c:f", "run-12:30/a.c", "f", 0},
        {"v1.2:3/old.c:x/a::b/a.c++:ns::f[abi:v1](a::b)", "v1.2:3/old.c:x/a::b/a.c++",
         "ns::f[abi:v1](a::b)", 0},
        {"a:b.cc:A::operator/", "a:b.cc", "A::operator/", 0},
        {"m.go:type:.eq.main.T", "m.go", "type:.eq.main.T", 0},
        {"Shop.Item::Price", "", "Shop.Item::Price", 0},
        {"name[abi:cxx11]", "", "name[abi:cxx11]", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Target target;
        assert_true(target_parse(&target, cases[i].text, NULL));
        assert_str(target.file, cases[i].file);
        assert_str(target.name, cases[i].name);
        assert_int_equal(target.line, cases[i].line);
    }
}

static void a_file_is_known_by_its_end_or_its_identity(void **state) {
    (void)state;
    run("mkdir real && touch real/a.c && ln -s real link");
    assert_true(file_answers_to(STR("/p/src/a.c"), STR("./src/a.c")));
    assert_false(file_answers_to(STR("/p/src/data.c"), STR("a.c")));
    assert_false(file_answers_to(STR("/p/src/a.c"), STR("lib/a.c")));
    assert_true(file_answers_to(STR("real/a.c"), STR("link/../link/a.c")));
}

static void rust_s_keywords_are_not_spelled_out_in_a_symbol(void **state) {
    (void)state;
    assert_string_equal(find("ffi::hook::<unsafe extern \"C\" fn()>"), "_RINvC3ffi4hookFUKCEuE");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rust_s_keywords_are_not_spelled_out_in_a_symbol),
        cmocka_unit_test(each_way_of_naming_finds_the_function),
        cmocka_unit_test(ambiguous_names_list_their_candidates),
        cmocka_unit_test(unknown_names_get_the_nearest),
        cmocka_unit_test(addresses_and_lines_are_told_from_names),
        cmocka_unit_test(a_path_may_have_colons),
        cmocka_unit_test(a_file_is_known_by_its_end_or_its_identity),
    };
    return RUN_TESTS(tests);
}
