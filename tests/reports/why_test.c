/* `strata why`. The causes expected are those that the kernels were written to have, and whether a
 * change works is for the bare compiler to say. */
#include "profile/recordings.h"

#include <stdatomic.h>
#include <strata/why.h>

#define KERNELS FIXTURES "/loops/kernels.c"
#define OBSTACLES FIXTURES "/why/obstacles.c"
#define CONTAINERS FIXTURES "/why/containers.cc"
#define REPEAT "python3 $FIXTURES/why/repeat.py"

/* Each change that vectorises the first loop, and none of whose parts does. */
static const char *smallest(const char *arguments) {
    return query(format("strata why %s --json", arguments),
                 "[.loops[0].experiments[] | select(.smallest) | .change] | join(\"; \")");
}

static const char *reason(const char *arguments) {
    return query(format("strata why %s --json --no-experiments", arguments), ".loops[0].reason");
}

static void check_causes(const char *table) {
    static const char *const expected[] = {
        "^alias_bound aliasing .*__restrict on `bytes`",
        "^sum_floats float-order.*-fassociative-math",
        "^dot float-order.*-fassociative-math",
        "^product float-order.*-fassociative-math",
        "^least_float float-order.*-ffinite-math-only",
        "^prefix_sum dependence$",
        "^smooth dependence$",
        "^hash_bytes dependence$",
        "^histogram dependence$",
        "^keep_positive dependence",
        "^call_opaque call$",
        "^call_pointer call$",
        "^call_noinline call$",
        "^errno_sqrtf errno .*-fno-math-errno",
        "^exit_find early-exit",
        "^exit_copy early-exit",
        "^unknown_sentinel unknown-count",
        "^unknown_list unknown-count,dependence$",
        "^unknown_steps unknown-count,dependence$",
        "^stride_column stride",
        "^missing_divide instruction",
    };
    for (size_t i = 0; i < COUNT_OF(expected); i++) assert_matches(table, expected[i]);
    assert_lacks(table, "-ffast-math");
    assert_matches(table, "^[0-9]{2,} successes; 0 not borne out$");
}

static void gcc_bears_out_every_success(void **state) {
    (void)state;
    const char *table = run(REPEAT " gcc " KERNELS);
    check_causes(table);
    assert_matches(table, "^alias_scale aliasing");
    assert_matches(table, "^cost_remainder cost-model \\[-fvect-cost-model=dynamic\\]");
    assert_matches(table, "^missing_shift instruction .*-march=x86-64-v3\\]");
    assert_matches(table, "^missing_masked_store branches .*-march=x86-64-v3\\]");
    assert_matches(table, "^fixed_count vectorized$");
}

static void clang_bears_out_every_success(void **state) {
    (void)state;
    const char *table = run(REPEAT " clang-22 " KERNELS);
    check_causes(table);
    assert_matches(table, "^sum_floats .*\\[#pragma clang loop vectorize\\(enable\\)\\]");
    assert_matches(table, "^add_floats vectorized$");
}

static void causes_name_the_variables(void **state) {
    (void)state;
    static const struct {
        const char *function, *words;
    } cases[] = {
        {"sum_floats", "into `total`"},   {"hash_bytes", "needs `hash`"},
        {"keep_positive", "`kept`"},      {"unknown_list", "value of `node`"},
        {"alias_bound", "`bytes->size`"}, {"histogram", "updates `counts["},
        {"stride_column", "4096 bytes"},  {"call_opaque", "calls `opaque`"},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++)
        assert_contains(reason(format(KERNELS " %s --compiler %s", cases[i / 2].function,
                                      i % 2 ? "clang-22" : "gcc")),
                        cases[i / 2].words);
    assert_contains(reason(KERNELS " alias_scale"), "`out`, which it writes, may overlap");
    assert_contains(reason(KERNELS " add_floats --opt 1"), "does not run at");
    assert_contains(reason(KERNELS " add_floats --opt 3 --flag=-fno-tree-vectorize"),
                    "-fno-tree-vectorize turns");
}

