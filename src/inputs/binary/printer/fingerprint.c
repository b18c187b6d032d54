#include "inputs/binary/printer/fingerprint.h"

#include "base/hash.h"
#include "inputs/binary/architectures/x86_fields.h"
#include "inputs/binary/printer/printer.h"
#include "names/address_names.h"

#define FUNCTIONS_PER_JOB 64

/* What stands in the hash for an address, where nothing more can be said of it. */
enum { UNKNOWN_CONTENT, UNNAMED_TARGET };

/* One thread's. The printer does the naming, so that the names are those of a listing. */
typedef struct {
    AsmPrinter printer;
    Listing *listing;      /* stays empty */
    Map descriptions;      /* by a hash of an address and the size read there */
    uint64_t lowest, span; /* of the loaded sections */
    /* These are about the current function. */
    Buffer code;
    uint64_t hash;
    bool is_unknown;
    ARRAY(uint64_t) targets;
    Map first_uses; /* of each target */
} Fingerprinter;

/* ---- What is at an address ---- */

/* Takes the name that the printer gives a reference, and the constant that it would show for it, if
 * any. False if there is no name. */
static bool take_name(AsmPrinter *printer, const Reference *reference, uint64_t *hash,
                      Constant *constant) {
    printer->line.size = printer->data.count = printer->constant_count = 0;
    map_clear(&printer->data_by_address);
    asm_printer_put_reference(printer, reference, NULL);
    Str name = buffer_view(&printer->line);
    *hash = hash_str(name);
    *constant = printer->data.count ? printer->data.items[0] : (Constant){0};
    uint64_t address;
    return !address_name_parse(str_take(name, strcspn(buffer_text(&printer->line), "+@")),
                               &address);
}

static uint64_t describe_string(const AsmPrinter *printer, uint64_t address) {
    Str text;
    return asm_printer_find_sure_string(printer, address, &text) ? hash_str(text) : UNKNOWN_CONTENT;
}

/* A listing shows of what a constant points to only a string, or a symbol's checksum. */
static uint64_t describe_pointee(AsmPrinter *printer, const Reference *pointer) {
    uint64_t hash;
    Constant constant;
    if (!take_name(printer, pointer, &hash, &constant)) return UNKNOWN_CONTENT;
    if (!constant.address) return hash;
    if (constant.symbol)
        return hash_combine(hash,
                            asm_printer_checksum(printer, constant.address, constant.size, 0));
    Str bytes = image_bytes(printer->image, constant.address);
    return hash_combine(hash, hash_str(str_take(bytes, leading_text_size(bytes) + 1)));
}

static uint64_t describe_content(AsmPrinter *printer, uint64_t start, uint64_t size) {
    Str bytes = str_take(image_bytes(printer->image, start), size);
    ConstantLayout layout = asm_printer_layout_of(printer, start, bytes.size);
    size_t shown = MIN(bytes.size, MAX_CONSTANT_SHOWN), done = 0;
    uint64_t hash = bytes.size > shown ? asm_printer_checksum(printer, start, bytes.size, 0) : 0;
    for (size_t at = 0; at + 4 <= shown;) {
        DataPointer pointer = asm_printer_find_pointer(printer, layout, start + at);
        if (pointer.size && pointer.size <= bytes.size - at) {
            uint64_t pointee = describe_pointee(printer, &pointer.target);
            if (pointee == UNKNOWN_CONTENT) return UNKNOWN_CONTENT;
            hash =
                hash_combine(hash_combine(hash, hash_bytes(bytes.data + done, at - done)), pointee);
            done = at + pointer.size;
        }
        at += MAX(pointer.size, 4);
    }
    return hash_combine(hash, hash_str(str_skip(str_take(bytes, shown), done)));
}

/* `size` is as X86Fields.access_size. A variable's size counts too, since a listing may name the
 * address after it as its end. */
