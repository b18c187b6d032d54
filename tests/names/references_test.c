/* The parser against those who know a name's parts without parsing it: LLVM's tree of a mangled
 * name, and the names in debug information. STRATA_SYMBOLS may name a file of more C++ symbols. */
#include "support/test.h"

#include "names/demangle.h"
#include "names/parts.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_REPORTS 40

typedef struct {
    Str symbol, whole, base, scopes, parameters, result;
} Reference;

static size_t failures;

static bool expect(bool holds, const char *what, Str name) {
    if (!holds && failures++ < MAX_REPORTS) print_error("wrong %s: %.*s\n", what, STR_ARG(name));
    return holds;
}

static bool ends_with(Str text, Str end) {
    return text.size >= end.size && str_equal(str_skip(text, text.size - end.size), end);
}

static void check_llvm_spelling(const Reference *reference) {
    Str name = reference->whole;
    NameParts parts = name_parse(name);
    /* LLVM keeps a conversion's template arguments apart, but the text does not show where. */
    Str base = parts.own.kind == SEGMENT_CONVERSION ? str_take(parts.own.base, reference->base.size)
                                                    : parts.own.base;
    /* Its scopes start with the return type of a function that is around a local name. */
    bool is_local = reference->scopes.size > parts.scopes.size && parts.result.size;
    (void)(expect(str_equal(base, reference->base), "base", name) &&
           expect(str_equal(parts.own.parameters, reference->parameters), "parameters", name) &&
           expect(is_local ? ends_with(reference->scopes, parts.scopes)
                           : str_equal(parts.scopes, reference->scopes),
                  "scopes", name) &&
           expect(is_local || parts.result_end.size || str_equal(parts.result, reference->result),
                  "result", name));
}

static size_t count_items(Str list) {
    size_t count = 0;
    for (Str items = name_list_items(list), item; name_next_item(&items, &item);)
        count += item.size > 0;
    return count;
}

/* The two spellings differ in many ways, but not in how many segments and items they have. */
static bool have_same_shape(Str gnu, Str llvm) {
    NameSegment a, b;
    while (name_next_segment(&gnu, &a)) {
        /* LLVM has no scope for a default argument. */
        if (str_starts_with(a.base, "{default arg")) continue;
        if (!name_next_segment(&llvm, &b)) return false;
        /* It has short names for the standard streams and the old string. */
        if (str_starts_with(a.base, "basic_") && !b.arguments.size) continue;
        if (count_items(a.arguments) != count_items(b.arguments) ||
            count_items(a.parameters) != count_items(b.parameters))
            return false;
    }
    return llvm.size == 0;
}

static void check_our_spelling(const Reference *reference, Buffer *text) {
    text->size = 0;
    if (reference->symbol.size > DEMANGLE_MAX_INPUT) return;
    if (!expect(demangle(text, reference->symbol, DEMANGLE_FULL), "demangling", reference->symbol))
        return;
    Str name = buffer_view(text);
    NameParts parts = name_parse(name), other = name_parse(reference->whole);
    /* The demanglers disagree on what to call the constructors of unnamed and inheriting classes.
     */
    bool is_structor = !reference->result.size && (str_contains(reference->symbol, "CI") ||
                                                   str_contains(reference->scopes, "'"));
    bool has_base = parts.own.kind == SEGMENT_CONVERSION
                        ? other.own.kind == SEGMENT_CONVERSION
                        : is_structor || name_equal(parts.own.base, reference->base);
    (void)(expect(has_base && parts.own.parameters.size, "base", name) &&
           expect(have_same_shape(parts.path, other.path), "shape", name) &&
           expect(parts.result.size || !reference->result.size, "result", name));
}

