/* Tells addresses from numbers that only look like them. A program with a fixed place in memory has
 * no relocations to say which is which, and no linked file has them for distances. */
#include "inputs/binary/printer/printer.h"

/* How many entries must agree before a constant is taken for a table of distances. */
#define ENTRIES_TRIED 4
#define MAX_TEXT_TRIED 256
#define MAX_SMALL_TABLE 64
/* A table counts as one of pointers if at least one in this many of its nonzero words looks like
 * one. */
#define MAX_WORDS_PER_POINTER 32
/* How far into a constant code is expected to point, as it does into a table of virtual functions.
 */
#define MAX_OFFSET_TAKEN 512

size_t leading_text_size(Str bytes) {
    /* Linux starts each message with SOH and a level. */
    size_t size = str_starts_with(bytes, "\001") && bytes.size > 1 && bytes.data[1] > ' ';
    while (size < bytes.size) {
        uint8_t c = (uint8_t)bytes.data[size];
        size_t more = c >= 0x80 ? utf8_sequence_size(str_skip(bytes, size))
                                : (c >= ' ' && c != 0x7f) || is_space((char)c) || c == '\033';
        if (!more) break;
        size += more;
    }
    return size;
}

/* Whether an address starts a string. It may start only the tail of one, since a linker lets a
 * string share the end of a longer one. */
typedef enum { STRING_NONE, STRING_TAIL, STRING_WHOLE } StringStart;

static StringStart string_at(const ObjectSection *section, uint64_t address) {
    if (!section || !section->is_constant || section->is_code) return STRING_NONE;
    size_t offset = address - section->address;
    Str bytes = str_take(str_skip(section->bytes, offset), MAX_TEXT_TRIED);
    size_t size = leading_text_size(bytes);
    if (!bytes.size || (size < bytes.size && bytes.data[size] != '\0')) return STRING_NONE;
    return size > 1 && (offset == 0 || bytes.data[-1] == '\0') ? STRING_WHOLE : STRING_TAIL;
}

/* Whether a number is round, as sizes, masks and limits tend to be, and so is unlikely to be an
 * address. */
static bool is_round(uint64_t number) {
    return number % 0x1000 == 0 || number % 10000 == 0 || number % 100000 == 99999;
}

static bool is_text(uint64_t word) {
    for (; word; word >>= 8)
        if ((word & 0xff) < ' ' || (word & 0xff) > '~') return false;
    return true;
}

/* Whether something starts straight after the NUL of a string, as a literal does that is no text.
 */
static bool follows_string(const ObjectSection *section, uint64_t address) {
    size_t offset = address - section->address;
    if (offset < 2 || offset >= section->bytes.size) return false;
    const char *at = section->bytes.data + offset;
    return at[-2] && !at[-1] && at[0];
}

/* Whether the function is known to use a variable, so that a number within it is no chance. */
static bool is_used_for_certain(const AsmPrinter *printer, const Symbol *variable) {
    const Disassembly *disassembly = &printer->disassembly;
    for (size_t i = 0; i < 2 * disassembly->referring.count; i++) {
        const Reference *other = disassembly_reference(disassembly, i);
        if (other->has_address && other->address - variable->address < variable->size &&
            (!other->is_guess || other->size || other->address == variable->address))
            return true;
    }
    return false;
}

AddressOdds asm_printer_judge_number(const AsmPrinter *printer, const Reference *reference) {
    uint64_t address = reference->address;
    const ObjectSection *section = object_section_at(printer->image->file, address);
    /* A linker's mark for the end of a section, such as __TMC_END__, is just outside it. */
    if (!section) {
        section = object_section_at(printer->image->file, address - 1);
        return section && !section->is_code && !is_round(address) ? ADDRESS_POSSIBLE
                                                                  : ADDRESS_UNLIKELY;
    }
    if (section->is_code) {
        address = image_code_address(printer->image, address);
        const BinaryFunction *function = asm_printer_function_at(printer, address);
        return function && function->address == address ? ADDRESS_LIKELY : ADDRESS_UNLIKELY;
    }
    const Symbol *symbol = asm_printer_variable_at(printer, address);
    if (reference->size || reference->reach || reference->is_indexed ||
        (symbol && symbol->address == address))
        return ADDRESS_LIKELY;
    StringStart string = symbol ? STRING_NONE : string_at(section, address);
    if (string == STRING_WHOLE) return ADDRESS_LIKELY;
    bool is_possible = symbol && section->is_constant
                           ? address % 4 == 0 && address - symbol->address <= MAX_OFFSET_TAKEN
                           : string || address % 4 == 0;
    if (printer->is_in_data) {
        /* Few 8-byte words are in the range of addresses by chance. */
        is_possible |= printer->image->file->is_64_bit && (!symbol || address % 4 == 0);
    } else {
        /* Code may point anywhere in a buffer, or in text that has no NUL. */
        Str start = str_take(image_bytes(printer->image, address), 2);
        is_possible = is_possible || !section->is_constant ||
                      (symbol ? is_used_for_certain(printer, symbol)
                              : leading_text_size(start) == 2 || follows_string(section, address));
        is_possible &= !is_round(address);
    }
    return is_possible ? ADDRESS_POSSIBLE : ADDRESS_UNLIKELY;
}