static uint64_t describe_anew(AsmPrinter *printer, uint64_t address, uint64_t size) {
    uint64_t hash;
    Constant constant;
    if (!take_name(printer, &(Reference){.has_address = true, .address = address}, &hash,
                   &constant)) {
        uint64_t named;
        bool is_plain = address_name_parse(buffer_view(&printer->line), &named) && named == address;
        return is_plain ? UNNAMED_TARGET : UNKNOWN_CONTENT;
    }
    const Symbol *variable = asm_printer_variable_at(printer, address);
    if (variable) hash = hash_combine(hash, variable->size);
    if (!constant.address) return hash;
    printer->is_in_data = true;
    bool is_read_here = size && constant.address == address;
    uint64_t content = constant.symbol ? describe_content(printer, constant.address, constant.size)
                       : is_read_here  ? describe_content(printer, address, size)
                                       : describe_string(printer, constant.address);
    printer->is_in_data = false;
    return content == UNKNOWN_CONTENT ? content : hash_combine(hash, content);
}

static uint64_t describe(Fingerprinter *fingerprinter, uint64_t address, uint64_t size) {
    AsmPrinter *printer = &fingerprinter->printer;
    /* An inferred function sees more functions: see asm_printer_function_at. */
    uint64_t key =
        hash_combine(address, size << 1 | (printer->function->origin == ORIGIN_DECLARED));
    const MapValue *known = map_find(&fingerprinter->descriptions, key);
    if (known) return known->number;
    uint64_t description = describe_anew(printer, address, size);
    MapValue *kept = map_insert(&fingerprinter->descriptions, key, NULL);
    if (kept) kept->number = description;
    fingerprinter->code.failed |= !kept;
    return description;
}

/* ---- One function ---- */

/* 1 + an address's offset in the function, with its parts end to end; 0 if it is not there. `slack`
 * is 1 to take in the end of each part. */
static uint64_t own_offset(const BinaryFunction *function, uint64_t address, uint64_t slack) {
    uint64_t before = 1;
    for (const BinaryFunction *part = function->first_alias; part; part = part->next_part) {
        if (address - part->address < part->size + slack) return before + address - part->address;
        before += part->size + 1;
    }
    return 0;
}

/* A jump table is taken to go on for as long as it leads into the function. */
static uint64_t describe_table(const AsmPrinter *printer, uint64_t table) {
    for (size_t size = 4; size <= 8; size += 4) {
        uint64_t hash = 0, count = 0, entry;
        for (; image_read(printer->image, table + count * size, size, &entry); count++) {
            uint64_t target = size == 4 ? table + (uint64_t)sign_extend(entry, 4) : entry;
            uint64_t offset = own_offset(printer->function, target, 1);
            if (!offset) break;
            hash = hash_combine(hash, offset);
        }
        if (count > 1) return hash;
    }
    return UNKNOWN_CONTENT;
}

/* An address with no name is hashed as the place of its first use. */
static uint64_t add_target(Fingerprinter *fingerprinter, uint64_t address) {
    bool is_first;
    MapValue *first = map_insert(&fingerprinter->first_uses, address, &is_first);
    if (first && is_first) first->number = fingerprinter->targets.count;
    fingerprinter->code.failed |= !first || !array_push(&fingerprinter->targets, address);
    return hash_combine(UNNAMED_TARGET, first ? first->number : 0);
}

static void add_address(Fingerprinter *fingerprinter, uint64_t address, uint64_t size) {
    uint64_t description = own_offset(fingerprinter->printer.function, address, 0);
    if (!description) {
        description = describe(fingerprinter, address, size);
        if (description == UNNAMED_TARGET) description = add_target(fingerprinter, address);
        if (description == UNKNOWN_CONTENT && size == 0)
            description = describe_table(&fingerprinter->printer, address);
    }
    fingerprinter->is_unknown |= description == UNKNOWN_CONTENT;
    fingerprinter->hash = hash_combine(fingerprinter->hash, description);
}

