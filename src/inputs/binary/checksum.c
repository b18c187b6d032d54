/* What a listing leaves out of a constant is summed up, so that a comparison still sees a change in
 * it. A pointer counts by what it points to, since its value varies with the layout. Many functions
 * may use one large table, so each sum is worked out once. */
#include "inputs/binary/printer.h"

#include "base/hash.h"
#include "names/address_names.h"

/* How many pointers in a row are followed. Constants may point to each other in a ring. */
#define MAX_DEPTH 2
#define MAX_STRING_SUMMED (4 * KIB)

static uint64_t sum_of(AsmPrinter *printer, ConstantRange range, unsigned depth);

/* The numbers in count.2 and f.llvm.8271 vary between builds. */
static uint64_t hash_name(const char *name, uint64_t offset) {
    return hash_combine(hash_str((Str){name, strcspn(name, ".@")}), offset);
}

static uint64_t sum_of_target(AsmPrinter *printer, const Reference *pointer, unsigned depth) {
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
    return hash_combine(sum, sum_of(printer,
                                    (ConstantRange){symbol->address, symbol->address, symbol->size},
                                    depth + 1));
}

static uint64_t work_out_sum(AsmPrinter *printer, ConstantRange range, unsigned depth) {
    Str bytes = str_take(image_bytes(printer->image, range.address), range.size);
    bool has_distances =
        asm_printer_has_distances(printer, range.start, range.address - range.start + bytes.size);
    uint64_t sum = 0;
    size_t done = 0;
    for (size_t at = 0; at + 4 <= bytes.size;) {
        Reference pointer = {.has_address = true};
        size_t size =
            has_distances && asm_printer_find_distance(printer, range.start, range.address + at,
                                                       &pointer.address)
                ? 4
                : asm_printer_find_pointer(printer, range.address + at, &pointer);
        if (size) {
            sum = hash_combine(sum, hash_bytes(bytes.data + done, at - done));
            sum = hash_combine(sum, sum_of_target(printer, &pointer, depth));
            done = at + size;
        }
        at += size ? size : 4;
    }
    return hash_combine(sum, hash_str(str_skip(bytes, done)));
}

static uint64_t sum_of(AsmPrinter *printer, ConstantRange range, unsigned depth) {
    Binary *binary = printer->binary;
    uint64_t key = hash_combine(
        hash_combine(hash_combine(hash_combine(0, depth), range.address), range.size), range.start);
    key = hash_combine(key, printer->function->origin == ORIGIN_DECLARED);
    pthread_mutex_lock(&binary->checksums_lock);
    const MapValue *known = map_find(&binary->checksums, key);
    uint64_t sum = known ? known->number : 0;
    pthread_mutex_unlock(&binary->checksums_lock);
    if (known) return sum;

    sum = work_out_sum(printer, range, depth);
    pthread_mutex_lock(&binary->checksums_lock);
    MapValue *kept = map_insert(&binary->checksums, key, NULL);
    if (kept) kept->number = sum;
    pthread_mutex_unlock(&binary->checksums_lock);
    printer->disassembly.arena.failed |= !kept;
    return sum;
}

uint32_t asm_printer_checksum(AsmPrinter *printer, ConstantRange range) {
    return (uint32_t)sum_of(printer, range, 0);
}
