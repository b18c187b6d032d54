/* Text for people: short names, the user's own lines, and hexadecimal masks. */
#include "listing/listings.h"

static int set_up(void **state) {
    if (scratch_enter(state)) return -1;
    write_file("cart.cc",
               "#include <string>\n"
               "#include <vector>\n"
               "void note(const std::string &);\n"
               "static int weigh(const std::string &item) { return item.size() * item[0]; }\n"
               "int total(const std::vector<std::string> &items) {\n"
               "    int sum = 0;\n"
               "    for (const auto &item : items) {\n"
               "        sum += weigh(item);\n"
               "        note(item);\n"
               "    }\n"
               "    return sum;\n"
               "}\n"
               "void zap(std::vector<std::string> &items) { items.emplace_back(); }\n");
    run("g++ -O2 -g -c cart.cc && g++ -O1 -g -c cart.cc -o other.o");
    return 0;
}

static void names_are_short_in_text_and_whole_in_json(void **state) {
    (void)state;
    const char *name = "total(std::vector<std::string> const&)";
    const char *text = run("strata show cart.o '%s' --no-variables", name);
    assert_contains(text, format("%s:  cart.cc:5\n", name));
    assert_matches(text, "call +note\\(std::string const&\\)( |$)");
    assert_lacks(text, "__cxx11");
    assert_matches(run("strata show cart.o total --color always"), "m?note\\(std::string const&");
    assert_contains(run("strata show cart.o total --names full"),
                    "note(std::__cxx11::basic_string<");
    assert_string_equal(
        run("strata show cart.cc '%s' --json | jq -r '.sections[0] | .name, .short_name'", name),
        format("%s%s\n", run("nm -j cart.o | grep ^_Z5total | c++filt"), name));
    assert_contains(attempt("strata diff cart.o other.o").out, name);
    assert_contains(attempt("strata diff cart.o other.o total").out, format("%s:\n", name));
    assert_contains(attempt("echo 'total: no-calls' | strata check cart.o -").out, name);
    assert_contains(attempt("strata list cart.o --names brief").err, "short or full");
}

static void names_are_short_in_notes_errors_and_comments(void **state) {
    (void)state;
    assert_contains(run("strata show cart.o std::vector::size"),
                    "note: std::vector<std::string>::size() const was inlined into ");
    assert_contains(run("strata show cart.o std::vector::size --json | jq -r '.notes[0].text'"),
                    "std::__cxx11::basic_string<char, ");
    assert_contains(attempt("strata show cart.o totla").err,
                    "  total(std::vector<std::string> const&)\n");
    const char *candidates = attempt("strata show cart.o _M_").err;
    assert_contains(candidates, "  std::vector<std::string>::_M_realloc_insert<>(");
    assert_lacks(candidates, "__cxx11");
    const char *text = run("strata show cart.o zap");
    assert_lacks(text, "__cxx11");
    /* The function is no method, so any `this` is the library's. */
    assert_lacks(text, "this");
}

static void library_code_is_put_under_the_line_that_called_it(void **state) {
    (void)state;
    const char *text = run("strata show cart.o total");
    assert_matches(text, "cart.cc:7  for .*  › std::vector::(begin|end)$");
    assert_matches(text, "↳ inlined weigh  cart.cc:4  static int weigh");
    assert_contains(text, "cart.cc:8  sum += weigh(item);");
    assert_lacks(text, ".h:");
    assert_matches(run("strata show cart.o total --debug-info full"),
                   "↳ inlined std::vector::begin  stl_vector.h:[0-9]+");
}

static void a_line_is_written_out_once_between_labels(void **state) {
    (void)state;
    write_file("two.c", "first;\nsecond;\n");
    Listing *listing = begin_listing(STRATA_SYNTAX_INTEL, STRATA_VIEW_ASM);
    static const char *const lines[] = {"\tinc\teax", "\tinc\tebx", "\tinc\tecx", ".L1:", "\tret"};
    for (uint32_t i = 0; i < COUNT_OF(lines); i++)
        add_lines(listing, lines[i],
                  listing_position(listing, STR("two.c"), 1 + i % 2, 1, STR("f"), STRATA_NONE));
    finish(listing);
    assert_matches(rendered(listing),
                   "two.c:1  first;\n +inc +eax\n.*two.c:2  second;\n +inc +ebx\n"
                   " +inc +ecx +; ↑ two.c:1\n.*L1:\n.*two.c:1  first;\n +ret");
    strata_listing_destroy(listing);
}

