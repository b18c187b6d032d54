/* Statements, roles, kinds and verdicts, against the source and the compilers' own reports. */
#include "listing/listings.h"

#include "analysis/loops/loops.h"
#include "base/text/path.h"
#include "base/text/word_set.h"

#define FOLDER FIXTURES "/loops/"
#define KERNELS FOLDER "kernels.c"
#define MAX_LINES 512

typedef struct {
    const char *compiler, *level, *flag; /* the last may be NULL */
} LoopBuild;

static const LoopBuild builds[] = {
    {"gcc", "2", NULL},
    {"gcc", "3", "-march=x86-64-v3"},
    {"aarch64-linux-gnu-gcc", "3", NULL},
    {"clang-22", "2", NULL},
    {"clang-22", "3", "-march=x86-64-v3"},
    {"clang-22", "3", "--target=aarch64-linux-gnu"},
};

static Listing *view_built(const char *path, const char *target, LoopBuild build) {
    Error error = {0};
    strata_input *input = strata_input_create(path, NULL, NULL, &error);
    ViewOptions options = {sizeof options, .compiler = build.compiler, .optimization = build.level,
                           .flags = (const char *[]){build.flag, NULL}};
    Listing *listing = input ? strata_input_view(input, target, &options, NULL, &error) : NULL;
    if (!listing) fail_msg("%s: %s", path, error.message);
    strata_input_destroy(input);
    return listing;
}

static const Position *statement_of(const Listing *listing, uint32_t loop) {
    const Position *statement =
        strata_listing_position(listing, listing->loops.items[loop].statement);
    assert_non_null(statement);
    return statement;
}

static const char *text_of_line(const char *path, uint32_t number) {
    Str rest = read_file(path), line = {0};
    while (number--) assert_true(str_next_line(&rest, &line));
    return format("%.*s", STR_ARG(line));
}

static const char *remarks_on(const Listing *listing, uint32_t loop) {
    const char *all = "";
    for (size_t i = 0; i < listing->notes.count; i++) {
        static const char *const kinds[] = {"note", "passed", "missed", "analysis"};
        const Note *note = &listing->notes.items[i];
        if (note->loop == loop) all = format("%s%s: %s\n", all, kinds[note->kind], note->text);
    }
    return all;
}

static uint32_t elements_of(const Listing *listing, uint32_t loop) {
    uint32_t elements;
    ScopeTree scopes = {0};
    assert_true(loop_find_elements(listing, loop, &scopes, &elements));
    scope_tree_deinit(&scopes);
    return elements;
}

static bool says_vectorized(const Listing *listing, uint32_t loop) {
    const Note *verdict = loop_next_remark(listing, loop, NULL);
    return verdict && verdict->kind == STRATA_NOTE_PASSED && strstr(verdict->text, "vectorized");
}

/* ---- The kernels ---- */

/* What a compiler reports of the loop that starts at each line. */
typedef struct {
    bool is_vectorized[MAX_LINES], is_refused[MAX_LINES];
    uint64_t elements[MAX_LINES]; /* clang's width times its interleaving */
} VectorReport;

static uint64_t number_after(Str text, const char *words) {
    uint64_t number = 0;
    text = str_skip(text, str_find(text, str_of(words)));
    if (str_consume(&text, words)) str_consume_decimal(&text, &number);
    return number;
}

static VectorReport read_report(LoopBuild build) {
    const char *flags = strstr(build.compiler, "gcc")
                            ? "-fopt-info-vec-optimized-missed"
                            : "-Rpass=loop-vectorize -Rpass-missed=loop-vectorize";
    const char *text = run("%s -O%s %s %s -S -o /dev/null " KERNELS " 2>&1", build.compiler,
                           build.level, build.flag ? build.flag : "", flags);
    VectorReport report = {0};
    unsigned start_of_do = line_of(KERNELS, "    do {"),
             end_of_do = line_of(KERNELS, "} while (--n)");
    for (Str rest = str_of(text), line; str_next_line(&rest, &line);) {
        uint64_t number = number_after(line, "kernels.c:");
        /* gcc knows a `do` by its condition. */
        if (number == end_of_do) number = start_of_do;
        assert_in_range(number, 0, MAX_LINES - 1);
        if (str_contains(line, "optimized: loop vectorized") ||
            str_contains(line, "remark: vectorized loop")) {
            report.is_vectorized[number] = true;
            report.elements[number] = number_after(line, "width: ") * number_after(line, "count: ");
        }
        report.is_refused[number] |= str_contains(line, "couldn't vectorize loop") ||
                                     str_contains(line, "remark: loop not vectorized") ||
                                     str_contains(line, "that vectorization is not beneficial");
    }
    return report;
}