static void no_pragma_is_offered_against_a_dependence(void **state) {
    (void)state;
    write_file("d.c", "void behind(float *a, float *b, int n) {\n"
                      "    for (int i = 2; i < n; i++) a[i] = a[i - 2] + b[i];\n}\n"
                      "void bins(int *h, const int *at, int n) {\n"
                      "    for (int i = 0; i < n; i++) h[at[i]] += 1;\n}\n"
                      "void pick(float *a, const int *at, int n) {\n"
                      "    for (int i = 0; i < n; i++) a[i] = a[at[i]] + 1;\n}\n"
                      "void total(float *out, const float *a, const int *at, int n) {\n"
                      "    for (int i = 0; i < n; i++) *out = *out * 2 + a[at[i]];\n}\n");
    static const char *const functions[] = {"behind", "bins", "pick", "total"};
    for (size_t i = 0; i < 2 * COUNT_OF(functions); i++) {
        const char *found =
            smallest(format("d.c %s --compiler %s", functions[i / 2], i % 2 ? "clang-22" : "gcc"));
        assert_lacks(found, "ivdep");
        assert_lacks(found, "assume_safety");
        assert_lacks(found, "omp simd");
    }
    assert_matches(run("strata why d.c bins"), "not tried +Forcing it with a pragma");
    /* WebAssembly's code is not read, so nothing rules out a sum that the pragma would reorder. */
    write_file("s.c", "float sum(float *a, int n) {\n    float s = 0;\n    while (n--) s += "
                      "*a++;\n    return s;\n}\n");
    assert_string_equal(query("strata why s.c sum --cpu wasm32 --json",
                              "[.loops[0].experiments[] | select(.vectorized) | .safety] | unique"),
                        "[\"other-math\"]");
}

static void a_header_is_edited_only_in_private(void **state) {
    (void)state;
    run("mkdir -p 'my app/inc'");
    write_file("my app/inc/k.h",
               "\xef\xbb\xbf#pragma once\r\n#include \"size.h\"\r\n"
               "struct two { float *to; const float *from; };\r\n"
               "static inline void scale(struct two t) {\r\n"
               "\tif (t.to) for (int i = 0; i < SIZE; i++) t.to[i] = 2 * t.from[i];\r\n"
               "}\r\n");
    write_file("my app/inc/size.h", "#define SIZE 1024\n");
    write_file("my app/m.c", "#include <k.h>\nvoid go(struct two t) { scale(t); }\n");
    write_file("my app/compile_commands.json",
               format("[{\"directory\": \"%s/my app\", \"file\": \"m.c\", \"command\": "
                      "\"./cc -O2 -Iinc -c m.c\"}]",
                      run("printf %%s \"$PWD\"")));
    write_file("my app/cc", "#!/bin/sh\necho \"$*\" >>../runs\nexec gcc \"$@\"\n");
    const char *listing = "find 'my app' -printf '%p %s %T@\\n' | sort";
    run("chmod +x 'my app/cc'");
    const char *before = run("%s", listing);
    assert_contains(smallest("'my app' k.h:5"), "#pragma GCC ivdep");
    assert_string_equal(run("%s", listing), before);

    run("rm runs; strata why 'my app' k.h:5; test ! -e runs");
    /* With an odd count the pragma is no longer enough, so the copy must have been made anew. */
    write_file("my app/inc/size.h", "#define SIZE 1021\n");
    assert_string_equal(
        query("strata why 'my app' go --json",
              ".loops[0].experiments[] | select(.change == \"#pragma GCC ivdep\") | "
              ".outcome"),
        "scalar");
}

static void each_inlined_copy_is_judged_alone(void **state) {
    (void)state;
    write_file("c.c",
               "static inline void add(float *restrict d, const float *s, int n, int back) {\n"
               "    for (int i = 1; i < n; i++)\n"
               "        d[i] = s[i] + d[i - back];\n}\n"
               "void both(float *restrict a, float *restrict b, const float *s, int n) {\n"
               "    add(a, s, n, 0);\n"
               "    add(b, s, n, 1);\n}\n");
    assert_string_equal(query("strata why c.c c.c:3 --json",
                              "[.loops[] | \"\\(.line) \\(.call_line) \\(any(.experiments[]; "
                              ".vectorized))\"] | sort | join(\", \")"),
                        "2 6 true, 2 7 false");
}

static void a_loop_that_becomes_a_call_is_no_success(void **state) {
    (void)state;
    write_file("z.c",
               "void clear(int *a, long n) {\n    for (long i = 0; i < n; i++) a[i] = 0;\n}\n");
    assert_string_equal(smallest("z.c clear --opt 1"), "");
    assert_contains(run("strata why z.c clear --opt 1"), "it becomes a call to memset");
    assert_contains(run("strata why z.c clear"), "It calls `memset`");
}

