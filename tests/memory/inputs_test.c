/* Each kind of input, listed and shown in each view, while memory runs out. */
#include "cargo/packages.h"
#include "memory/playback.h"
#include "memory/trial.h"
#include "project/sample_project.h"

#include <strata/compare.h>
#include <strata/why.h>

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MOST_FAILURES 25

#define CSHARP FIXTURES "/project/Kernels.cs"
#define LIST "" /* in place of a target */

typedef struct {
    const char *path, *target;
    strata_view view;
    const char *compiler, *cpu;
    bool att_syntax, is_cold;
    strata_status status; /* when nothing fails */
    bool by_identity;     /* `target` is one */
    bool is_built;
} Request;

static void remove_artifacts(void) {
    char pattern[4096];
    snprintf(pattern, sizeof pattern, "%s/compiled-*", getenv("STRATA_CACHE"));
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) unlink(found.gl_pathv[i]);
    globfree(&found);
}

static void ask(Trial *trial, strata_input *input) {
    const Request *request = trial->subject;
    strata_view_options options = {sizeof options,
                                   request->view,
                                   .att_syntax = request->att_syntax,
                                   .cpu = request->cpu,
                                   .compiler = request->compiler,
                                   .built = request->is_built};
    bool lists = request->target && !*request->target;
    strata_function_list *list =
        lists ? strata_input_list(input, NULL, &options, &trial->task, &trial->error) : NULL;
    strata_listing *listing =
        lists ? NULL
        : request->by_identity
            ? strata_input_view_identity(input, request->target, NULL, &options, &trial->task,
                                         &trial->error)
            : strata_input_view(input, request->target, &options, &trial->task, &trial->error);
    if (!trial->failure && trial->error.status != request->status)
        fail_msg("%s %s: %s", request->path, request->target, trial->error.message);
    if (lists) trial_functions(trial, list);
    else trial_listing(trial, listing);
}

/* It asks again after a failure, which must have left nothing wrong in the input or the cache. */
static void make_request(Trial *trial) {
    const Request *request = trial->subject;
    trial->may_be_refused = request->status != STRATA_OK;
    if (request->is_cold) remove_artifacts();
    strata_input *input =
        trial_input(trial, strata_input_create(request->path, NULL, &trial->task, &trial->error));
    if (input) ask(trial, input);
    if (input && trial->ran_out) ask(trial, input);
    strata_input_destroy(input);
}

/* Fills the cache and the playback, so that an attempt allocates as the next does. */
static void warm_up(const Request *request) {
    playback_forget();
    Trial trial = {.subject = request};
    make_request(&trial);
    map_deinit(&trial.right_answers);
}

static void try_requests(const Request *requests, size_t count) {
    for (size_t i = 0; i < count; i++) {
        warm_up(&requests[i]);
        try_failures(make_request, &requests[i], MOST_FAILURES);
    }
}

#define TRY_REQUESTS(...) \
    try_requests((const Request[]){__VA_ARGS__}, COUNT_OF(((const Request[]){__VA_ARGS__})))

/* From the cache first, so that the cold sample is of what only a compile allocates. */
static void try_each_view(const char *path, const char *target, const char *compiler) {
    strata_input *input = strata_input_create(path, NULL, NULL, NULL);
    for (strata_view view = 0; view < STRATA_VIEW_PASSES; view++) {
        strata_view_options options = {sizeof options, view, .compiler = compiler};
        if (!strata_input_lacks_view(input, &options))
            TRY_REQUESTS({path, target, view, .compiler = compiler},
                         {path, target, view, compiler, .is_cold = true});
    }
    strata_input_destroy(input);
}

static void gcc(void **state) {
    (void)state;
    write_file("sums.c", "static int twice(int x) { return x * 2; }\n"
                         "int sum(int *a, int n) { int s = 0; while (n--) s += twice(*a++); "
                         "return s; }\n");
    try_each_view("sums.c", "sum", "gcc");
    TRY_REQUESTS({KERNELS, .target = "blend"}, {KERNELS, .target = NULL},
                 {KERNELS, "never_called", .status = STRATA_NOT_FOUND},
                 {KERNELS, "kernels.c:7", .view = STRATA_VIEW_IR},
                 {KERNELS, "total", .cpu = "armv8a"},
                 {FIXTURES "/project/inline_assembly.c", .target = "copy_through"},
                 {FIXTURES "/project/inline_assembly.c", "awkward", .is_cold = true});
}