/* Where the code is rightly at odds with the report. A sum in order and a scatter have no work that
 * is done in vectors, and an outer loop has the vector code of one that was unrolled in it. */
static bool kind_may_differ(const char *function) {
    return word_matches(str_of(function), "sum_floats stride_scatter unrolled_inside");
}

static void check_source_loop(const Listing *listing, const SourceLoop *source,
                              const VectorReport *report) {
    const char *function = listing->sections.items[source->section].name;
    uint32_t line = statement_of(listing, source->main)->line;
    assert_matches(text_of_line(KERNELS, line), "^ *(for|while|do) ");
    if (says_vectorized(listing, source->main) != report->is_vectorized[line] ||
        (source->has_vector_body != report->is_vectorized[line] && !kind_may_differ(function)))
        fail_msg("%s, line %u: %s, with %s", function, line,
                 loop_kind_name(listing->loops.items[source->main].kind),
                 remarks_on(listing, source->main));
    if (report->is_refused[line] && !report->is_vectorized[line])
        assert_matches(remarks_on(listing, source->main),
                       "^missed: (.*vectorize[a-z ]*: [a-zA-Z]|the cost-model)");
    uint32_t elements = elements_of(listing, source->main);
    if (elements && report->elements[line] && elements % report->elements[line])
        fail_msg("%s has %u elements, for the report's %u", function, elements,
                 (unsigned)report->elements[line]);

    for (uint32_t i = 0; i < source->loop_count; i++) {
        const Loop *loop = &listing->loops.items[source->loops[i]];
        assert_int_equal(loop->role == STRATA_ROLE_REMAINDER, loop->remainder_of != STRATA_NONE);
        if (loop->remainder_of != STRATA_NONE)
            assert_int_equal(listing->loops.items[loop->remainder_of].statement, loop->statement);
        if (!loop_is_vector(loop) && loop->role == STRATA_ROLE_REMAINDER)
            assert_string_equal(remarks_on(listing, source->loops[i]), "");
        if (loop->role == STRATA_ROLE_SCALAR_VERSION)
            assert_lacks(remarks_on(listing, source->loops[i]), "passed");
    }
}

static void verdicts_and_kinds_are_those_of_the_compilers_report(void **state) {
    (void)state;
    for (size_t b = 0; b < COUNT_OF(builds); b++) {
        VectorReport report = read_report(builds[b]);
        Listing *listing = view_built(KERNELS, NULL, builds[b]);
        SourceLoops loops;
        assert_true(source_loops_init(&loops, listing));
        assert_in_range(loops.all.count, 50, 70);
        for (size_t i = 0; i < loops.all.count; i++)
            check_source_loop(listing, &loops.all.items[i], &report);
        for (size_t i = 0; i < listing->notes.count; i++)
            assert_lacks(listing->notes.items[i].text, "\n");
        source_loops_deinit(&loops);
        strata_listing_destroy(listing);
    }
}

/* "packed vector body; scalar remainder", in the order of the roles. */
static const char *roles_in(const char *function, LoopBuild build) {
    Listing *listing = view_built(KERNELS, function, build);
    const char *all = "";
    for (strata_loop_role role = STRATA_ROLE_PLAIN; role <= STRATA_ROLE_SCALAR_VERSION; role++) {
        for (size_t i = 0; i < listing->loops.count; i++) {
            const Loop *loop = &listing->loops.items[i];
            if (loop->role == role)
                all = format("%s%s%s%s%s", all, *all ? "; " : "", loop_kind_name(loop->kind),
                             role ? ", " : "", role ? loop_role_name(role) : "");
        }
    }
    strata_listing_destroy(listing);
    return all;
}

