/* What a listing leaves out of a constant is summed up, so that a comparison still sees a change in
 * it. A pointer counts by what it points to, since its value varies with the layout. Many functions
 * may use one large table, so each sum is worked out once. */
#include "inputs/binary/printer/printer.h"

#include "base/hash.h"
#include "names/address_names.h"
#include "names/names.h"

/* How many pointers in a row are followed. Constants may point to each other in a ring. */
#define MAX_DEPTH 2
#define MAX_STRING_SUMMED (4 * KIB)
#define LEAST_KEPT_LAYOUT 256

/* The bytes to sum, and how many pointers led to them. */
typedef struct {
    uint64_t start, size, skipped, depth;
} SummedRange;

static uint64_t sum_of(AsmPrinter *printer, SummedRange range);

/* The key under which a range's result is cached. An inferred function has keys of its own, since
 * it sees more functions: see asm_printer_function_at. */
static uint64_t key_of(const AsmPrinter *printer, SummedRange range) {
    return hash_combine(hash_bytes(&range, sizeof range),
                        printer->function->origin == ORIGIN_DECLARED);
}

static bool recall(AsmPrinter *printer, uint64_t key, uint64_t *value) {
    pthread_mutex_lock(&printer->binary->checksums_lock);
    const MapValue *known = map_find(&printer->binary->checksums, key);
    if (known) *value = known->number;
    pthread_mutex_unlock(&printer->binary->checksums_lock);
    return known != NULL;
}

static void remember(AsmPrinter *printer, uint64_t key, uint64_t value) {
    pthread_mutex_lock(&printer->binary->checksums_lock);
    MapValue *kept = map_insert(&printer->binary->checksums, key, NULL);
    if (kept) kept->number = value;
    pthread_mutex_unlock(&printer->binary->checksums_lock);
    printer->disassembly.arena.failed |= !kept;
}

ConstantLayout asm_printer_layout_of(AsmPrinter *printer, uint64_t start, uint64_t size) {
    if (size < LEAST_KEPT_LAYOUT) return asm_printer_find_layout(printer, start, size);
    uint64_t key = key_of(printer, (SummedRange){start, size, .depth = UINT64_MAX}), bits;
    if (recall(printer, key, &bits)) return (ConstantLayout){start, bits & 1, bits & 2};
    ConstantLayout layout = asm_printer_find_layout(printer, start, size);
    remember(printer, key, layout.has_distances | (uint64_t)layout.has_addresses << 1);
    return layout;
}

/* A name less what varies between builds: the numbers in count.2, f.llvm.8271 and rustc's
 * anon.c0ffee.1, and the hash that ends a Rust symbol. Go's main.f keeps its dot. */
static Str stable_name(const char *symbol) {
    Str name = name_original(str_of(symbol));
    if (str_starts_with(name, "anon.") || str_starts_with(name, ".L")) return (Str){0};
    size_t size = 0;
    while (size < name.size && !(symbol[size] == '.' && is_digit(symbol[size + 1]))) size++;
    size_t unhashed = size - MIN(size, strlen("17h0123456789abcdefE"));
    return str_take(name, str_starts_with(str_skip(name, unhashed), "17h") ? unhashed : size);
}

static uint64_t hash_name(const char *symbol, uint64_t offset) {
    return hash_combine(hash_str(stable_name(symbol)), offset);
}

static uint64_t sum_of_target(AsmPrinter *printer, const Reference *pointer, uint64_t depth) {
    const ObjectSection *section =
        pointer->has_address ? object_section_at(printer->image->file, pointer->address) : NULL;
    if (!section)
        return pointer->symbol ? hash_name(pointer->symbol, (uint64_t)pointer->addend) : 0;
    if (section->is_code) {
        uint64_t address = image_code_address(printer->image, pointer->address), unused;
        const BinaryFunction *function = function_table_at(&printer->binary->functions, address);
        if (!function || address_name_parse(str_of(function->name), &unused)) return 0;
        return hash_name(binary_function_best_alias(function, NULL)->name,
                         address - function->address);
    }
    const Symbol *symbol = asm_printer_variable_at(printer, pointer->address);
    if (!symbol) {
        Str bytes = str_take(image_bytes(printer->image, pointer->address), MAX_STRING_SUMMED);
        size_t size = leading_text_size(bytes);
        return section->is_constant && size < bytes.size && !bytes.data[size]
                   ? hash_str(str_take(bytes, size))
                   : 0;
    }
    uint64_t sum = hash_name(symbol->name, pointer->address - symbol->address);
    if (!section->is_constant || depth == MAX_DEPTH) return sum;
    return hash_combine(
        sum, sum_of(printer, (SummedRange){symbol->address, symbol->size, .depth = depth + 1}));
}

static uint64_t work_out_sum(AsmPrinter *printer, SummedRange range) {
    Str bytes = str_take(image_bytes(printer->image, range.start), range.size);
    ConstantLayout layout = asm_printer_layout_of(printer, range.start, bytes.size);
    uint64_t sum = 0;
    size_t done = range.skipped;
    for (size_t at = done; at + 4 <= bytes.size;) {
        DataPointer pointer = asm_printer_find_pointer(printer, layout, range.start + at);
        if (pointer.size) {
            sum = hash_combine(sum, hash_bytes(bytes.data + done, at - done));
            sum = hash_combine(sum, sum_of_target(printer, &pointer.target, range.depth));
            done = at + pointer.size;
        }
        at += pointer.size ? pointer.size : 4;
    }
    return hash_combine(sum, hash_str(str_skip(bytes, done)));
}

static uint64_t sum_of(AsmPrinter *printer, SummedRange range) {
    uint64_t key = key_of(printer, range), sum;
    if (recall(printer, key, &sum)) return sum;
    sum = work_out_sum(printer, range);
    remember(printer, key, sum);
    return sum;
}

uint32_t asm_printer_checksum(AsmPrinter *printer, uint64_t start, uint64_t size,
                              uint64_t skipped) {
    return (uint32_t)sum_of(printer, (SummedRange){start, size, .skipped = skipped});
}

bool binary_visit_variables(Binary *binary, VariableVisitor *visit, void *context, Error *error) {
    const ObjectFile *file = binary_file(binary);
    if (!file->is_relocatable) return true;
    if (!binary_load_tables(binary, error)) return false;
    /* Sums need no disassembler, and are those that any declared function would get. */
    AsmPrinter printer = {binary, &binary->image, .is_in_data = true,
                          .function = &(BinaryFunction){.origin = ORIGIN_DECLARED}};
    SymbolIterator symbols = {.table = &file->symbols};
    bool whole = true;
    for (const ObjectSymbol *symbol; whole && (symbol = symbol_next(&symbols));) {
        Str name = stable_name(symbol->name);
        if (!symbol->section || !name.size ||
            (symbol->type != SYMBOL_DATA && symbol->type != SYMBOL_THREAD_LOCAL))
            continue;
        uint64_t sum = sum_of(&printer, (SummedRange){symbol->address, .size = symbol->size});
        whole = !printer.disassembly.arena.failed &&
                visit(context, str_of(symbol->name), name, hash_combine(sum, symbol->size));
    }
    return whole || FAIL_NO_MEMORY(error);
}
