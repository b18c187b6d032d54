/* Opening a binary, and loading each of its parts when it is first needed. */
#include "inputs/binary/internal.h"

#include "base/system/parallel.h"
#include "names/address_names.h"
#include "symbolize/details.h"

static void watch_debug_file(void *watch, const char *path) {
    watch_file(watch, path);
}

static bool open_module(Binary *binary, const strata_input_options *given, Watch *watch,
                        Error *error) {
    strata_symbolizer_options options = {sizeof options, .quiet_misses = true};
    if (given) {
        options.debug_folders = given->debug_folders;
        options.copy_files = given->copy_files;
        options.architecture = given->architecture;
    }
    binary->symbolizer = strata_symbolizer_create(&options, error);
    if (!binary->symbolizer) return false;
    symbolizer_expect_locals(binary->symbolizer);
    if (watch) symbolizer_report_paths(binary->symbolizer, watch_debug_file, watch);
    binary->module = symbolizer_module(binary->symbolizer, binary->path, error);
    if (binary->module) source_checker_init(&binary->source_checker, binary->module);
    return binary->module != NULL;
}

Binary *binary_create(const char *path, const char *name, const strata_input_options *options,
                      Watch *watch, Error *error) {
    Binary *binary = calloc(1, sizeof *binary);
    if (!binary) {
        error_set_no_memory(error);
        return NULL;
    }
    pthread_mutex_init(&binary->inlinings_lock, NULL);
    pthread_mutex_init(&binary->checksums_lock, NULL);
    binary->path = arena_text(&binary->arena, str_of(path));
    binary->name = arena_text(&binary->arena, str_of(name));
    if (binary->arena.failed ? FAIL_NO_MEMORY(error) : open_module(binary, options, watch, error))
        return binary;
    binary_destroy(binary);
    return NULL;
}

void binary_destroy(Binary *binary) {
    if (!binary) return;
    array_deinit(&binary->inlinings);
    pthread_mutex_destroy(&binary->inlinings_lock);
    free(binary->own_labels);
    str_map_deinit(&binary->functions_by_name);
    strata_error_clear(&binary->llvm_failure);
    llvm_deinit(&binary->llvm);
    map_deinit(&binary->checksums);
    pthread_mutex_destroy(&binary->checksums_lock);
    source_checker_deinit(&binary->source_checker);
    exception_tables_deinit(&binary->exception_tables);
    inferred_functions_deinit(&binary->inferred);
    image_deinit(&binary->image);
    function_table_deinit(&binary->functions);
    strata_symbolizer_destroy(binary->symbolizer);
    arena_deinit(&binary->arena);
    free(binary);
}

const char *binary_name(const Binary *binary) {
    return binary->name;
}

const ObjectFile *binary_file(const Binary *binary) {
    return module_binary(binary->module);
}

Module *binary_module(const Binary *binary) {
    return binary->module;
}

bool binary_load_tables(Binary *binary, Error *error) {
    if (once_begin(&binary->tables_once)) {
        binary->has_tables =
            image_init(&binary->image, binary->module) &&
            function_table_init(&binary->functions, binary->module, &binary->image);
        once_end(&binary->tables_once);
    }
    return binary->has_tables || FAIL_NO_MEMORY(error);
}

/* What disassembling needs. In a large file, each part takes about as long as the others. */
enum { PART_LLVM, PART_TABLES, PART_DATA_SYMBOLS, PART_COUNT };

static void load_part(void *context, size_t index, unsigned worker) {
    (void)worker;
    Binary *binary = context;
    if (index == PART_TABLES) {
        binary_load_tables(binary, NULL);
    } else if (index == PART_LLVM) {
        const Architecture *architecture = architecture_of(module_binary(binary->module));
        llvm_init(&binary->llvm, architecture->backend, &binary->llvm_failure);
    } else {
        module_symbols(binary->module, SYMBOLS_OF_DATA);
    }
}

static bool check_has_code(const Binary *binary, const ObjectFile *file, Error *error) {
    bool lacks_code = false;
    for (size_t i = 0; i < file->section_count; i++) {
        if (!file->sections[i].is_code) continue;
        if (!file->sections[i].is_omitted) return true;
        lacks_code = true;
    }
    return !lacks_code || FAIL(error, STRATA_BAD_INPUT,
                               "%s: is a separate debug file, with no code in it; give the binary "
                               "that it describes",
                               binary->name);
}

bool binary_load_disassembler(Binary *binary, Error *error) {
    const ObjectFile *file = module_binary(binary->module);
    if (!check_has_code(binary, file, error)) return false;
    if (!architecture_of(file))
        return FAIL(error, STRATA_UNSUPPORTED, "%s: can't disassemble code for %s machine %u",
                    binary->name, object_format_name(file), file->machine_number);
    if (once_begin(&binary->llvm_once)) {
        parallel_for(PART_COUNT, parallel_core_count(), load_part, binary);
        once_end(&binary->llvm_once);
    }
    const Error *failure = &binary->llvm_failure;
    if (failure->status)
        return FAIL(error, failure->status, "%s: %s", binary->name, failure->message);
    return binary_load_tables(binary, error);
}

