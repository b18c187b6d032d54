/* The readers of what compilers dump: GIMPLE, MIR, clang's AST, .NET IL with Mono's debug file,
 * remarks and Make rules. An input is a line with a linkage name, a dump, and perhaps a NUL and a
 * debug file. Every reader gets every input, as if its own compiler had written it. */
#include "listings.h"

#include "inputs/toolchains/views/views.h"

#define MOST_FUNCTIONS 3

typedef struct {
    Build build; /* first, so that the whole can be found from it */
    Str parts[PART_COUNT];
    Run *run;
    Function functions[MOST_FUNCTIONS];
    size_t function_count;
} Stage;

/* The linker's --wrap sends calls here, so no compiler is run. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
bool __wrap_artifact_init(Artifact *artifact, Build *build, Product product, const char *subject,
                          Error *error) {
    (void)subject, (void)error;
    *artifact = (Artifact){.is_ready = true};
    memcpy(artifact->parts, ((Stage *)build)->parts, sizeof artifact->parts);
    if (product == PRODUCT_ASSEMBLY)
        artifact->parts[PART_TEXT] =
            STR(".file 1 \"loop.c\"\nf:\n.loc 1 4\n.L1:\naddps %xmm0, %xmm1\njne .L1\n"
                ".L2:\ndec %eax\njne .L2\n.loc 1 5\nret\n");
    return true;
}

static void keep_function(void *context, const Function *function) {
    Stage *stage = context;
    if (!function) stage->run->out_of_memory = true;
    else if (stage->function_count < MOST_FUNCTIONS)
        stage->functions[stage->function_count++] = *function;
}

static bool add_listed(const View *view, Stage *stage, Listing *listing, Error *error) {
    stage->function_count = 0;
    bool added = view->list(&stage->build, &(FunctionSink){keep_function, stage}, error);
    for (size_t i = 0; added && i < stage->function_count; i++)
        added = view->add(&stage->build, &stage->functions[i], listing, error);
    return added;
}

static bool add_with_verdicts(Build *build, const Function *function, Listing *listing,
                              Error *error) {
    const Assembly *assembly = open_assembly(build, NULL, error);
    if (assembly) assembly_add_function(assembly, 0, NULL, listing);
    return assembly && add_verdicts(build, function->linkage_name, listing, error);
}

/* For a NULL `symbol`, it shows the functions that the view lists. */
static void show(Stage *stage, const View *view, strata_view kind, const char *symbol) {
    Run *run = stage->run;
    ViewOptions options = {.view = kind};
    stage->build.options = &options;
    Listing *listing = run_begin_listing(run, &options);
    if (!listing) return;
    Function function = {.linkage_name = symbol, .file = "/loop.c", .line = 3};
    bool filled = symbol ? view->add(&stage->build, &function, listing, &run->error)
                         : add_listed(view, stage, listing, &run->error);
    listing = run_finish_listing(run, listing, filled);
    run_render(run, listing, (strata_render_options){0});
    if (listing && listing->lines.count > 1) run_diff(run, listing, listing, false);
    strata_listing_destroy(listing);
}

static void show_remarks(Stage *stage, const Toolchain *toolchain, Str stored) {
    stage->build.toolchain = toolchain;
    for (Product product = 0; product < PRODUCT_COUNT; product++)
        str_map_deinit(&stage->build.records[product]);
    stage->parts[PART_REMARKS] = stage->build.artifacts[PRODUCT_REMARKS].parts[PART_REMARKS] =
        stage->build.artifacts[PRODUCT_ASSEMBLY].parts[PART_REMARKS] = stored;
    bool is_about_f = str_contains(stored, "f");
    if (is_about_f) show(stage, &remarks_view, STRATA_VIEW_REMARKS, "f");
    if (is_about_f) show(stage, &(View){.add = add_with_verdicts}, STRATA_VIEW_ASM, "f");
}

static void show_gcc_remarks(Stage *stage, Str dump) {
    Buffer table = {0};
    GccRecord record = {0};
    Error *error = &stage->run->error;
    if (run_check(stage->run, gcc_record_feed(&record, str_take(dump, dump.size / 2), error) &&
                                  gcc_record_feed(&record, str_skip(dump, dump.size / 2), error)))
        gcc_record_tabulate(&record, &table);
    gcc_remarks_add_verdicts(&table, dump, &record);
    if (table.failed) stage->run->out_of_memory = true;
    else show_remarks(stage, &gcc_toolchain, buffer_view(&table));
    gcc_record_deinit(&record);
    buffer_deinit(&table);
}

static void read_commands(Run *run, Str line, Arena *arena) {
    Words words = {0};
    Buffer manifest = {0};
    words_split(&words, arena, line);
    manifest_add_make_rule(&manifest, line, "/", &(Words){0});
    if (words.failed || manifest.failed) run->out_of_memory = true;
    digest_add_number(&run->output, words.list.count);
    digest_add_str(&run->output, buffer_view(&manifest));
    words_deinit(&words);
    buffer_deinit(&manifest);
}

static void show_all(Stage *stage, const char *symbol) {
    Str dump = stage->parts[PART_TEXT];
    show(stage, &gimple_view, STRATA_VIEW_IL, NULL);
    show(stage, &cil_view, STRATA_VIEW_IL, NULL);
    show(stage, &mir_view, STRATA_VIEW_IL, symbol);
    show(stage, &ast_view, STRATA_VIEW_IL, symbol);
    show_remarks(stage, &clang_toolchain, dump);
    show_remarks(stage, &rustc_toolchain, dump);
    show_gcc_remarks(stage, dump);
    read_commands(stage->run, dump, &stage->build.arena);
}

void feed_dumps(Run *run) {
    Stage *stage = calloc(1, sizeof *stage);
    if (!stage) {
        run->out_of_memory = true;
        return;
    }
    BuildRequest request = {.task = &run->task};
    stage->run = run;
    stage->build.request = &request;
    stage->build.unit = &(TranslationUnit){.folder = "/", .file = "/loop.c", .name = "loop.c"};
    Str rest = run->input;
    const char *symbol = arena_text(&stage->build.arena, str_cut(&rest, '\n'));
    stage->parts[PART_TEXT] = str_cut(&rest, '\0');
    stage->parts[PART_LINES] = rest;
    if (symbol) show_all(stage, symbol);
    if (stage->build.arena.failed) run->out_of_memory = true;
    build_destroy(&stage->build);
}
