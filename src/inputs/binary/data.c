/* Jump tables, constants and strings, by their content. */
#include "inputs/binary/printer.h"

#include "base/hash.h"

#include <inttypes.h>

#define MAX_CONSTANT_SHOWN 512
#define MAX_STRING_SHOWN (4 * KIB)
/* How much is shown of something that the code only takes the address of. */
#define GUESSED_SIZE 16
#define MAX_UNTERMINATED_TEXT 48
#define LEAST_CERTAIN_TEXT 6
/* Past this size, several numbers share a line. */
#define VECTOR_SIZE 64

static void put_directive(AsmPrinter *printer, size_t size) {
    buffer_puts(&printer->line, size == 8   ? "\t.quad\t"
                                : size == 4 ? "\t.long\t"
                                : size == 2 ? "\t.short\t"
                                            : "\t.byte\t");
}

static void end_data_line(AsmPrinter *printer, uint64_t address, size_t size) {
    uint32_t line = asm_printer_end_line(printer, STRATA_NONE);
    /* An object's sections all start at 0, so an offset into another would mislead. */
    if (printer->is_in_data && printer->image->file->is_relocatable) return;
    listing_set_encoding(printer->listing, line, image_shown_address(printer->image, address),
                         (const uint8_t *)image_bytes(printer->image, address).data,
                         printer->is_in_data ? 0 : size);
}

static void put_address(AsmPrinter *printer, uint64_t address) {
    const CodeUnit *unit = disassembly_unit_at(&printer->disassembly, address);
    if (unit && unit->label) asm_printer_put_label(printer, unit);
    else
        asm_printer_put_reference(printer, &(Reference){.has_address = true, .address = address},
                                  NULL);
}

static void put_entry(AsmPrinter *printer, const JumpTable *table, uint64_t target) {
    const Image *image = printer->image;
    put_directive(printer, table->entry_size);
    if (table->shift) buffer_char(&printer->line, '(');
    if (disassembly_unit_at(&printer->disassembly, target)) put_address(printer, target);
    else buffer_puts(&printer->line, ".Lend");
    if (table->origin && table->origin == image->base) {
        buffer_str(&printer->line, str_of(image->architecture->direct[FORM_FROM_BASE].after));
    } else if (table->origin) {
        buffer_char(&printer->line, '-');
        put_address(printer, image_code_address(image, table->origin));
    }
    if (table->shift)
        buffer_printf(&printer->line, ")/%" PRIu64, (uint64_t)1 << (table->shift & 63));
}

uint64_t asm_printer_add_entries(AsmPrinter *printer, const JumpTable *table) {
    uint64_t address = table->address, target;
    for (uint32_t i = 0; i < table->count && jump_table_target(printer->image, table, i, &target);
         i++) {
        put_entry(printer, table, target);
        end_data_line(printer, address, table->entry_size);
        address += table->entry_size;
    }
    return address;
}

uint32_t asm_printer_add_data_unit(AsmPrinter *printer, const CodeUnit *unit, uint32_t position) {
    Buffer *out = &printer->line;
    uint64_t word;
    if (unit->kind == CODE_UNIT_DATA &&
        image_read_raw(printer->image, unit->address, unit->size, &word)) {
        put_directive(printer, unit->size);
        if (!reference_is_set(&unit->reference) ||
            !asm_printer_put_reference(printer, &unit->reference, NULL))
            buffer_decimal(out, word);
    } else {
        put_directive(printer, 1);
        for (size_t i = 0; i < unit->size; i++)
            buffer_printf(out, "%s0x%02x", i ? ", " : "", unit->bytes[i]);
        buffer_printf(out, " %s not a known instruction", printer->image->architecture->comment);
    }
    return asm_printer_end_line(printer, position);
}