static void clang(void **state) {
    (void)state;
    write_file("sums.cc", "namespace n { static int twice(int x) { return x * 2; }\n"
                          "int sum(int *a, int n) { int s = 0; while (n--) s += twice(*a++); "
                          "return s; } }\n");
    try_each_view("sums.cc", "sum", "clang++-22");
    /* The passes of a function with a loop would be thousands of lines. */
    TRY_REQUESTS({"sums.cc", "twice", STRATA_VIEW_PASSES, .compiler = "clang++-22"},
                 {"sums.cc", "twice", STRATA_VIEW_PASSES, "clang++-22", .is_cold = true});
    TRY_REQUESTS({SHAPES, "_ZN3geo7CounterC1Ei", .compiler = "clang++-22"},
                 {SHAPES, "scale", .compiler = "clang++-22", .status = STRATA_AMBIGUOUS},
                 {"sums.cc", NULL, STRATA_VIEW_IR, .compiler = "clang++-22"});
}

static void rust(void **state) {
    (void)state;
    write_file("sums.rs", "pub fn sum(mut n: u32) -> f32 {\nlet mut s = 1.0;\n"
                          "while n > 0 { s += s * s; n -= 1 }\ns }\n");
    try_each_view("sums.rs", "sum", NULL);
}

static void explain(Trial *trial) {
    strata_input *input =
        trial_input(trial, strata_input_create("loops.c", NULL, &trial->task, &trial->error));
    if (!input) return;
    strata_why *why = strata_why_create(input, trial->subject, NULL, &trial->task, &trial->error);
    for (int json = 0; trial_judge(trial, why) && json < 2; json++) {
        strata_render_options options = {sizeof options, .json = json};
        trial_judge(trial, strata_why_render(why, &options, trial_write, trial, &trial->error));
    }
    strata_why_destroy(why);
    strata_input_destroy(input);
}

/* These loops can't be timed, which would take a run of llvm-mca in each trial. */
static void why(void **state) {
    (void)state;
    write_file("loops.c", "int next(int);\nvoid both(float *a, float *b, long n, long k) {\n"
                          "for (long i = 0; i < 64; i++) a[i * k] += b[i * k];\n"
                          "while (n--) k = next(k);\n}\n");
    playback_forget();
    Trial warming = {.subject = "both"};
    explain(&warming);
    map_deinit(&warming.right_answers);
    try_failures(explain, "both", MOST_FAILURES);
}

static void csharp(void **state) {
    (void)state;
    TRY_REQUESTS({CSHARP, .target = "Kernels.Scale(int32)"},
                 {CSHARP, "get_Size", .view = STRATA_VIEW_IL}, {CSHARP, LIST, .is_cold = true});
}

static void built_projects(void **state) {
    (void)state;
    enter_project("built");
    write_file("shared.h", "static inline int mix(int x) { return x * x + 8642; }\n");
    write_file("a.c", "#include \"shared.h\"\nint main(int n, char **v) { return mix(n) + !v; }\n");
    write_file("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(p C)\n"
                                 "set(CMAKE_EXPORT_COMPILE_COMMANDS ON)\nadd_executable(p a.c)\n");
    run("cmake -B ninja -G Ninja -DCMAKE_C_FLAGS='-O2 -g' && ninja -C ninja && "
        "cmake -B make -DCMAKE_C_FLAGS='-O2 -g -flto' && make -C make");
    TRY_REQUESTS({"ninja", .target = LIST}, {"ninja", "mix", .view = STRATA_VIEW_MACHINE},
                 {"ninja", "main", .is_cold = true}, {"ninja", "mian", .status = STRATA_NOT_FOUND},
                 {"make", "main", .is_built = true}, {"make", LIST, .is_built = true});
    build_project("gcc", "a.c", "-O2 -g -flto");
    run("gcc -O2 -g -flto a.o -o program");
    TRY_REQUESTS({".", "main", .is_built = true}, {"a.c", .target = "main"});
    build_project("gcc", "a.c", "-O2 -g -DK=1");
    run("gcc -O2 -g -Dmix=other -D'main(...)=main(__VA_ARGS__) { return 0; } int f(__VA_ARGS__)' "
        "-c a.c");
    TRY_REQUESTS({".", .target = "main"}, {".", "a.c:2", .is_built = true});
    assert_int_equal(chdir(".."), 0);
}