/* Whether code gets at data by its distance, as only position-independent code does. */
static bool is_relative_to_code(const Image *image, const Reference *reference) {
    if (!reference->has_address ||
        (reference->form != FORM_PC_LOW && reference->form != FORM_FROM_PC))
        return false;
    const ObjectSection *section = object_section_at(image->file, reference->address);
    return section && !section->is_code && section->role != SECTION_SLOTS;
}

void asm_printer_drop_guesses(AsmPrinter *printer) {
    Disassembly *disassembly = &printer->disassembly;
    if (!printer->image->file->has_fixed_address) return;
    for (size_t i = 0; printer->image->file->is_64_bit && i < disassembly->referring.count; i++) {
        CodeItem *item = disassembly->referring.items[i];
        bool is_narrow_memory =
            item->addressing.slot.lead && item->computation.size && item->computation.size < 8;
        if (is_narrow_memory && item->immediate.is_guess) item->immediate = (Reference){0};
    }
    size_t count = 2 * disassembly->referring.count, first = 0;
    while (first < count &&
           !is_relative_to_code(printer->image, disassembly_reference(disassembly, first)))
        first++;
    for (size_t i = 0; first < count && i < count; i++)
        if (disassembly_reference(disassembly, i)->is_guess)
            *disassembly_reference(disassembly, i) = (Reference){0};
}

static bool read_distance(const Image *image, uint64_t table, uint64_t address, uint64_t *target) {
    uint64_t distance;
    if (!image_read(image, address, 4, &distance)) return false;
    *target = image_wrap(image, table + (uint64_t)sign_extend(distance, 4));
    return true;
}

static bool find_distance(const AsmPrinter *printer, uint64_t table, uint64_t address,
                          uint64_t *target) {
    const Image *image = printer->image;
    if (!read_distance(image, table, address, target)) return false;
    if (image->file->is_relocatable) {
        Relocation first, second;
        return image_relocation(image, address, 0, &first) &&
               (relocation_is(&first, RELOCATION_RELATIVE) ||
                (image_relocation(image, address, 1, &second) &&
                 relocation_is(&second, RELOCATION_SUBTRACT)));
    }
    const ObjectSection *section = object_section_at(image->file, *target);
    return section && (section->is_code ? asm_printer_function_at(printer, *target) != NULL
                                        : string_at(section, *target) != STRING_NONE);
}

/* Whether a constant is a table of 4-byte distances from its own start. Its first entries must lead
 * to places in one function, as a switch's do, or to whole strings, as in clang's tables of
 * strings. */
static bool has_distances(const AsmPrinter *printer, uint64_t table, uint64_t size) {
    const Image *image = printer->image;
    if (image->file->is_relocatable) return true;
    if (table % 4 || size < 3 * sizeof(uint32_t)) return false;
    size_t count = MIN(size / 4, ENTRIES_TRIED), in_function = 0, strings = 0;
    const BinaryFunction *first = NULL;
    for (uint64_t i = 0, previous = 0, target; i < count; i++, previous = target) {
        if (!find_distance(printer, table, table + 4 * i, &target)) return false;
        const BinaryFunction *function = asm_printer_function_at(printer, target);
        if (function && i == 0) first = binary_function_whole(function);
        in_function += function && binary_function_whole(function) == first;
        strings += target != previous &&
                   string_at(object_section_at(image->file, target), target) == STRING_WHOLE &&
                   !asm_printer_variable_at(printer, target);
    }
    return in_function == count || strings >= 3;
}