static size_t check_symbols(const char *command) {
    run("%s | grep ^_Z | ./split > parts.txt", command);
    FILE *file = fopen("parts.txt", "r");
    assert_non_null(file);
    Buffer text = {0};
    char *row = NULL;
    size_t count = 0, capacity = 0;
    for (; getline(&row, &capacity, file) > 0; count++) {
        Str rest = str_take(str_of(row), strlen(row) - 1), fields[6];
        for (size_t i = 0; i < COUNT_OF(fields); i++) fields[i] = str_cut(&rest, '\t');
        Reference reference = {fields[0], fields[1], fields[2], fields[3], fields[4], fields[5]};
        check_llvm_spelling(&reference);
        check_our_spelling(&reference, &text);
    }
    free(row);
    fclose(file);
    buffer_deinit(&text);
    return count;
}

static void cplusplus_names_have_the_parts_that_llvm_finds(void **state) {
    (void)state;
    failures = 0;
    run("g++ -o split $FIXTURES/names/split.cc $(llvm-config-22 --cxxflags --ldflags) "
        "-lLLVMDemangle");
    run("g++ -std=c++20 -w -c $FIXTURES/names/odd.cc -o gcc.o");
    run("clang++-22 -std=c++20 -w -c $FIXTURES/names/odd.cc -o clang.o");
    assert_true(check_symbols("nm -j gcc.o clang.o") > 1000);
    assert_true(
        check_symbols("nm -jD --without-symbol-versions $(g++ -print-file-name=libstdc++.so)"
                      " $(llvm-config-22 --libfiles)") > 30000);
    if (getenv("STRATA_SYMBOLS"))
        print_message("%zu more\n", check_symbols("cat \"$STRATA_SYMBOLS\""));
    assert_int_equal(failures, 0);
}

/* Each function's linkage name and its name, less any generic arguments. */
#define NAMES_IN_DWARF                                                                      \
    "llvm-dwarfdump-22 %s | awk -F '\"' '/DW_TAG/ { symbol = \"\"; wanted = /subprogram/ }" \
    " /DW_AT_linkage_name/ { symbol = $2 } wanted && symbol && /DW_AT_name/"                \
    " { sub(/<.*/, \"\", $2); print symbol, $2 }' | sort -u"

static void rust_names_end_as_their_debug_information_says(void **state) {
    (void)state;
    failures = 0;
    write_file("a.rs", "use std::collections::*;\n"
                       "fn mark<const C: char>(f: &dyn Fn(u8) -> u8) -> u8 { f(C as u8) }\n"
                       "fn main() {\n"
                       "    let mut all: BTreeMap<String, fn(u8) -> (u8,)> = BTreeMap::new();\n"
                       "    all.insert(format!(\"{:?}\", [1u8; 3]), |x| (x,));\n"
                       "    let set: HashSet<_> = all.values().map(|f| f(1)).collect();\n"
                       "    mark::<'<'>(&|x| x + mark::<'('>(&|y| y + set.len() as u8));\n"
                       "}\n");
    run("rustc -g --emit obj a.rs -o default.o; rustc -g --emit obj a.rs -o v0.o "
        "-C symbol-mangling-version=v0");
    Str rows = str_of(run(NAMES_IN_DWARF, "default.o v0.o"));
    Buffer text = {0};
    size_t count = 0;
    for (Str row; str_next_line(&rows, &row); count++) {
        text.size = 0;
        if (!demangle(&text, str_cut(&row, ' '), DEMANGLE_FULL)) continue;
        NameParts parts = name_parse(buffer_view(&text));
        /* A shim is described as the function that it stands for. */
        if (str_starts_with(parts.own.base, "{shim"))
            parts.own = name_take_last_segment(&parts.scopes);
        bool is_right = str_starts_with(row, "{closure") ? parts.own.kind == SEGMENT_CLOSURE
                                                         : str_equal(parts.own.base, row);
        expect(is_right && !parts.result.size, "base", buffer_view(&text));
    }
    buffer_deinit(&text);
    assert_true(count > 1000);
    assert_int_equal(failures, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cplusplus_names_have_the_parts_that_llvm_finds),
        cmocka_unit_test(rust_names_end_as_their_debug_information_says),
    };
    return RUN_TESTS(tests);
}