static void projects(void **state) {
    (void)state;
    enter_project("project");
    write_file("shared.h", "#if __has_include(<more.h>)\n#endif\n"
                           "static inline int mix(int x) {\n    return x * x + 8642;\n}\n");
    write_file("a.c", "#include <shared.h>\nint alpha(int x) { return mix(x) ^ 1; }\n");
    write_file("b.c", "#include \"shared.h\"\nint beta(int x) { return mix(x) ^ 2; }\n");
    write_file("flags.rsp", "-I. '-DA=1 + 1' -Wp,-MD,a.d,-DB -include shared.h");
    write_database("a.c b.c a.c", "-I. -flto -ffile-prefix-map=a=b");
    TRY_REQUESTS({".", .target = LIST}, {".", .target = "mix"}, {".", .target = "a.c:alpha"},
                 {".", .target = "shared.h:4"}, {".", "alhpa", .status = STRATA_NOT_FOUND},
                 {".", "beta", .is_cold = true}, {".", "mix|shared.h|?", .by_identity = true},
                 {".", "beta||b.c", .by_identity = true});

    write_file("c.c", "int gamma(void) { return mix(3); }\n");
    write_file("broken.c", "int delta(void) { return lost; }\n");
    write_database("c.c broken.c", "@flags.rsp -fconserve-stack");
    TRY_REQUESTS({".", .target = LIST}, {".", "delta", .status = STRATA_TOOL_FAILED},
                 {".", "gamma", .compiler = "clang-22", .is_cold = true},
                 {".", "gamma", .compiler = "clang-7", .status = STRATA_SYSTEM});
    assert_int_equal(chdir(".."), 0);
}

static void cargo(void **state) {
    (void)state;
    enter_two_libraries("cargo");
    run("printf '#[inline(never)] pub fn twice(a: &mut [u8; 64]) { for x in a { *x *= 2 } }\n"
        "pub fn small() -> u32 { 1 }\npub fn generic<T>(_: T) {}' >> src/lib.rs");
    TRY_REQUESTS({".", .target = LIST}, {".", "twice", .is_cold = true},
                 {".", "generic", .status = STRATA_NOT_FOUND});
    assert_int_equal(chdir(".."), 0);
}

static void render_changes(Trial *trial, strata_input *old, strata_input *today) {
    strata_change_list *list =
        strata_input_compare(old, NULL, today, NULL, NULL, &trial->task, &trial->error);
    for (int form = 0; trial_judge(trial, list) && form < 3; form++) {
        strata_diff_render_options options = {sizeof options, .json = form == 1,
                                              .markdown = form == 2};
        trial_judge(trial,
                    strata_change_list_render(list, &options, trial_write, trial, &trial->error));
    }
    strata_change_list_destroy(list);
}

static void compare_with_commit(Trial *trial) {
    strata_input *old = trial_input(
        trial, strata_input_create_revision(".", "HEAD", NULL, &trial->task, &trial->error));
    strata_input *today =
        old ? trial_input(trial, strata_input_create(".", NULL, &trial->task, &trial->error))
            : NULL;
    if (today) render_changes(trial, old, today);
    strata_input_destroy(old);
    strata_input_destroy(today);
}

static void compare_programs(Trial *trial) {
    strata_input *old =
        trial_input(trial, strata_input_create("old.so", NULL, NULL, &trial->error));
    strata_input *new =
        old ? trial_input(trial, strata_input_create("new.so", NULL, NULL, &trial->error)) : NULL;
    if (new) render_changes(trial, old, new);
    strata_input_destroy(old);
    strata_input_destroy(new);
}