static void calls_say_why_they_were_not_inlined(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"call_opaque", "opaque: its body is not in this unit"},
        {"call_noinline", "cube: it is marked noinline"},
        {"call_pointer", "null: the compiler does not know which function"},
    };
    for (int i = 0; i < 2; i++) {
        for (size_t k = 0; k < COUNT_OF(cases); k++)
            assert_contains(query(format("strata why " KERNELS " %s --json --no-experiments "
                                         "--compiler %s",
                                         cases[k][0], i ? "clang-22" : "gcc"),
                                  ".loops[0].calls[0] | \"\\(.callee): \\(.reason)\""),
                            cases[k][1]);
    }
    write_file("via.c", "int far(int);\nstatic int via(int x) { return far(x) + 1; }\n"
                        "void all(int *a, int n) { while (n--) a[n] = via(n); }\n");
    assert_contains(query("strata why via.c all --json --no-experiments --compiler clang-22",
                          ".loops[0].calls[0].reason"),
                    "its body is not in this unit");
}

/* An addition must wait for the one before, so a sum takes that long for each element, however
 * often it is unrolled. Vectors of four floats then gain at least fourfold. */
static void cycles_are_for_each_element(void **state) {
    (void)state;
    for (int i = 0; i < 2; i++) {
        const char *command = format("strata why " KERNELS " sum_floats --json --compiler %s --cpu "
                                     "skylake",
                                     i ? "clang-22" : "gcc");
        double before = query_number(command, ".loops[0].experiments[0].cycles_before");
        assert_true(before >= 4 && before < 4.5); /* Skylake's addss takes 4 cycles */
        assert_true(query_number(command, ".loops[0].experiments[0].cycles_after") < before / 3.9);
    }
    /* With no memory to go by, the elements can't be counted. */
    write_file("n.c",
               "unsigned mix(unsigned n) {\n    unsigned x = 0;\n"
               "    for (unsigned i = 0; i < n; i++) x ^= i + (i >> 3);\n    return x;\n}\n");
    assert_string_equal(query("strata why n.c mix --json",
                              ".loops[0].experiments[0] | \"\\(.vectorized) \\(.cycles_after)\""),
                        "true null");
}

static void containers_are_named_as_in_the_source(void **state) {
    (void)state;
    write_file("v.cc", "#include <vector>\nstruct Image {\n    std::vector<unsigned char> pixels;\n"
                       "    int count;\n    void invert();\n};\nvoid Image::invert() {\n"
                       "    for (int i = 0; i < count; i++) pixels[i] = ~pixels[i];\n}\n");
    assert_contains(reason("v.cc invert --opt 3"), "through `this->pixels` may change");
    assert_string_equal(smallest("v.cc invert --opt 3"), "__restrict on `this`");
}

static void a_vector_loop_says_when_it_is_not_used(void **state) {
    (void)state;
    write_file("f.c", "void undo(char *row, long back, long n) {\n"
                      "    for (long i = 0; i < n; i++) row[i] += row[i - back];\n}\n"
                      "typedef float four __attribute__((vector_size(16)));\n"
                      "void by_hand(four *a, long n) {\n    while (n--) a[n] *= 2;\n}\n");
    assert_contains(query("strata why f.c undo --opt 3 --json", ".loops[0].fallback"),
                    "a scalar version runs");
    assert_string_equal(
        query("strata why f.c by_hand --json", ".loops[0] | [.outcome, .experiments]"),
        "[\"vectorized\",[]]");
}

static void rust_gets_the_level_and_the_cpu(void **state) {
    (void)state;
    write_file("r.rs",
               "pub fn triple(a: &mut [u32]) {\n    for x in a {\n        *x *= 3;\n    }\n}\n"
               "pub fn sum(a: &[f32]) -> f32 {\n    let mut total = 0.0;\n"
               "    for x in a {\n        total += x;\n    }\n    total\n}\n");
    assert_string_equal(smallest("r.rs triple --opt 1"), "-Copt-level=2");
    assert_contains(reason("r.rs sum"), "floating-point");
    assert_string_equal(smallest("r.rs sum"), "");
}