/* Takes the number at `field` out of the code. */
static uint64_t take_number(char *field, size_t size) {
    uint64_t number = 0;
    for (size_t i = size; i-- > 0;) number = number << 8 | (uint8_t)field[i];
    memset(field, 0, size);
    return (uint64_t)sign_extend(number, size);
}

/* In a program with a fixed place, a number may be an address. If it does not look like one, it
 * must stay the same both as a number and as an address. */
static void add_number(Fingerprinter *fingerprinter, uint64_t number, bool is_operand,
                       uint64_t size) {
    const AsmPrinter *printer = &fingerprinter->printer;
    if (number - fingerprinter->lowest > fingerprinter->span) {
        fingerprinter->hash = hash_combine(fingerprinter->hash, number);
        return;
    }
    Reference guess = {.has_address = true, .address = number, .is_indexed = is_operand};
    bool is_in_image = object_section_at(printer->image->file, number) != NULL;
    bool is_address = asm_printer_judge_number(printer, &guess) != ADDRESS_UNLIKELY;
    if (!is_address) fingerprinter->hash = hash_combine(fingerprinter->hash, number);
    if (is_address || is_in_image) add_address(fingerprinter, number, size);
}

static void add_fields(Fingerprinter *fingerprinter, char *bytes, X86Fields fields, uint64_t end) {
    bool has_fixed_address = fingerprinter->printer.image->file->has_fixed_address;
    if (fields.displacement && (fields.is_from_pc || has_fixed_address)) {
        uint64_t number = take_number(bytes + fields.displacement, 4);
        if (fields.is_from_pc) add_address(fingerprinter, end + number, fields.access_size);
        else add_number(fingerprinter, number, true, fields.access_size);
    }
    if (fields.is_branch ? fields.immediate_size > 0
                         : fields.immediate_size >= 4 && has_fixed_address) {
        uint64_t number =
            take_number(bytes + fields.size - fields.immediate_size, fields.immediate_size);
        if (fields.is_branch) add_address(fingerprinter, end + number, 0);
        else add_number(fingerprinter, number, false, 0);
    }
}

static void add_part(Fingerprinter *fingerprinter, const BinaryFunction *part) {
    Str bytes = binary_function_code(fingerprinter->printer.image, part);
    Buffer *code = &fingerprinter->code;
    code->size = 0;
    buffer_str(code, bytes);
    X86Fields fields;
    for (size_t at = 0; at < code->size && !fingerprinter->is_unknown; at += fields.size) {
        fingerprinter->is_unknown |= !x86_64_find_fields(str_skip(bytes, at), &fields);
        if (!fingerprinter->is_unknown)
            add_fields(fingerprinter, code->data + at, fields, part->address + at + fields.size);
    }
    fingerprinter->hash = hash_combine(fingerprinter->hash, hash_str(buffer_view(code)));
    fingerprinter->hash =
        hash_combine(fingerprinter->hash, asm_printer_hash_handlers(&fingerprinter->printer, part));
}

static CodeFingerprint take_fingerprint(Fingerprinter *fingerprinter,
                                        const BinaryFunction *function, Arena *arena) {
    fingerprinter->printer.function = function;
    fingerprinter->hash = fingerprinter->targets.count = 0;
    fingerprinter->is_unknown = false;
    for (const BinaryFunction *part = function->first_alias; part; part = part->next_part)
        add_part(fingerprinter, part);
    map_deinit(&fingerprinter->first_uses);
    if (fingerprinter->is_unknown) return (CodeFingerprint){0};
    size_t count = fingerprinter->targets.count;
    return (CodeFingerprint){fingerprinter->hash,
                             count ? arena_copy(arena, fingerprinter->targets.items, count) : NULL,
                             (uint32_t)count};
}

/* ---- All of them ---- */

typedef struct {
    CodeFingerprints *fingerprints;
    Binary *binary;
    const Function *const *functions;
    size_t count;
    const Task *task;
    Fingerprinter *workers;
} FingerprintRun;