static void the_users_functions_are_listed_first(void **state) {
    (void)state;
    const char *text = run("strata list cart.o");
    assert_matches(text, "zap\\(std::vector<std::string>&\\).*\n(.*\n)*.*_M_realloc_insert");
    assert_matches(text, "^[0-9]+ functions were inlined from system headers");
    assert_lacks(text, "std::string::length");
    assert_contains(run("strata list cart.o --all"), "std::string::length() const");
    assert_contains(run("strata list cart.o '<std::string>::begin'"), "inlined into total");
    assert_contains(run("strata list cart.o --json"),
                    "\"short_name\":\"std::string::length() const\"");
}

static void masks_are_hexadecimal_and_counts_are_not(void **state) {
    (void)state;
    static const struct {
        strata_syntax syntax;
        const char *operation, *operands, *shown; /* NULL if they stay as they are */
    } cases[] = {
        {STRATA_SYNTAX_INTEL, "test", "dword ptr [rsi + 68], 536870912",
         "dword ptr [rsi + 68], 0x20000000"},
        {STRATA_SYNTAX_INTEL, "and", "eax, -257", "eax, ~0x100"},
        {STRATA_SYNTAX_INTEL, "movabs", "rax, -3689348814741910323", "rax, 0xcccccccccccccccd"},
        {STRATA_SYNTAX_INTEL, "mov", "eax, dword ptr [6295592]", "eax, dword ptr [0x601028]"},
        {STRATA_SYNTAX_INTEL, "and", "rsp, -32", NULL},
        {STRATA_SYNTAX_INTEL, "sub", "rsp, 65536", NULL},
        {STRATA_SYNTAX_INTEL, "cmp", "eax, 1000000007", NULL},
        {STRATA_SYNTAX_INTEL, "mov", "eax, 86400", NULL},
        {STRATA_SYNTAX_INTEL, "xor", "eax, DWORD PTR 64[rsp]", NULL},
        {STRATA_SYNTAX_ATT, "orl", "$128, 64(%rsp)", "$0x80, 64(%rsp)"},
        {STRATA_SYNTAX_AARCH64, "and", "w0, w1, #255", "w0, w1, #0xff"},
        {STRATA_SYNTAX_AARCH64, "eor", "x0, x1, x1, lsr #33", NULL},
        {STRATA_SYNTAX_RISCV, "andi", "a0, a0, 127", "a0, a0, 0x7f"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Listing *listing = begin_listing(cases[i].syntax, STRATA_VIEW_ASM);
        add_lines(listing, format("\t%s\t%s", cases[i].operation, cases[i].operands), STRATA_NONE);
        finish(listing);
        assert_contains(rendered(listing),
                        format(" %s\n", cases[i].shown ? cases[i].shown : cases[i].operands));
        assert_contains(format("%.*s", STR_ARG(buffer_view(&listing->text))), cases[i].operands);
        strata_listing_destroy(listing);
    }
}

/* The sample is at the address that addr2line puts in std::vector::size. */
static void a_hot_line_is_the_users_own(void **state) {
    (void)state;
    write_file("size.cc", "#include <vector>\n"
                          "extern \"C\" long length(const std::vector<char> &text) {\n"
                          "    return text.size();\n"
                          "}\n");
    run("g++ -O2 -g -fcf-protection=none -shared -fPIC size.cc -o size.so");
    const char *address = run("nm size.so | awk '$3 == \"length\" { printf \"%%s\", $1 }'");
    assert_contains(run("addr2line -e size.so %s", address), "stl_vector.h");
    run("printf '%%s\\n' \"1/1 PERF_RECORD_MMAP2 1/1: [0x10000000(0x100000) @ 0 00:00 0 0]: r-xp "
        "$PWD/size.so\" "
        "\"1/1 1 cpu-clock: $(printf %%x $((0x10000000 + 0x%s))) ($PWD/size.so)\" > profile.txt",
        address);
    assert_matches(run("strata hot profile.txt"),
                   "Lines\n100.00%  length  size.cc:3  return text.size\\(\\);  › "
                   "std::vector::size  stl_vector.h:");
    assert_matches(run("strata hot profile.txt --library-lines"),
                   "Lines\n100.00%  std::vector::size  .*stl_vector.h:");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_short_in_text_and_whole_in_json),
        cmocka_unit_test(names_are_short_in_notes_errors_and_comments),
        cmocka_unit_test(library_code_is_put_under_the_line_that_called_it),
        cmocka_unit_test(a_line_is_written_out_once_between_labels),
        cmocka_unit_test(the_users_functions_are_listed_first),
        cmocka_unit_test(masks_are_hexadecimal_and_counts_are_not),
        cmocka_unit_test(a_hot_line_is_the_users_own),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