static void compiled_code_gets_its_causes_and_advice(void **state) {
    (void)state;
    run("gcc -O2 -g -c " KERNELS " -o k.o; aarch64-linux-gnu-gcc -O2 -S "
        "-xc - -o a.s <<<'float sum(float *a, long n) { float s = 0; while (n--) s += *a++; return "
        "s; }'");
    assert_contains(reason("k.o sum_floats"), "into `total`");
    assert_contains(reason("k.o cost_remainder"), "unknown");
    assert_contains(reason("a.s sum"), "floating-point");
    assert_contains(run("strata why k.o hash_bytes | tr '\\n' ' '"), "give the source file");
    assert_int_equal(attempt("strata why k.o no_such_function").status, 1);
}

static void count_progress(void *context, const char *activity, uint64_t done, uint64_t total) {
    (void)activity;
    if (done <= total) ++*(atomic_int *)context;
}

static void cancel_at_first_experiment(void *context, const char *activity, uint64_t done,
                                       uint64_t total) {
    (void)done, (void)total;
    if (*activity == '-') strata_cancel_request(context);
}

static bool has_vector_loop(strata_input *input, const char *identity,
                            const strata_view_options *options) {
    strata_listing *listing =
        strata_input_view_identity(input, identity, NULL, options, NULL, NULL);
    assert_non_null(listing);
    bool has_one = false;
    const strata_loop *loop;
    for (uint32_t i = 0; (loop = strata_listing_loop(listing, i)); i++)
        has_one |= loop->kind != STRATA_LOOP_SCALAR;
    strata_listing_destroy(listing);
    return has_one;
}

static void a_program_can_view_each_experiment(void **state) {
    (void)state;
    strata_input *input = strata_input_create(KERNELS, NULL, NULL, NULL);
    atomic_int steps = 0;
    strata_task task = {sizeof task, .progress = count_progress, .context = &steps};
    strata_why *why = strata_why_create(input, "alias_bound", NULL, &task, NULL);
    const strata_why_loop *loop = strata_why_loop_at(why, 0);
    assert_int_equal(loop->line, line_of(KERNELS, "i < bytes->size"));
    assert_int_equal(strata_why_cause(why, 0, 0)->kind, STRATA_CAUSE_ALIASING);
    assert_int_equal(strata_why_experiment(why, 0, 0)->safety, STRATA_SAFETY_PROMISE);
    assert_null(strata_why_loop_at(why, 1));
    assert_false(has_vector_loop(input, loop->identity, loop->options));
    const strata_experiment *tried;
    for (uint32_t i = 0; (tried = strata_why_experiment(why, 0, i)); i++)
        assert_int_equal(has_vector_loop(input, loop->identity, tried->options),
                         tried->outcome == STRATA_OUTCOME_VECTORIZED);
    assert_true(steps > 2);
    strata_why_destroy(why);

    strata_error error = {0};
    strata_cancel *cancel = strata_cancel_create();
    task = (strata_task){sizeof task, cancel, cancel_at_first_experiment, .context = cancel};
    assert_null(strata_why_create(input, "sum_floats", NULL, &task, &error));
    assert_int_equal(error.status, STRATA_CANCELLED);
    strata_error_clear(&error);
    strata_cancel_destroy(cancel);
    strata_input_destroy(input);
}

static void a_librarys_loop_is_one_loop_and_lends_no_names(void **state) {
    (void)state;
    write_file("total.rs",
               "#[no_mangle]\npub fn total(b: &[f32]) -> f32 {\n    b.iter().sum()\n}\n");
    assert_string_equal(
        query("strata why total.rs total --json --no-experiments", ".loops | length"), "1");
    assert_contains(reason("total.rs total"), "into its total");
}

/* On x86 the load is an ordinary instruction, so only the compiler's words tell. */
static void a_relaxed_atomic_load_is_a_cause(void **state) {
    (void)state;
    write_file("atomic.c", "void add(int *a, int *c, int n) {\n    for (int i = 0; i < n; i++) "
                           "a[i] += __atomic_load_n(c, __ATOMIC_RELAXED);\n}\n");
    assert_contains(reason("atomic.c add --compiler gcc"), "atomic access");
    assert_contains(reason("atomic.c add --compiler clang-22"), "atomic access");
}