static void run_job(void *context, size_t job, unsigned worker) {
    const FingerprintRun *run = context;
    size_t end = MIN((job + 1) * FUNCTIONS_PER_JOB, run->count);
    for (size_t i = job * FUNCTIONS_PER_JOB; i < end && !task_cancelled(run->task); i++) {
        const BinaryFunction *found = binary_function_at(run->binary, run->functions[i]->address);
        if (!found) continue;
        run->fingerprints->items[i] = take_fingerprint(
            &run->workers[worker], binary_function_best_alias(binary_function_whole(found), NULL),
            &run->fingerprints->arenas[worker]);
    }
}

static void find_span(Fingerprinter *fingerprinter, const ObjectFile *file) {
    uint64_t lowest = UINT64_MAX, highest = 0;
    for (size_t i = 0; i < file->section_count; i++) {
        const ObjectSection *section = &file->sections[i];
        if (!section->is_loaded) continue;
        lowest = MIN(lowest, section->address);
        highest = MAX(highest, section->address + section->size);
    }
    fingerprinter->lowest = lowest;
    fingerprinter->span = highest - lowest;
}

static bool fingerprinter_init(Fingerprinter *fingerprinter, Binary *binary, Error *error) {
    ViewOptions options = {sizeof options, .omit_source = true};
    fingerprinter->listing = listing_create(&options, error);
    if (!fingerprinter->listing ||
        !asm_printer_init(&fingerprinter->printer, binary, &options, fingerprinter->listing, error))
        return false;
    fingerprinter->printer.disassembly.image = &binary->image;
    find_span(fingerprinter, binary->image.file);
    return true;
}

/* False if memory ran out along the way. */
static bool fingerprinter_deinit(Fingerprinter *fingerprinter) {
    AsmPrinter *printer = &fingerprinter->printer;
    bool whole =
        !fingerprinter->code.failed && !printer->line.failed && !printer->disassembly.arena.failed;
    disassembly_deinit(&printer->disassembly);
    map_deinit(&printer->data_by_address);
    asm_printer_deinit(printer);
    strata_listing_destroy(fingerprinter->listing);
    map_deinit(&fingerprinter->descriptions);
    buffer_deinit(&fingerprinter->code);
    array_deinit(&fingerprinter->targets);
    return whole;
}

bool code_fingerprints_init(CodeFingerprints *fingerprints, Binary *binary,
                            const Function *const *functions, size_t count, const Task *task,
                            Error *error) {
    *fingerprints = (CodeFingerprints){.items = calloc(count + 1, sizeof(CodeFingerprint))};
    if (!fingerprints->items) return FAIL_NO_MEMORY(error);
    if (!binary_load_tables(binary, error)) return false;
    if (binary->image.architecture != &x86_64_architecture || binary->image.file->is_relocatable)
        return true;
    size_t jobs = (count + FUNCTIONS_PER_JOB - 1) / FUNCTIONS_PER_JOB;
    unsigned workers = (unsigned)MIN(parallel_core_count(), jobs);
    FingerprintRun run = {fingerprints, binary, functions,
                          count,        task,   calloc(workers + 1, sizeof(Fingerprinter))};
    if (!run.workers) return FAIL_NO_MEMORY(error);
    bool done = true;
    for (unsigned i = 0; done && i < workers; i++)
        done = fingerprinter_init(&run.workers[i], binary, error);
    if (done && workers) parallel_for(jobs, workers, run_job, &run);
    for (unsigned i = 0; i < workers; i++)
        if (!fingerprinter_deinit(&run.workers[i]) || fingerprints->arenas[i].failed)
            done = FAIL_NO_MEMORY(error);
    free(run.workers);
    return binary_conclude(binary, done && task_continue(task, error), task, error);
}

void code_fingerprints_deinit(CodeFingerprints *fingerprints) {
    free(fingerprints->items);
    for (size_t i = 0; i < MAX_WORKERS; i++) arena_deinit(&fingerprints->arenas[i]);
}