/* The number in a word, if it is within the file's addresses; else 0. */
static uint64_t read_candidate(const Image *image, uint64_t address) {
    uint64_t word;
    size_t size = image_pointer_size(image);
    return address % size == 0 && image_read_raw(image, address, size, &word) && word >= 0x1000 &&
                   (object_section_at(image->file, word) ||
                    object_section_at(image->file, word - 1))
               ? word
               : 0;
}

/* Whether a word next to this one points into the same function, as in the table of a computed
 * `goto`. */
static bool is_among_labels(const AsmPrinter *printer, uint64_t address, uint64_t word) {
    const BinaryFunction *function = asm_printer_function_at(printer, word);
    size_t size = image_pointer_size(printer->image);
    for (uint64_t other = address - size; function && other <= address + size; other += 2 * size) {
        uint64_t neighbour = read_candidate(printer->image, other);
        if (neighbour && asm_printer_function_at(printer, neighbour) == function) return true;
    }
    return false;
}

/* Whether a constant's words may be addresses that no relocation tells of. In a large table of
 * numbers some are bound to equal an address, but few of those will be where something starts. A
 * constant that the loader may write to passes, since it is writable only for its pointers. */
static bool has_addresses(const AsmPrinter *printer, uint64_t start, uint64_t size) {
    const Image *image = printer->image;
    const ObjectSection *section = object_section_at(image->file, start);
    if (!section || !image_may_hold_addresses(image->file, section)) return false;
    if (section->is_writable || !asm_printer_variable_at(printer, start)) return true;
    size_t step = image_pointer_size(image), words = 0, candidates = 0, likely = 0;
    Cursor all = object_cursor(image->file, str_take(image_bytes(image, start), size));
    for (uint64_t address = start; cursor_left(&all) >= step; address += step) {
        if (object_word(image->file, &all) == 0) continue;
        words++;
        Reference guess = {.address = read_candidate(image, address)};
        if (!guess.address) continue;
        candidates++;
        AddressOdds odds = asm_printer_judge_number(printer, &guess);
        const ObjectSection *target = object_section_at(image->file, guess.address);
        likely +=
            odds == ADDRESS_LIKELY || (odds == ADDRESS_POSSIBLE && target &&
                                       (target->is_writable || string_at(target, guess.address)));
    }
    /* A table of nothing but addresses may point anywhere in the data. */
    return (2 * likely > candidates && likely * MAX_WORDS_PER_POINTER >= words) ||
           (candidates == words && (image->file->is_64_bit || words <= MAX_SMALL_TABLE));
}

ConstantLayout asm_printer_find_layout(const AsmPrinter *printer, uint64_t start, uint64_t size) {
    return (ConstantLayout){start, has_distances(printer, start, size),
                            has_addresses(printer, start, size)};
}

static DataPointer find_relocated(const Image *image, uint64_t address,
                                  const Relocation *relocation) {
    DataPointer pointer = {.size = image_pointer_size(image)};
    if (relocation->type && relocation->type->size) pointer.size = relocation->type->size;
    else if (!relocation->type && image->file->is_relocatable) pointer.size = 4;
    return reference_of_word(image, address, pointer.size, &pointer.target) ? pointer
                                                                            : (DataPointer){0};
}

DataPointer asm_printer_find_pointer(const AsmPrinter *printer, ConstantLayout layout,
                                     uint64_t address) {
    const Image *image = printer->image;
    Reference target = {.has_address = true};
    if (layout.has_distances && find_distance(printer, layout.start, address, &target.address))
        return (DataPointer){target, 4, .is_distance = true};
    Relocation relocation;
    if (image_relocation(image, address, 0, &relocation))
        return find_relocated(image, address, &relocation);
    target.address = layout.has_addresses ? read_candidate(image, address) : 0;
    if (!target.address) return (DataPointer){0};
    /* The last letters of a string, with the zeroes after them, make a small number. */
    Str before = image_bytes(image, address - 1);
    if (address > layout.start && is_text(target.address) && before.size &&
        is_text((uint8_t)before.data[0]) && before.data[0])
        return (DataPointer){0};
    target.is_guess = !is_among_labels(printer, address, target.address);
    if (target.is_guess && asm_printer_judge_number(printer, &target) == ADDRESS_UNLIKELY)
        return (DataPointer){0};
    return (DataPointer){target, .size = image_pointer_size(image)};
}