/* Each project's own flags forbid some of what the loop needs, so their order matters. */
static void a_projects_experiments_are_its_command_and_their_flags(void **state) {
    (void)state;
    static const char *const commands[] = {
        "gcc -O2 -fvect-cost-model=very-cheap -fno-associative-math -fsigned-zeros -ftrapping-math",
        "gcc -O3 -fvect-cost-model=very-cheap -fno-tree-vectorize -fno-fast-math",
        "clang-22 -O1 -fno-associative-math -fsigned-zeros"};
    write_file("p.c", "float sum(float *a, int n) {\n    float s = 0;\n"
                      "    for (int i = 0; i < n; i++) s += a[i];\n    return s;\n}\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        run("mkdir -p project && jq -n --arg d \"$PWD\" '[{directory: $d, file: \"p.c\", command: "
            "\"%s -c p.c\"}]' > project/compile_commands.json",
            commands[i]);
        Str successes = str_of(query("strata why project sum --json",
                                     ".loops[0].experiments[] | select(.vectorized and .flags) | "
                                     ".flags | join(\" \")"));
        assert_contains(successes.data, "-fassociative-math");
        for (Str flags; str_next_line(&successes, &flags);)
            assert_contains(run("%s %.*s -S p.c -o -", commands[i], STR_ARG(flags)), "addps");
    }
}

