/* Binaries that are spread over several files and the cache, while memory runs out. A
 * fuzz target's input is one file, so none of them reaches these. */
#include "memory/allocator.h"
#include "memory/trial.h"

#include <strata/size.h>
#include <strata/symbolize.h>

#include <stdlib.h>

#define MOST_FAILURES 40

typedef struct {
    const char *path, *function;
    uint64_t address;
} Program;

static void note_function(void *context, const strata_function *function) {
    Trial *trial = context;
    trial_note(trial, function->name);
    trial_note(trial, function->file);
    trial_note(trial, function->identity);
}

static void measure(Trial *trial, strata_input *input) {
    Error *error = &trial->error;
    strata_size_options options = {.size = sizeof options, .by = STRATA_SIZE_BY_INLINED};
    strata_sizes *sizes = strata_sizes_create(input, &options, &trial->task, error);
    trial_judge(trial, sizes && strata_sizes_render(sizes, 0, NULL, trial_write, trial, error));
    strata_sizes_destroy(sizes);
}

static void inspect(Trial *trial) {
    const Program *program = trial->subject;
    Error *error = &trial->error;
    strata_input *input =
        trial_input(trial, strata_input_create(program->path, NULL, &trial->task, error));
    if (!input) return;
    trial_listing(trial, strata_input_view(input, program->function, NULL, &trial->task, error));
    trial_judge(trial, strata_input_visit(input, NULL, note_function, trial, &trial->task, error));
    measure(trial, input);
    strata_input_destroy(input);
}

/* A look-up can't fail, so there it is a warning that says that memory ran out. */
static void look_up(Trial *trial) {
    const Program *program = trial->subject;
    strata_symbolizer *symbolizer = strata_symbolizer_create(NULL, &trial->error);
    if (!trial_judge(trial, symbolizer)) return;
    strata_frame frame = {0};
    strata_symbolize(symbolizer, program->path, program->address, &frame, 1);
    char identity[256];
    strata_symbolize_identity(symbolizer, program->path, program->address, identity,
                              sizeof identity);
    if (!trial->failure) assert_int_not_equal(frame.line, 0);
    trial_note(trial, frame.function);
    trial_note(trial, frame.file);
    trial_note(trial, identity);
    const char *warning;
    for (size_t i = 0; (warning = strata_symbolizer_warning(symbolizer, i)); i++)
        if (strstr(warning, "memory")) error_set_no_memory(&trial->error);
    trial_judge(trial, trial->error.status == STRATA_OK);
    strata_symbolizer_destroy(symbolizer);
}

static Program find_function(const char *path, const char *function) {
    const char *address = run(
        "strata list %s --json | jq -r '.[] | select(.name == \"%s\").address'", path, function);
    return (Program){path, function, strtoull(address, NULL, 0)};
}

static void try_program(const char *path, const char *function) {
    Program program = find_function(path, function);
    try_failures(look_up, &program, MOST_FAILURES);
    try_failures(inspect, &program, MOST_FAILURES);
}

static void a_slice_and_its_dsym(void **state) {
    (void)state;
    run("for cpu in x86_64 arm64; do clang-22 -g -O2 --target=$cpu-apple-macos13 -o $cpu.o "
        "-c $FIXTURES/macho/program.c && ld64.lld-22 -arch $cpu -platform_version macos 13 13 "
        "-undefined dynamic_lookup $cpu.o $FIXTURES/macho/system.tbd -o $cpu; done && "
        "llvm-lipo-22 -create x86_64 arm64 -output both && dsymutil-22 arm64 -o both.dSYM && "
        "mv both.dSYM/Contents/Resources/DWARF/{arm64,both}");
    try_program("both:arm64", "greet");
}

static void a_dll_and_its_pdb(void **state) {
    (void)state;
    run("clang-22 --target=x86_64-pc-windows-msvc -O2 -g -gcodeview -DFACTOR=5 -o a.obj "
        "-c $FIXTURES/pe/library.cc && lld-link-22 /dll /noentry /debug /force:unresolved a.obj");
    try_program("a.dll", "plain");
}

static void show_function(Trial *trial) {
    const Program *program = trial->subject;
    Error *error = &trial->error;
    strata_input *input =
        trial_input(trial, strata_input_create(program->path, NULL, &trial->task, error));
    if (!input) return;
    trial_listing(trial, strata_input_view(input, program->function, NULL, &trial->task, error));
    strata_input_destroy(input);
}

/* Its functions have their names from the runtime's own table. */
static void a_stripped_go_program(void **state) {
    (void)state;
    write_file("hello.go", "package main\nfunc main() { println(1) }\n");
    run("GOCACHE=$PWD/go-cache go build -ldflags=-s -o hello hello.go");
    try_failures(show_function, &(Program){"hello", .function = "main.main"}, 5 * MOST_FAILURES);
}

static void measure_project(Trial *trial) {
    strata_input *input =
        trial_input(trial, strata_input_create(trial->subject, NULL, &trial->task, &trial->error));
    if (input) measure(trial, input);
    strata_input_destroy(input);
}

static void the_objects_of_a_project(void **state) {
    (void)state;
    run("mkdir project && cd project && cp $FIXTURES/server/{kernels.c,particles.c,scale.h} . && "
        "printf 'rule cc\\n command = gcc -O2 -g -c $in -o $out\\nbuild a.o: cc kernels.c\\n"
        "build b.o: cc particles.c\\n' > build.ninja && "
        "ninja -t compdb cc > compile_commands.json && ninja && strata size .");
    try_failures(measure_project, "project", MOST_FAILURES);
}

static void look_up_with_no_cache(Trial *trial) {
    allocator_pause(true);
    run("strata cache --clear");
    allocator_pause(false);
    look_up(trial);
}

/* Long names make a .debug_str of 10 MB. */
static void resume_points(void **state) {
    (void)state;
    run("awk 'BEGIN { name = \"a\"; while (length(name) < 30000) name = name name; "
        "for (i = 0; i < 320; i++) print \"int \" name i \";\" }' > names.c && "
        "echo 'int main(void) {}' > main.c && gcc -g -gz=zlib names.c main.c -o program && "
        "objcopy -w -N 'aaa*' program");
    Program program = {"program", "main", strtoull(run("nm program | grep 'T main'"), NULL, 16)};
    try_failures(look_up_with_no_cache, &program, MOST_FAILURES);
    run("strata symbolize program %#llx", (unsigned long long)program.address);
    assert_contains(run("strata cache"), "resume");
    try_failures(look_up, &program, MOST_FAILURES);
}

int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slice_and_its_dsym),  cmocka_unit_test(a_dll_and_its_pdb),
        cmocka_unit_test(a_stripped_go_program), cmocka_unit_test(the_objects_of_a_project),
        cmocka_unit_test(resume_points),
    };
    if (count > 1) cmocka_set_test_filter(arguments[1]);
    return RUN_TESTS(tests);
}