static void tell_warnings(Binary *binary, const Task *task) {
    unsigned type = atomic_load(&binary->unknown_relocation);
    if (type && atomic_exchange(&binary->unknown_relocation_told, type) != type)
        task_warn(task,
                  "%s: relocations of type %u are not known, so what they refer to is only noted, "
                  "as NAME@RELOCATION_%u",
                  binary->name, type, type);
    size_t next = atomic_load(&binary->warnings_told);
    for (const char *text; (text = strata_symbolizer_warning(binary->symbolizer, next));) {
        if (!atomic_compare_exchange_strong(&binary->warnings_told, &next, next + 1)) continue;
        Str cause = str_of(text);
        /* The symbolizer knows the file by its full path, and the user by the name they gave. */
        if (str_consume(&cause, binary->path) && str_starts_with(cause, ": "))
            task_warn(task, "%s%s", binary->name, cause.data);
        else task_warn(task, "%s", text);
        next++;
    }
}

bool binary_ran_out_of_memory(const Binary *binary) {
    return binary->has_gaps || binary->source_checker.failed ||
           symbolizer_ran_out_of_memory(binary->symbolizer);
}

bool binary_conclude(Binary *binary, bool succeeded, const Task *task, Error *error) {
    if (binary_ran_out_of_memory(binary)) return FAIL_NO_MEMORY(error);
    tell_warnings(binary, task);
    return succeeded;
}

static void index_functions(Binary *binary) {
    for (size_t i = binary->functions.all.count; i-- > 0;) {
        BinaryFunction *function = &binary->functions.all.items[i];
        MapValue *slot = str_map_insert(&binary->functions_by_name, str_of(function->name), NULL);
        if (slot) slot->pointer = function;
        else binary->has_gaps = true;
    }
}

const BinaryFunction *binary_function_named(Binary *binary, const char *name) {
    if (once_begin(&binary->names_once)) {
        index_functions(binary);
        once_end(&binary->names_once);
    }
    const MapValue *slot = str_map_find(&binary->functions_by_name, str_of(name));
    return slot ? slot->pointer : binary_inferred_function_named(binary, str_of(name));
}

uint64_t binary_function_bytes(Binary *binary, const char *symbol) {
    const BinaryFunction *function =
        binary_load_tables(binary, NULL) ? binary_function_named(binary, symbol) : NULL;
    uint64_t bytes = 0;
    for (const BinaryFunction *part = function ? function->first_alias : NULL; part;
         part = part->next_part)
        bytes += part->size;
    return bytes;
}

const char *binary_function_plain_name(Binary *binary, const char *symbol) {
    const BinaryFunction *function =
        binary_load_tables(binary, NULL) ? binary_function_named(binary, symbol) : NULL;
    FrameDetail details[STRATA_MAX_FRAMES] = {0};
    if (function)
        module_frame_details(binary->module, function->address, details, COUNT_OF(details));
    /* Its first instruction may be inlined, so it is the last of the frames there. */
    for (size_t i = COUNT_OF(details); i-- > 0;)
        if (details[i].plain_name) return details[i].plain_name;
    return NULL;
}

const InferredFunctions *binary_inferred_functions(Binary *binary) {
    if (once_begin(&binary->inferred_once)) {
        if (!inferred_functions_init(&binary->inferred, &binary->image, &binary->functions)) {
            inferred_functions_deinit(&binary->inferred);
            binary->has_gaps = true;
        }
        once_end(&binary->inferred_once);
    }
    return &binary->inferred;
}

const BinaryFunction *binary_function_at(Binary *binary, uint64_t address) {
    const BinaryFunction *declared = function_table_at(&binary->functions, address);
    if (declared) return declared;
    const ObjectSection *section = object_section_at(binary->image.file, address);
    return section && section_has_functions(section)
               ? inferred_function_at(binary_inferred_functions(binary), address)
               : NULL;
}

const BinaryFunction *binary_inferred_function_named(Binary *binary, Str name) {
    uint64_t address;
    const BinaryFunction *found =
        address_name_parse(name, &address) ? binary_function_at(binary, address) : NULL;
    return found && found->origin != ORIGIN_DECLARED ? found : NULL;
}

bool binary_gather_declared(const Binary *binary, BinaryFunctions *functions) {
    bool whole = true;
    for (size_t i = 0; whole && i < binary->functions.all.count; i++) {
        const BinaryFunction *function = &binary->functions.all.items[i];
        if (binary_function_is_listed(function)) whole = array_push(functions, function);
    }
    return whole;
}

bool binary_gather_inferred(Binary *binary, BinaryFunctions *functions) {
    const InferredFunctions *inferred = binary_inferred_functions(binary);
    bool whole = true;
    for (size_t i = 0; whole && i < inferred->all.count; i++)
        whole = array_push(functions, &inferred->all.items[i]);
    return whole;
}

void binary_add_origin(Binary *binary, Listing *listing, uint32_t line, uint64_t address) {
    if (listing->wants_origins && module_has_debug_info(binary->module))
        listing_add_origin(listing, (CodeOrigin){line, address, binary->module}, module_hold,
                           module_release);
}

const Platform *binary_platform(const Binary *binary) {
    return platform_of_object(module_binary(binary->module));
}