static void a_permission_that_is_overridden_or_incomplete_is_none(void **state) {
    (void)state;
    static const struct {
        const char *function, *flags;
    } cases[] = {
        {"sum_floats", "-Ofast -O3"},
        {"sum_floats", "-O3 -ffast-math -fsigned-zeros"},
        {"sum_floats", "-O3 -fassociative-math -fno-signed-zeros"},
        {"least_float", "-O3 -ffinite-math-only"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *command =
            format("strata why " KERNELS " %s --compiler gcc --json --no-experiments -- %s",
                   cases[i].function, cases[i].flags);
        assert_string_equal(query(command, ".loops[0].causes[0].kind"), "float-order");
    }
}

static void a_flag_runs_the_vectoriser_at_a_lower_level(void **state) {
    (void)state;
    assert_contains(reason(KERNELS " sum_floats --compiler gcc --opt 1"), "does not run");
    assert_lacks(reason(KERNELS " sum_floats --compiler gcc --opt 1 --flag=-ftree-vectorize"),
                 "does not run");
}

static void a_running_value_that_another_needs_is_a_cause(void **state) {
    (void)state;
    assert_matches(reason(OBSTACLES " place_of_least --compiler gcc"),
                   "needs `least` .* to work out `place`");
    assert_matches(reason(OBSTACLES " place_of_least --compiler gcc "
                                    "--flag=-fno-if-conversion --flag=-fno-if-conversion2"),
                   "needs `least` as it stands");
    for (int i = 0; i < 2; i++)
        assert_matches(
            reason(format(OBSTACLES " sum_of_sums --compiler %s", i ? "clang-22" : "gcc")),
            "needs `low` .* to work out `high`");
    assert_lacks(reason(OBSTACLES " two_totals --compiler gcc --opt 1"), "needs");
}

static void vague_remarks_are_put_in_plain_words(void **state) {
    (void)state;
    assert_contains(reason(OBSTACLES " by_pointer --compiler clang-22"), "only in an index");
    assert_string_equal(query("strata why " OBSTACLES " by_index --compiler clang-22 --json "
                              "--no-experiments",
                              ".loops[0].outcome"),
                        "vectorized");
    assert_contains(reason(OBSTACLES " whole_structs --compiler gcc"), "a whole struct");
    assert_contains(reason(OBSTACLES " short_copies --compiler gcc"), "`memcpy`");
    assert_contains(reason(OBSTACLES " short_copies --compiler clang-22"), "`memcpy`");
    const char *text = reason(OBSTACLES " reloaded_base --compiler gcc");
    assert_contains(text, "may change `table->cells`");
    assert_lacks(text, "wrap around");
}

static void only_a_variable_that_outlives_an_iteration_is_carried(void **state) {
    (void)state;
    for (int i = 0; i < 2; i++)
        assert_contains(reason(format(OBSTACLES " predict --compiler %s", i ? "clang-22" : "gcc")),
                        "needs `last` from");
}

static void a_callees_name_or_size_is_not_taken_for_noinline(void **state) {
    (void)state;
    write_file("big.c", "int far(int);\n#define TEN(x) x x x x x x x x x x\n"
                        "int mismatch(int x) { TEN(TEN(x = far(x);)) return x; }\n"
                        "void all(int *a, int n) { while (n--) a[n] = mismatch(n); }\n"
                        "void walk(int *a, int n) {\n    TEN(TEN(far(n);))\n"
                        "    for (int i = 0; i < n; i++) walk(a, a[i]);\n    far(0);\n}\n");
    for (int i = 0; i < 2; i++) {
        const char *why = format("strata why big.c --json --no-experiments --compiler %s",
                                 i ? "clang-22" : "gcc");
        assert_contains(query(format("%s all", why), ".loops[0].calls[0].reason"), "too large");
        assert_contains(query(format("%s walk", why), ".loops[0].calls[0].reason"), "recursive");
    }
}

static const char *reason_in_cxx(const char *function, const char *compiler) {
    return reason(format(CONTAINERS " %s --compiler %s", function, compiler));
}

static void a_container_is_told_from_its_elements(void **state) {
    (void)state;
    assert_contains(reason_in_cxx("add", "gcc"), "`to`, which it writes, may overlap `from`.");
    assert_contains(reason_in_cxx("shift", "gcc"), "may change the internals of `text`");
    assert_contains(reason_in_cxx("tally", "gcc"), "updates `counts[");
    assert_contains(reason_in_cxx("find_large", "gcc"), "depending on `(*at)->size`");
}

static void a_register_that_is_restored_after_a_call_is_not_carried(void **state) {
    (void)state;
    write_file("r.s", ".intel_syntax noprefix\n.type f, @function\nf:\n    mov [rsp + 8], rsi\n"
                      ".L1:\n    cmp dword ptr [rbx], 0\n    je .L2\n    call far@PLT\n"
                      "    mov rsi, [rsp + 8]\n.L2:\n    add rbx, 4\n    cmp rbx, rsi\n"
                      "    jne .L1\n    ret\n");
    assert_string_equal(query("strata why r.s f --json", "[.loops[0].causes[].kind]"),
                        "[\"call\"]");
}

static void an_exit_that_two_tests_lead_to_is_no_count(void **state) {
    (void)state;
    write_file("e.s", ".intel_syntax noprefix\n.type f, @function\nf:\n.L1:\n    add rdi, 8\n"
                      "    cmp esi, [rdi]\n    jne .L2\n    cmp edx, [rdi + 4]\n    je .L3\n"
                      ".L2:\n    jl .L1\n.L3:\n    ret\n");
    assert_string_equal(query("strata why e.s f --json", "[.loops[0].causes[].kind]"),
                        "[\"unknown-count\"]");
}

static void a_variable_is_no_callee(void **state) {
    (void)state;
    write_file("h.c", "int far(int);\nstruct { long pad; int (*run)(int); } hooks;\n"
                      "void all(int *a, int n) {\n    while (n--)\n        a[n] = far(n) +\n"
                      "            hooks.run(n);\n}\n");
    run("gcc -O2 -g -fno-plt -c h.c");
    for (int i = 0; i < 2; i++)
        assert_string_equal(query(format("strata why %s all --json --no-experiments",
                                         i ? "h.o" : "h.c --flag=-fno-plt"),
                                  "[.loops[0].calls[].callee] | sort"),
                            "[null,\"far\"]");
}

static void a_vector_body_that_was_unrolled_is_a_success(void **state) {
    (void)state;
    write_file("u.c", "void add(float *a, const float *b) {\n"
                      "    for (int i = 0; i < 24; i++) a[i] += b[i];\n}\n");
    /* Six vector additions in a row, and a scalar loop for when the arrays overlap. */
    assert_int_equal(count_occurrences(run("gcc -O3 -S u.c -o -"), "addps"), 6);
    assert_string_equal(query("strata why u.c add --json",
                              ".loops[0].experiments[] | select(.change == \"-O3\") | .outcome"),
                        "vectorized");
    assert_matches(
        query("strata why u.c add --opt 3 --json", ".loops[0] | \"\\(.outcome) \\(.fallback)\""),
        "^vectorized .*scalar version");
}

static void both_compilers_find_a_librarys_loop(void **state) {
    (void)state;
    assert_string_equal(query("strata why " CONTAINERS " total --compiler clang-22 --json",
                              ".loops[0].experiments[] | select(.change == \"g++\") | .outcome"),
                        "scalar");
}

static void this_is_restricted_only_where_that_compiles(void **state) {
    (void)state;
    write_file("t.cc", "struct Row { char *cells; int count; void flip(); };\n"
                       "int other(int x) { return x; }\n"
                       "void Row::flip() { for (int i = 0; i < count; i++) cells[i] ^= 1; }\n");
    assert_string_equal(smallest("t.cc flip --opt 3"), "__restrict on `this`");
    assert_lacks(query("strata why t.cc flip --compiler clang-22 --json",
                       "[.loops[0].experiments[].outcome]"),
                 "failed");
}

static void a_cause_is_what_the_loop_does(void **state) {
    (void)state;
    write_file("w.c", "void spread(int *to, const unsigned *at, long n) {\n"
                      "    for (long i = 0; i < n; i++) {\n        unsigned k = at[i];\n"
                      "        to[2 * k] = 1, to[2 * k + 5] = 2;\n    }\n}\n"
                      "struct filter { float gain, *last, *data; };\n"
                      "void run(struct filter *f, long k, long n) {\n"
                      "    for (long i = 0; i < n; i++) {\n        float x = f->data[i];\n"
                      "        f->data[i] = x - f->gain * f->last[k];\n"
                      "        f->last[k] = x;\n    }\n}\n"
                      "void noise(float *out, unsigned seed, long n) {\n"
                      "    for (long i = 0; i < n; i++)\n        for (int k = 0; k < 8; k++)\n"
                      "            out[8 * i + k] = (seed = seed * 69069 + 1) >> 20;\n}\n");
    assert_contains(reason("w.c spread --compiler clang-22"), "may write the same element");
    assert_matches(reason("w.c run --opt 3"), "^It stores .* in every iteration");
    assert_contains(reason("w.c noise --compiler clang-22"), "needs `seed` from the one before");
}

int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gcc_bears_out_every_success),
        cmocka_unit_test(clang_bears_out_every_success),
        cmocka_unit_test(a_projects_experiments_are_its_command_and_their_flags),
        cmocka_unit_test(a_librarys_loop_is_one_loop_and_lends_no_names),
        cmocka_unit_test(a_relaxed_atomic_load_is_a_cause),
        cmocka_unit_test(causes_name_the_variables),
        cmocka_unit_test(a_flag_runs_the_vectoriser_at_a_lower_level),
        cmocka_unit_test(a_permission_that_is_overridden_or_incomplete_is_none),
        cmocka_unit_test(no_pragma_is_offered_against_a_dependence),
        cmocka_unit_test(a_header_is_edited_only_in_private),
        cmocka_unit_test(each_inlined_copy_is_judged_alone),
        cmocka_unit_test(a_loop_that_becomes_a_call_is_no_success),
        cmocka_unit_test(calls_say_why_they_were_not_inlined),
        cmocka_unit_test(cycles_are_for_each_element),
        cmocka_unit_test(containers_are_named_as_in_the_source),
        cmocka_unit_test(a_vector_loop_says_when_it_is_not_used),
        cmocka_unit_test(rust_gets_the_level_and_the_cpu),
        cmocka_unit_test(compiled_code_gets_its_causes_and_advice),
        cmocka_unit_test(a_program_can_view_each_experiment),
        cmocka_unit_test(a_running_value_that_another_needs_is_a_cause),
        cmocka_unit_test(vague_remarks_are_put_in_plain_words),
        cmocka_unit_test(only_a_variable_that_outlives_an_iteration_is_carried),
        cmocka_unit_test(a_callees_name_or_size_is_not_taken_for_noinline),
        cmocka_unit_test(a_container_is_told_from_its_elements),
        cmocka_unit_test(a_register_that_is_restored_after_a_call_is_not_carried),
        cmocka_unit_test(an_exit_that_two_tests_lead_to_is_no_count),
        cmocka_unit_test(a_variable_is_no_callee),
        cmocka_unit_test(a_vector_body_that_was_unrolled_is_a_success),
        cmocka_unit_test(both_compilers_find_a_librarys_loop),
        cmocka_unit_test(this_is_restricted_only_where_that_compiles),
        cmocka_unit_test(a_cause_is_what_the_loop_does),
    };
    if (count > 1) cmocka_set_test_filter(arguments[1]);
    return RUN_TESTS(tests);
}