static void revisions(void **state) {
    (void)state;
    enter_project("history");
    write_file("step.h", "#define STEP 0\n");
    write_file("a.c", "#include <step.h>\nvoid f(int *a, int n) { for (int i = 1; i < n; i++) "
                      "a[i] += a[i - STEP]; }\nconst char *g(void) { return \"a string\"; }\n");
    write_file("b.c", "int b(void) { return 2; }\n");
    write_file("gone.c", "long gone(long x) { return -x; }\n");
    run("git init -q && git add . && git -c user.name=A -c user.email=a@example.org commit -qm a "
        "&& "
        "gcc -O3 -g -I. -shared a.c -o old.so && sed -i s/0/1/ step.h && "
        "gcc -O3 -g -I. -shared a.c -o new.so && mv b.c c.c && rm gone.c");
    write_database("a.c c.c", "-I. -O3");
    playback_forget();
    Trial warming = {0};
    compare_with_commit(&warming);
    map_deinit(&warming.right_answers);
    try_failures(compare_with_commit, NULL, 2 * MOST_FAILURES);
    try_failures(compare_programs, NULL, 4 * MOST_FAILURES);
    assert_int_equal(chdir(".."), 0);
}

static void programs(void **state) {
    (void)state;
    run("gcc -O2 -g -gz -w $FIXTURES/binary/{program,other,portable}.c "
        "-Wl,--unresolved-symbols=ignore-all -fPIC -shared -o program && "
        "objcopy --only-keep-debug program program.debug && "
        "objcopy -S --add-gnu-debuglink=program.debug program linked && objcopy -S program bare");
    TRY_REQUESTS({"program", .target = LIST}, {"program", .target = "main"},
                 {"program", "choose", .att_syntax = true}, {"program", .target = "blend"},
                 {"program", .target = "other.c:guard"}, {"program", .target = "nickname"},
                 {"program", .target = "portable.c:44"}, {"program", .target = "colour"},
                 {"program", "guard", .status = STRATA_AMBIGUOUS},
                 {"program", "blnd", .status = STRATA_NOT_FOUND},
                 {"program", "guard||other.c", .by_identity = true},
                 {"program", "blend||?", .by_identity = true}, {"linked", .target = "first_host"},
                 {"bare", .target = LIST});
}

static void other_architectures(void **state) {
    (void)state;
    run("s=$FIXTURES/binary/portable.c; clang-22 --target=riscv64 -O2 -g -c $s -o riscv.o && "
        "gcc -m32 -O2 -fPIC -shared -nostdlib $s -o i386.so && "
        "arm-linux-gnueabihf-gcc -O2 -fPIC -shared -nostdlib -s $s -o thumb.so");
    TRY_REQUESTS({"riscv.o", .target = NULL}, {"i386.so", .target = NULL},
                 {"thumb.so", .target = NULL});
}

/* Few of a listing's allocations are for its names, so these functions are small. */
static void variables(void **state) {
    (void)state;
    run("gcc -O2 -gdwarf-4 -fdebug-types-section -fPIC -shared -nostdlib "
        "$FIXTURES/variables/{members.c,classes.cc,other.cc,pressure.c} -o names.so");
    static const char *const targets[] = {"chain", "stepping", "global", "overridden", "juggle"};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        Request request = {"names.so", .target = targets[i]};
        warm_up(&request);
        try_failures(make_request, &request, 8 * MOST_FAILURES);
    }
}

int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(programs),
        cmocka_unit_test(other_architectures),
        cmocka_unit_test(gcc),
        cmocka_unit_test(clang),
        cmocka_unit_test(rust),
        cmocka_unit_test(csharp),
        cmocka_unit_test(why),
        cmocka_unit_test(projects),
        cmocka_unit_test(built_projects),
        cmocka_unit_test(cargo),
        cmocka_unit_test(variables),
        cmocka_unit_test(revisions),
    };
    if (count > 1) cmocka_set_test_filter(arguments[1]);
    return RUN_TESTS(tests);
}
