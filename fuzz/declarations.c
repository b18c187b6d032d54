/* Location lists, types and call frames. `binary` reaches them too, but only through a disassembly,
 * which takes a hundred times as long. */
#include "target.h"

#include "debuginfo/declarations/fingerprint.h"
#include "debuginfo/declarations/path.h"
#include "symbolize/declarations.h"
#include "symbolize/details.h"

#define MOST_FUNCTIONS 8
#define MOST_TYPES 32

typedef struct {
    Run *run;
    ModuleDeclarations *declarations;
    DeclarationReader *reader;
    size_t type_count;
    Buffer text;
} DeclarationsRun;

static void follow_access(DeclarationsRun *fuzz, const PathQuery *query) {
    MemberPath path;
    member_path_find(fuzz->reader, query, &path);
    REQUIRE(path.count <= MOST_STEPS);
    if (path.fit == FIT_NONE) return;
    for (const PathStep *step = path.steps; step < path.steps + path.count; step++) {
        if (step->kind == STEP_MEMBER) buffer_str(&fuzz->text, str_of(step->member->name));
        if (step->kind == STEP_SEVERAL)
            member_path_append_several(fuzz->reader, &path, step, &fuzz->text);
    }
}

static void use_type(DeclarationsRun *fuzz, const DataType *type) {
    if (!type || fuzz->type_count++ >= MOST_TYPES) return;
    type_append_declaration(fuzz->reader, type, STR("x"), &fuzz->text);
    const DataType *pointee = type_pointee(type), *object = pointee ? pointee : type, *owner;
    uint64_t size = type_size(fuzz->reader, object);
    for (uint64_t i = 0; i < 4; i++)
        follow_access(fuzz, &(PathQuery){object, pointee != NULL, (int64_t)(size / 4 * i % GIB),
                                         .size = 1U << i, .strides = {4}, .stride_count = i % 2});
    if (!type_has_members(type_strip(object))) return;
    type_append_name(fuzz->reader, object, &fuzz->text);
    digest_add_number(&fuzz->run->output, type_fingerprint(fuzz->reader, object));
    buffer_str(&fuzz->text, str_of(type_virtual_method(fuzz->reader, object, 2, &owner)));
}

static bool use_named_type(void *context, const NamedType *named) {
    DeclarationsRun *fuzz = context;
    buffer_str(&fuzz->text, named->name);
    use_type(fuzz, declarations_read_type(fuzz->reader, named));
    return fuzz->type_count < MOST_TYPES;
}

static void use_function(DeclarationsRun *fuzz, const Symbol *symbol, FunctionVariables *function) {
    Digest *output = &fuzz->run->output;
    FrameRule rule;
    for (uint64_t part = 0; part < 4; part++)
        if (module_frame_rule(fuzz->declarations, symbol->address + symbol->size / 4 * part, &rule))
            digest_add_number(output, (uint64_t)rule.offset);
    if (!fuzz->reader || !function_variables_read(function, fuzz->reader, symbol->address)) return;
    for (size_t i = 0; i < function->locations.count; i++) {
        const VariableLocation *location = &function->locations.items[i];
        REQUIRE(location->variable < function->variables.count);
        digest_add_str(output, str_of(location->base));
    }
    for (size_t i = 0; i < function->variables.count; i++) {
        REQUIRE(function->variables.items[i].scope < function->scopes.count);
        use_type(fuzz, function->variables.items[i].type);
    }
    use_type(fuzz, declaration_of_symbol(fuzz->reader, function, str_of(symbol->name)).type);
}

static void use_module(Run *run, Module *module) {
    DeclarationsRun fuzz = {run, .declarations = module_declarations_create(module)};
    run->out_of_memory |= !fuzz.declarations;
    if (!fuzz.declarations) return;
    fuzz.reader = module_declarations_reader(fuzz.declarations);
    const SymbolMap *code = module_symbols(module, SYMBOLS_OF_CODE);
    FunctionVariables function = {0};
    for (size_t i = 0; i < MIN(code->count, MOST_FUNCTIONS); i++)
        use_function(&fuzz, &code->symbols[i], &function);
    function_variables_deinit(&function);
    for (TypeScope scope = 0; fuzz.reader && scope <= TYPES_INSIDE_FUNCTIONS; scope++) {
        fuzz.type_count = 0;
        declarations_visit_types(fuzz.reader, scope, use_named_type, &fuzz);
    }
    digest_add_str(&run->output, buffer_view(&fuzz.text));
    run->out_of_memory |= fuzz.text.failed || module_declarations_failed(fuzz.declarations);
    buffer_deinit(&fuzz.text);
    module_declarations_destroy(fuzz.declarations);
}

void feed_declarations(Run *run) {
    char path[256];
    strata_symbolizer *symbolizer = run_begin_symbolizing(run);
    if (!symbolizer) return;
    symbolizer_expect_locals(symbolizer);
    Module *module = symbolizer_module(symbolizer, run_save(run, "declared", path), &run->error);
    if (run_check(run, module)) use_module(run, module);
    run_end_symbolizing(run, symbolizer);
}