/* How much of the start of `bytes` is text. Linux starts each message with SOH and a level. */
static size_t text_size(Str bytes) {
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

static void put_text(Buffer *out, const char *directive, Str text) {
    static const char specials[] = "\"\\\n\t\r", letters[] = "\"\\ntr";
    buffer_printf(out, "\t%s\t\"", directive);
    for (size_t i = 0; i < text.size; i++) {
        const char *special = memchr(specials, text.data[i], sizeof specials - 1);
        if (special) buffer_printf(out, "\\%c", letters[special - specials]);
        else if ((uint8_t)text.data[i] < ' ') buffer_printf(out, "\\%03o", (uint8_t)text.data[i]);
        else buffer_char(out, text.data[i]);
    }
    buffer_char(out, '"');
}

static bool find_pointer(const AsmPrinter *printer, uint64_t address, Reference *pointer) {
    const Image *image = printer->image;
    size_t size = image_pointer_size(image);
    uint64_t word;
    if (address % size) return false;
    if (reference_of_word(image, address, size, pointer)) return true;
    /* Packed relocations leave the address in the word, as a program with a fixed place has it. */
    const ObjectSection *section = object_section_at(image->file, address);
    bool may_be_address = image->file->has_fixed_address ||
                          (section && section->is_writable && image->file->has_packed_relocations);
    if (!may_be_address || !image_read_raw(image, address, size, &word) || word < 0x1000)
        return false;
    *pointer = (Reference){.has_address = true, .is_guess = true, .address = word};
    return object_section_at(image->file, word) != NULL;
}

/* Code that chooses among strings may seem to read a short one as far as a long one, and a table of
 * small numbers may seem to start with one; but it has no more text close behind. */
static bool is_whole_string(const Constant *constant, Str bytes, size_t size) {
    if (size >= LEAST_CERTAIN_TEXT) return true;
    if (size && (constant->address % 2 || text_size(str_take(str_skip(bytes, size + 1), 2)) == 2))
        return true;
    return size + 1 >= constant->reach && (size > 2 || !constant->is_indexed);
}

static bool add_string(AsmPrinter *printer, const Constant *constant, Str bytes) {
    Reference pointer;
    size_t size = text_size(str_take(bytes, MAX_STRING_SHOWN));
    bool ends = size < bytes.size && bytes.data[size] == '\0';
    bool is_string = constant->symbol
                         ? ends && size && size + 1 == constant->size
                         : !constant->size && (ends ? is_whole_string(constant, bytes, size)
                                                    : size >= 8 && size + 1 >= constant->reach);
    if (!is_string || (size < 8 && find_pointer(printer, constant->address, &pointer)))
        return false;
    /* Rust's strings have no end but the length that the code passes. */
    if (!ends && size < MAX_STRING_SHOWN) size = text_size(str_take(bytes, MAX_UNTERMINATED_TEXT));
    put_text(&printer->line, ends ? ".asciz" : ".ascii", str_take(bytes, size));
    end_data_line(printer, constant->address, size);
    return true;
}

static bool add_pointer(AsmPrinter *printer, uint64_t address) {
    Reference pointer;
    if (!find_pointer(printer, address, &pointer)) return false;
    put_directive(printer, image_pointer_size(printer->image));
    if (!asm_printer_put_reference(printer, &pointer, NULL)) {
        printer->line.size = 0;
        return false;
    }
    end_data_line(printer, address, 0);
    return true;
}

/* Adds up to `count` numbers as one line, and returns the address after them. */
static uint64_t add_numbers(AsmPrinter *printer, uint64_t address, uint64_t end, size_t count) {
    size_t size = end - address >= 4 ? 4 : end - address == 2 ? 2 : 1;
    uint64_t start = address, value;
    Reference pointer;
    put_directive(printer, size);
    do {
        if (address > start) buffer_puts(&printer->line, ", ");
        if (size == 4 && printer->image->file->is_relocatable &&
            reference_of_word(printer->image, address, size, &pointer))
            asm_printer_put_reference(printer, &pointer, NULL);
        else if (image_read_raw(printer->image, address, size, &value))
            buffer_printf(&printer->line, "%" PRId64,
                          size == 4 ? sign_extend(value, 4) : (int64_t)value);
        address += size;
    } while (--count && end - address >= size && !find_pointer(printer, address, &pointer));
    end_data_line(printer, start, 0);
    return address;
}

/* What is left out is summed up, so that a comparison still sees a change in it. Pointers vary with
 * the layout, and don't count. */
static void add_remainder(AsmPrinter *printer, uint64_t address, Str rest) {
    size_t stride = image_pointer_size(printer->image);
    uint64_t hash = 0;
    Reference pointer;
    for (size_t at = 0; at < rest.size; at += stride)
        if (!find_pointer(printer, address + at, &pointer))
            hash = hash_combine(hash, hash_str(str_take(str_skip(rest, at), stride)));
    buffer_printf(&printer->line,
                  "\t.skip\t%zu, 0x%08" PRIx32 " %s bytes left out, and their checksum", rest.size,
                  (uint32_t)hash, printer->image->architecture->comment);
    end_data_line(printer, address, 0);
}

/* Something of unknown size ends no later than where anything else starts. */
static uint64_t guess_size(const AsmPrinter *printer, const Constant *constant) {
    uint64_t end = constant->address + GUESSED_SIZE;
    range_map_limit(&module_symbols(printer->binary->module, SYMBOLS_OF_DATA)->by_address,
                    constant->address, &end);
    uint64_t next = constant->address + 1;
    while (next < end && !map_find(&printer->data_by_address, next) &&
           !disassembly_table_at(&printer->disassembly, next))
        next++;
    return next - constant->address;
}

static void add_constant(AsmPrinter *printer, Constant constant) {
    Str bytes = image_bytes(printer->image, constant.address);
    size_t pointer_size = image_pointer_size(printer->image);
    asm_printer_put_constant_name(printer, &constant);
    buffer_char(&printer->line, ':');
    asm_printer_end_line(printer, STRATA_NONE);
    if (add_string(printer, &constant, bytes) || constant.is_pointed_to) return;

    uint64_t size = MAX(constant.size, constant.reach);
    bytes = str_take(bytes, size ? size : guess_size(printer, &constant));
    uint64_t address = constant.address,
             end =
                 address + (bytes.size > MAX_CONSTANT_SHOWN ? MAX_CONSTANT_SHOWN / 2 : bytes.size);
    while (address < end) {
        if (end - address >= pointer_size && add_pointer(printer, address)) address += pointer_size;
        else address = add_numbers(printer, address, end, bytes.size > VECTOR_SIZE ? 8 : 1);
    }
    if (bytes.size > MAX_CONSTANT_SHOWN)
        add_remainder(printer, end, str_skip(bytes, end - constant.address));
}

static void begin_data(AsmPrinter *printer) {
    if (!printer->is_in_data)
        listing_begin_section(printer->listing, STRATA_SECTION_DATA, (Str){0}, STRATA_NONE);
    printer->is_in_data = true;
}

void asm_printer_add_data_section(AsmPrinter *printer) {
    for (size_t i = 0; i < printer->disassembly.tables.count; i++) {
        const JumpTable *table = &printer->disassembly.tables.items[i];
        if (disassembly_unit_at(&printer->disassembly, table->address)) continue;
        begin_data(printer);
        asm_printer_put_table_name(printer, table);
        buffer_char(&printer->line, ':');
        asm_printer_end_line(printer, STRATA_NONE);
        asm_printer_add_entries(printer, table);
    }
    /* This list grows with the strings that its items point to. */
    for (size_t i = 0; i < printer->data.count; i++) {
        begin_data(printer);
        add_constant(printer, printer->data.items[i]);
    }
    printer->is_in_data = false;
}
