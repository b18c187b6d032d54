/* Short names: what they leave out, and that each still finds its function. */
#include "support/test.h"

#include "base/text/source.h"
#include "names/names.h"
#include "names/short.h"
#include "names/target.h"

#define STRING "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"

static const char *shortened(const char *name) {
    Buffer out = {0};
    short_name_append(&out, str_of(name));
    const char *text = format("%s", buffer_text(&out));
    buffer_deinit(&out);
    return text;
}

static void names_read_as_their_source_does(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {STRING "::size() const", "std::string::size() const"},
        {"f(std::vector<" STRING ", std::allocator<" STRING " > > const&)",
         "f(std::vector<std::string> const&)"},
        {"std::__1::map<int, long, std::__1::less<int>, std::__1::allocator<std::__1::pair<int "
         "const, long>>>::at[abi:ne180100](int const&)",
         "std::map<int, long>::at(int const&)"},
        {"f(std::unique_ptr<A, std::default_delete<A> >, void (*)(std::basic_ostream<wchar_t, "
         "std::char_traits<wchar_t> >&))",
         "f(std::unique_ptr<A>, void (*)(std::wostream&))"},
        {"int ns::twice<int>(int) [clone .cold]", "ns::twice<int>(int) [clone .cold]"},
        {"bool operator< <A<int> >(A<int>)@@LIB_1", "operator< <A<int>>(A<int>)@@LIB_1"},
        {"(anonymous namespace)::f()::{lambda(" STRING ")#2}::operator()() const",
         "{anon}::f()::{lambda(std::string)#2}::operator()() const"},
        {"A::operator " STRING "() const", "A::operator std::string() const"},
        {"vtable for fmt::v10::format_error", "vtable for fmt::format_error"},
        {"<alloc::vec::Vec<u8, alloc::alloc::Global> as core::ops::drop::Drop>::drop",
         "<Vec<u8> as Drop>::drop"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(shortened(cases[i][0]), cases[i][1]);
}

static void what_is_no_default_is_kept(void **state) {
    (void)state;
    static const char *const names[] = {
        "std::set<int, std::greater<int>>::clear()",
        "std::set<int, std::less<void>>::clear()",
        "std::set<int, std::less<int>, Pool<int>>::clear()",
        "std::map<int, std::less<int>>::clear()",
        "f(std::pair<int, std::allocator<int>>)",
        "f(my::vector<int, std::allocator<int>>)",
        "typeinfo for std::vector<int> const*",
        "core::ptr::drop_in_place<std::io::error::Error>",
        "net/http.(*Server).Serve",
        "parse.isra.0",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) assert_string_equal(shortened(names[i]), names[i]);
}

static void long_lists_are_folded_and_stay_apart(void **state) {
    (void)state;
    const char *pattern = "shop::Ledger<shop::Pair<shop::CustomerAccountIdentifier, "
                          "shop::OutstandingInvoiceCollection<shop::ReportingCurrency, %s> > "
                          ">::settle(int)";
    const char *first = shortened(format(pattern, "int"));
    assert_matches(first, "^shop::Ledger<Pair<.*…#[0-9a-f]{6}>.*::settle\\(int\\)$");
    assert_true(text_width(str_of(first)) <= SHORT_NAME_WIDTH);
    assert_string_not_equal(first, shortened(format(pattern, "long")));
}

/* As rustc's debug information names them. */
static void closures_with_arguments_are_folded(void **state) {
    (void)state;
    const char *closure =
        "core::iter::traits::iterator::Iterator::for_each::call::{closure_env#0}<"
        "(usize, usize), alloc::slice::{impl#0}::sort_by_key::{closure_env#0}<u8>>";
    assert_matches(shortened(format("core::slice::sort::stable::drift::sort<u8, %s>", closure)),
                   "^core::slice::sort::stable::drift::sort<…#[0-9a-f]{6}>$");
    assert_matches(shortened(format("core::ops::FnOnce::call_once{{vtable.shim}}<%s>", closure)),
                   "^core::ops::FnOnce::call_once\\{\\{vtable.shim\\}\\}<…#[0-9a-f]{6}>$");
}

static void names_that_would_be_alike_stay_whole(void **state) {
    (void)state;
    ShortNames names = {0};
    Str all[] = {STR("title[abi:cxx11]()"), STR("title()"), STR("label[abi:cxx11]()"),
                 STR("label[abi:cxx11]()")};
    for (size_t i = 0; i < COUNT_OF(all); i++) short_names_add(&names, all[i]);
    assert_str(short_names_get(&names, all[0]), "title[abi:cxx11]()");
    assert_str(short_names_get(&names, all[1]), "title()");
    assert_str(short_names_get(&names, all[2]), "label()");
    short_names_deinit(&names);
}

static Str symbol_at(const void *context, size_t index) {
    return ((const Str *)context)[index];
}

/* g++ keeps every instance at -O0, so many are folded to the same text but for their hash. */
static void every_short_name_finds_its_own_function(void **state) {
    (void)state;
    write_file("a.cc", "#include <map>\n#include <string>\n"
                       "int f(std::map<std::string, int> &a, std::map<std::wstring, long> &b) {\n"
                       "  return a[\"\"] + b[L\"\"]; }\n");
    Str symbols[1000], rest = str_of(run("g++ -c a.cc && nm -j --defined-only a.o | grep ^_Z"));
    size_t count = 0, folded = 0;
    while (count < COUNT_OF(symbols) && str_next_line(&rest, &symbols[count])) count++;
    Buffer name = {0}, found = {0};
    for (size_t i = 0; i < count; i++) {
        name.size = 0;
        name_append_readable(&name, symbols[i]);
        const char *text = shortened(buffer_text(&name));
        folded += strstr(text, "…") != NULL;
        Target target;
        Matches matches;
        Error error = {0};
        if (!target_parse(&target, text, &error) ||
            !target_find(&target, &(Names){"a.o", count, symbol_at, NULL, symbols}, &matches,
                         &error))
            fail_msg("%s", error.message);
        found.size = 0;
        name_append_readable(&found, symbols[matches.indexes.items[0]]);
        assert_string_equal(buffer_text(&found), buffer_text(&name));
        array_deinit(&matches.indexes);
    }
    assert_true(folded > 50);
    buffer_deinit(&name);
    buffer_deinit(&found);
}

static void any_text_can_be_shortened(void **state) {
    (void)state;
    static const char *const pieces[] = {"std::",
                                         "vector",
                                         "basic_string",
                                         "<",
                                         ">",
                                         "(",
                                         ")",
                                         ", ",
                                         "::",
                                         "char",
                                         " ",
                                         "{lambda",
                                         "}",
                                         "[abi:",
                                         "]",
                                         "operator",
                                         "operator ",
                                         "@",
                                         ".cold",
                                         "'",
                                         "alloc::vec::Vec",
                                         "*",
                                         "vtable for ",
                                         " requires ",
                                         "a_name_that_is_long_enough_to_be_folded_away"};
    uint64_t seed = 1;
    Buffer name = {0}, out = {0};
    for (int i = 0; i < 20000; i++) {
        name.size = out.size = 0;
        for (uint64_t left = 1 + random_below(&seed, 24); left; left--)
            buffer_puts(&name, pieces[random_below(&seed, COUNT_OF(pieces))]);
        short_name_append(&out, buffer_view(&name));
        if (out.failed || out.size == 0 || out.size > 2 * name.size)
            fail_msg("%s became %s", buffer_text(&name), buffer_text(&out));
    }
    buffer_deinit(&name);
    buffer_deinit(&out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_read_as_their_source_does),
        cmocka_unit_test(what_is_no_default_is_kept),
        cmocka_unit_test(long_lists_are_folded_and_stay_apart),
        cmocka_unit_test(closures_with_arguments_are_folded),
        cmocka_unit_test(names_that_would_be_alike_stay_whole),
        cmocka_unit_test(every_short_name_finds_its_own_function),
        cmocka_unit_test(any_text_can_be_shortened),
    };
    return RUN_TESTS(tests);
}