static void each_loop_of_a_statement_has_its_role(void **state) {
    (void)state;
    LoopBuild gcc = {"gcc", "3", NULL}, clang = {"clang-22", "2", NULL};
    assert_string_equal(roles_in("alias_scale", gcc),
                        "packed, vector body; scalar, scalar version");
    assert_string_equal(roles_in("sum_ints", clang), "packed, vector body; scalar, remainder");
    assert_string_equal(roles_in("sum_floats", clang), "scalar; scalar, remainder");
    assert_string_equal(roles_in("sum_floats", gcc), "scalar");
    assert_string_equal(roles_in("fill", gcc), "vector moves, vector body");
    assert_string_equal(roles_in("reverse", gcc), "vector moves, vector body");
    assert_string_equal(roles_in("copies_a_struct", gcc), "scalar");
}

static void elements_follow_from_the_width_of_vectors(void **state) {
    (void)state;
    static const struct {
        const char *function;
        uint32_t elements; /* 32 bytes over the size of its narrowest type, or 1 if it is scalar */
    } cases[] = {{"add_floats", 8}, {"axpy", 4},    {"sum_ints", 8},    {"blend_bytes", 32},
                 {"widen", 16},     {"reverse", 8}, {"fixed_count", 8}, {"prefix_sum", 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Listing *listing = view_built(KERNELS, cases[i].function, builds[1]);
        assert_int_equal(elements_of(listing, 0), cases[i].elements);
        strata_listing_destroy(listing);
    }
}

static void a_loop_that_was_unrolled_keeps_its_remark(void **state) {
    (void)state;
    const char *text = run("strata show " KERNELS " unrolled_inside --compiler gcc --opt 3");
    assert_matches(
        text, format("passed: loop vectorized.*\n.*the loop at kernels.c:%u, which did not stay",
                     line_of(KERNELS, "s[row * 32 + i]")));
}

static void a_quiet_reason_of_gccs_is_kept(void **state) {
    (void)state;
    assert_contains(run("gcc -O2 -S -o /dev/null -fopt-info-vec-missed " KERNELS " 2>&1"),
                    "runtime alias check");
    assert_matches(run("strata show " KERNELS " alias_copy --compiler gcc"),
                   "missed: .*runtime alias check");
    assert_matches(run("strata show " KERNELS " alias_scale --compiler gcc"),
                   "missed: .*runtime alias check");
}

/* ---- Statements ---- */

/* The lines of a file that are some loop's statement must be those that it marks. */
static void check_statements(Listing *listing, const char *name) {
    bool is_statement[MAX_LINES] = {false};
    for (uint32_t i = 0; i < listing->loops.count; i++)
        if (str_is(path_name(str_of(statement_of(listing, i)->file)), name))
            is_statement[statement_of(listing, i)->line] = true;
    const char *found = "";
    for (unsigned line = 0; line < MAX_LINES; line++)
        if (is_statement[line]) found = format("%s%u\n", found, line);
    assert_string_equal(found, run("grep -nE '(//|!) loop$' " FOLDER "%s | cut -d: -f1", name));
    strata_listing_destroy(listing);
}

static void statements_are_the_keywords_in_c_and_cxx(void **state) {
    (void)state;
    for (size_t b = 0; b < COUNT_OF(builds); b++)
        check_statements(view_built(FOLDER "statements.c", NULL, builds[b]), "statements.c");
    run("g++ -O2 -g -c " FOLDER "statements.cc -o gcc.o; clang++-22 -O2 -g -c " FOLDER
        "statements.cc -o clang.o");
    check_statements(view_of("gcc.o", NULL), "statements.cc");
    check_statements(view_of("clang.o", NULL), "statements.cc");
}

static void statements_are_found_in_a_file_as_people_save_it(void **state) {
    (void)state;
    run("mkdir 'a b'; (printf '\\xef\\xbb\\xbf'; sed 's/$/\\r/; s/^    /\\t/' " FOLDER
        "statements.c) >'a b/statements.c'");
    check_statements(view_built("a b/statements.c", NULL, builds[0]), "statements.c");
}

static void statements_are_the_keywords_in_rust_go_and_fortran(void **state) {
    (void)state;
    run("rustc -O -g --crate-type lib --emit obj -o rust.o " FOLDER "statements.rs");
    check_statements(view_of("rust.o", NULL), "statements.rs");
    run("gfortran -O2 -g -c " FOLDER "statements.f90 -o fortran.o");
    check_statements(view_of("fortran.o", NULL), "statements.f90");
    run("GOCACHE=$PWD/gocache go build -o go " FOLDER "statements.go");
    check_statements(view_of("go", "main.loops"), "statements.go");

    Listing *listing = view_of("go", "main.straight");
    assert_contains(rendered(listing), "morestack");
    assert_int_equal(listing->loops.count, 0);
    strata_listing_destroy(listing);
}

static void with_no_source_the_statement_is_the_first_line(void **state) {
    (void)state;
    run("cp " FOLDER "statements.c gone.c && gcc -O2 -g -c gone.c && rm gone.c");
    static const char *const cases[][2] = {{"endless", "sum += *p / 3"},
                                           {"at_least_once", "sink(x);"},
                                           {"macro_with_a_body", "while (rows--"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Listing *listing = view_of("gone.o", cases[i][0]);
        assert_int_equal(statement_of(listing, 0)->line,
                         line_of(FOLDER "statements.c", cases[i][1]));
        strata_listing_destroy(listing);
    }
}

/* ---- Copies ---- */

/* The remarks on the copy that was inlined at the marked call of a function. */
static const char *remarks_at_call(const char *function, const char *compiler, const char *mark) {
    Listing *listing = view_built(FOLDER "copies.c", function, (LoopBuild){compiler, "3", NULL});
    const char *all = "";
    for (uint32_t i = 0; i < listing->loops.count; i++) {
        const Position *call = strata_listing_position(listing, statement_of(listing, i)->caller);
        if (strstr(text_of_line(FOLDER "copies.c", call->line), mark))
            all = format("%s%s", all, remarks_on(listing, i));
    }
    strata_listing_destroy(listing);
    return all;
}

static void each_inlined_copy_has_its_own_verdict(void **state) {
    (void)state;
    for (size_t i = 0; i < 2; i++) {
        const char *compiler = i ? "gcc" : "clang-22";
        assert_matches(remarks_at_call("one_of_each", compiler, "vectorised"), "^passed");
        assert_lacks(remarks_at_call("one_of_each", compiler, "vectorised"), "missed");
        assert_matches(remarks_at_call("one_of_each", compiler, "depends"), "^missed: .*dependen");
        assert_lacks(remarks_at_call("one_of_each", compiler, "depends"), "passed");
    }
    assert_matches(remarks_at_call("two_reasons", "gcc", "calls"), "^missed: .*opaque");
    assert_matches(remarks_at_call("two_reasons", "gcc", "depends"), "^missed: .*dependen");
    assert_lacks(remarks_at_call("two_reasons", "gcc", "depends"), "opaque");
}

static void a_copy_that_cant_be_told_says_so(void **state) {
    (void)state;
    const char *remarks = remarks_at_call("two_reasons", "clang-22", "calls");
    assert_matches(remarks, "^note: the compiler does not say which");
    assert_matches(remarks, "^analysis: .*call");
    assert_matches(remarks, "^analysis: .*dependen");
    assert_lacks(remarks, "missed:");
}

static const char *remarks_at_line(const Listing *listing, const char *marker) {
    SourceLoops loops;
    SourceLoopList found = {0};
    assert_true(
        source_loops_init(&loops, listing) &&
        source_loops_find(&loops, STR("ranges.rs"), line_of(FOLDER "ranges.rs", marker), &found));
    assert_int_equal(found.count, 1);
    const char *remarks = remarks_on(listing, found.items[0]->main);
    array_deinit(&found);
    source_loops_deinit(&loops);
    return remarks;
}

static void rusts_loops_are_told_apart(void **state) {
    (void)state;
    Listing *listing = view_built(FOLDER "ranges.rs", NULL, (LoopBuild){NULL, "3", NULL});
    assert_matches(remarks_at_line(listing, "*= 2.0"), "^passed: .*width: 4,");
    assert_matches(remarks_at_line(listing, "^= 3"), "^passed: .*width: 16,");
    assert_matches(remarks_at_line(listing, "a[i - 1]"), "^missed: .*dependent");
    assert_matches(remarks_at_line(listing, "sum += a[i]"), "^missed: .*floating-point");
    assert_lacks(remarks_at_line(listing, "sum += a[i]"), "dependent");
    assert_matches(remarks_at_line(listing, ".fold("), "^passed");
    strata_listing_destroy(listing);
}

static void an_inlined_functions_remarks_are_its_own(void **state) {
    (void)state;
    write_file("host.c", "int other(int);\n"
                         "static inline int total(const int *a, int n) {\n"
                         "    int sum = 0;\n"
                         "    if (__builtin_expect(n < 0, 0)) return other(n);\n"
                         "    for (int i = 0; i < n; i++) sum += a[i];\n"
                         "    return sum;\n"
                         "}\n"
                         "void host(int *a, int n) {\n"
                         "    a[0] = total(a, n);\n"
                         "    for (int k = 1; k < n; k++) a[k] = other(a[k - 1]);\n"
                         "}\n");
    for (size_t i = 0; i < 2; i++) {
        const char *options = i ? "--compiler gcc" : "--compiler clang-22";
        const char *text = run("strata show host.c total --view remarks --opt 3 %s", options);
        assert_matches(text, "^host.c:5 .*(\n .*)*\n +passed: .*vectorized");
        assert_lacks(text, "host.c:10");
        text = run("strata show host.c host --view remarks --opt 3 %s", options);
        assert_contains(text, "host.c:10");
        assert_lacks(text, "-> __builtin_expect");
    }
}

/* gcc names these loops by a line of `at`, of which no code is left in them. */
static void a_refusal_in_a_callee_reaches_its_loop(void **state) {
    (void)state;
    write_file("trim.cc", "struct Digits {\n    unsigned *data;\n"
                          "    unsigned &at(int i) {\n        return get(check(i));\n    }\n"
                          "    static unsigned check(int i) { return i; }\n"
                          "    unsigned &get(unsigned long i) { return data[i]; }\n};\n"
                          "int trim(Digits &digits, int n) {\n"
                          "    while (n > 0 && digits.at(n) == 0) --n;\n    return n;\n}\n");
    assert_contains(run("g++ -O2 -g -S trim.cc -fopt-info-vec-missed 2>&1"), "control flow");
    Listing *listing = view_built("trim.cc", "trim", (LoopBuild){"g++", "2", NULL});
    assert_int_equal(listing->loops.count, 1);
    assert_matches(remarks_on(listing, 0), "^missed: .*control flow");
    strata_listing_destroy(listing);
}

/* gcc puts the two halves of one Pair in a vector, even where it does one iteration at a time. */
static void a_scalar_version_may_pair_its_numbers_up(void **state) {
    (void)state;
    write_file("pairs.c", "typedef struct { float x, y; } Pair;\n"
                          "void add(Pair *out, const Pair *a, const Pair *b, long n) {\n"
                          "    for (long i = 0; i < n; i++) {\n"
                          "        float x = a[i].x + b[i].x, y = a[i].y + b[i].y;\n"
                          "        out[i].x = x * 3, out[i].y = y * 3;\n    }\n}\n");
    assert_contains(run("gcc -O3 -S pairs.c -fopt-info-vec-optimized 2>&1"), "possible aliasing");
    Listing *listing = view_built("pairs.c", "add", (LoopBuild){"gcc", "3", NULL});
    assert_int_equal(listing->loops.count, 2);
    assert_int_equal(listing->loops.items[0].role, STRATA_ROLE_VECTOR_BODY);
    assert_true(says_vectorized(listing, 0));
    assert_int_equal(listing->loops.items[1].kind, STRATA_LOOP_PACKED);
    assert_int_equal(listing->loops.items[1].role, STRATA_ROLE_SCALAR_VERSION);
    assert_string_equal(remarks_on(listing, 1), "");
    strata_listing_destroy(listing);
}

/* SSE2 has half a vector of these in a load, and clang masks the sum's terms with andpd. */
static void a_mask_on_narrow_loads_is_not_fabs(void **state) {
    (void)state;
    write_file("sizes.c", "long total(const unsigned *bits) {\n    long size = 0;\n"
                          "    for (int i = 0; i < 512; i++)\n"
                          "        if (bits[i] > 9) size += 1L << (bits[i] - 9);\n"
                          "    return size;\n}\n");
    Listing *listing = view_built("sizes.c", "total", (LoopBuild){"clang-22", "2", NULL});
    assert_contains(rendered(listing), "andpd");
    assert_true(says_vectorized(listing, 0));
    assert_int_equal(listing->loops.items[0].kind, STRATA_LOOP_PACKED);
    strata_listing_destroy(listing);
}

static void a_macros_accesses_are_not_iterations(void **state) {
    (void)state;
    write_file("turn.c", "typedef struct { float x, y; } Pair;\n"
                         "#define TURN(to, from) (to).x = (from).y, (to).y = -(from).x\n"
                         "void turn(Pair *out, const Pair *a, long n) {\n"
                         "    for (long i = 0; i < n; i++) TURN(out[i], a[i]);\n}\n");
    Listing *listing = view_built("turn.c", "turn", (LoopBuild){"gcc", "1", NULL});
    assert_in_range(elements_of(listing, 0), 0, 1);
    strata_listing_destroy(listing);
}

/* gcc repeats the loop's end, with its store, on each side of the branch. */
static void an_access_on_two_paths_is_one_iteration(void **state) {
    (void)state;
    write_file("sides.c",
               "void flip(float *out, const float *a, const volatile int *up, long n) {\n"
               "    for (long i = 0; i < n; i++) {\n"
               "        float x = *up ? a[i] + 1 : a[i] * 3;\n"
               "        out[i] = x;\n    }\n}\n");
    Listing *listing = view_built("sides.c", "flip", (LoopBuild){"gcc", "3", NULL});
    assert_int_equal(count_occurrences(rendered(listing), "; out["), 2);
    assert_int_equal(elements_of(listing, 0), 1);
    strata_listing_destroy(listing);
}

/* Both copies carry `x`, which clang says first. Only one has a call too. */
static void a_copy_gets_no_further_reason_of_another(void **state) {
    (void)state;
    write_file("two.c", "int far(int);\n"
                        "static inline int mix(const int *a, int n, int calls) {\n    int x = 1;\n"
                        "    for (int i = 0; i < n; i++) x = x * 7 ^ (calls ? far(i) : a[i]);\n"
                        "    return x;\n}\n"
                        "int first(int *a, int n) { return mix(a, n, 1) + mix(a, n, 0); }\n"
                        "int second(int *a, int n) { return mix(a, n, 0) + mix(a, n, 1); }\n");
    Listing *listing = view_built("two.c", NULL, (LoopBuild){"clang-22", "2", "-fno-unroll-loops"});
    assert_int_equal(listing->loops.count, 4);
    for (uint32_t i = 0; i < listing->loops.count; i++) {
        assert_matches(remarks_on(listing, i), "^missed: .*identified as reduction");
        if (!listing->loops.items[i].summary->calls) assert_lacks(remarks_on(listing, i), "call");
    }
    strata_listing_destroy(listing);
}

/* clang 14 refuses this loop for its many arrays, and then again for its cost. */
static void two_refusals_of_one_loop_are_one_verdict(void **state) {
    (void)state;
    Listing *listing = view_built(KERNELS, "alias_many", (LoopBuild){"clang-14", "2", NULL});
    assert_matches(remarks_on(listing, 0), "^missed: .*reorder memory operations");
    strata_listing_destroy(listing);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(verdicts_and_kinds_are_those_of_the_compilers_report),
        cmocka_unit_test(each_loop_of_a_statement_has_its_role),
        cmocka_unit_test(elements_follow_from_the_width_of_vectors),
        cmocka_unit_test(a_loop_that_was_unrolled_keeps_its_remark),
        cmocka_unit_test(a_refusal_in_a_callee_reaches_its_loop),
        cmocka_unit_test(a_quiet_reason_of_gccs_is_kept),
        cmocka_unit_test(statements_are_the_keywords_in_c_and_cxx),
        cmocka_unit_test(statements_are_found_in_a_file_as_people_save_it),
        cmocka_unit_test(statements_are_the_keywords_in_rust_go_and_fortran),
        cmocka_unit_test(with_no_source_the_statement_is_the_first_line),
        cmocka_unit_test(each_inlined_copy_has_its_own_verdict),
        cmocka_unit_test(a_copy_that_cant_be_told_says_so),
        cmocka_unit_test(rusts_loops_are_told_apart),
        cmocka_unit_test(an_inlined_functions_remarks_are_its_own),
        cmocka_unit_test(a_scalar_version_may_pair_its_numbers_up),
        cmocka_unit_test(a_mask_on_narrow_loads_is_not_fabs),
        cmocka_unit_test(a_macros_accesses_are_not_iterations),
        cmocka_unit_test(an_access_on_two_paths_is_one_iteration),
        cmocka_unit_test(a_copy_gets_no_further_reason_of_another),
        cmocka_unit_test(two_refusals_of_one_loop_are_one_verdict),
    };
    return RUN_TESTS(tests);
}
