/* Jump tables, constants and strings, by their content. */
#include "inputs/binary/printer/printer.h"

#include "base/hash.h"
#include "base/text/word_set.h"
#include "names/names.h"

#include <inttypes.h>

/* How much is shown of something that the code only takes the address of. */
#define GUESSED_SIZE 16
#define MAX_UNTERMINATED_TEXT 48
#define LEAST_CERTAIN_TEXT 6
#define LEAST_WIDE_TEXT 4
/* Past this size, several numbers share a line. */
#define VECTOR_SIZE 64

static bool calls_copier(AsmPrinter *printer, const CodeItem *call) {
    Reference callee = asm_printer_find_callee(printer, call);
    const BinaryFunction *function =
        callee.has_address ? asm_printer_function_at(printer, callee.address) : NULL;
    Str name = name_without_version(str_of(function ? function->name : callee.symbol));
    return word_matches(name, "memcpy memmove memcmp bcmp __memcpy_chk __aeabi_memcpy*");
}

void asm_printer_measure_copies(AsmPrinter *printer) {
    for (size_t i = 0; i < printer->disassembly.copies.count; i++) {
        BlockCopy copy = printer->disassembly.copies.items[i];
        if (copy.copier->facts.flow != FLOW_CALL || calls_copier(printer, copy.copier))
            copy.source->reference.reach = MAX(copy.source->reference.reach, copy.reach);
    }
}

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
    const CodeItem *item = disassembly_item_at(&printer->disassembly, address);
    if (item && item->label) asm_printer_put_label(printer, item);
    else
        asm_printer_put_reference(printer, &(Reference){.has_address = true, .address = address},
                                  NULL);
}

static void put_entry(AsmPrinter *printer, const JumpTable *table, uint64_t target) {
    const Image *image = printer->image;
    put_directive(printer, table->entry_size);
    if (table->shift) buffer_char(&printer->line, '(');
    if (disassembly_item_at(&printer->disassembly, target)) put_address(printer, target);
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

static void add_left_out(AsmPrinter *printer, uint64_t address, uint64_t size, uint32_t checksum) {
    buffer_printf(&printer->line,
                  "\t.skip\t%" PRIu64 ", 0x%08" PRIx32 " %s bytes left out, and their checksum",
                  size, checksum, printer->image->architecture->comment);
    end_data_line(printer, address, 0);
}

static bool is_start_of_another(const AsmPrinter *printer, uint64_t address) {
    return map_find(&printer->data_by_address, address) ||
           disassembly_table_at(&printer->disassembly, address);
}

/* Sums up which instructions the rest of a long table leads to, so that a comparison still sees a
 * change there. */
static void add_unread_entries(AsmPrinter *printer, const JumpTable *table) {
    const Disassembly *disassembly = &printer->disassembly;
    uint64_t start = table->address + (uint64_t)table->count * table->entry_size, sum = 0, target;
    uint32_t end = table->count;
    for (; end < UINT32_MAX && jump_table_target(printer->image, table, end, &target); end++) {
        const CodeItem *item = disassembly_item_at(disassembly, target);
        if (!item ||
            is_start_of_another(printer, table->address + (uint64_t)end * table->entry_size))
            break;
        sum = hash_combine(sum, disassembly_item_number(disassembly, item));
    }
    add_left_out(printer, start, (uint64_t)(end - table->count) * table->entry_size, (uint32_t)sum);
}

uint64_t asm_printer_add_entries(AsmPrinter *printer, const JumpTable *table) {
    uint64_t address = table->address, target;
    for (uint32_t i = 0; i < table->count && jump_table_target(printer->image, table, i, &target);
         i++) {
        put_entry(printer, table, target);
        end_data_line(printer, address, table->entry_size);
        address += table->entry_size;
    }
    if (table->is_cut) add_unread_entries(printer, table);
    return address;
}

uint32_t asm_printer_add_data_item(AsmPrinter *printer, const CodeItem *item, uint32_t position) {
    Buffer *out = &printer->line;
    uint64_t word;
    if (item->kind == CODE_ITEM_DATA &&
        image_read_raw(printer->image, item->address, item->size, &word)) {
        put_directive(printer, item->size);
        if (!reference_is_set(&item->reference) ||
            !asm_printer_put_reference(printer, &item->reference, NULL))
            buffer_decimal(out, word);
    } else {
        put_directive(printer, 1);
        for (size_t i = 0; i < item->size; i++)
            buffer_printf(out, "%s0x%02x", i ? ", " : "", item->bytes[i]);
        buffer_printf(out, " %s not a known instruction", printer->image->architecture->comment);
        if (item->reference.symbol && *item->reference.symbol) {
            buffer_puts(out, "; it refers to ");
            asm_printer_put_symbol(printer, item->reference.symbol);
        }
    }
    return asm_printer_end_line(printer, position);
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

/* Whether `size` bytes of text and a NUL are a string, and not the start of a table of small
 * numbers. How far the code reads is weak evidence, since code that chooses among strings seems to
 * read each as far as the longest. More text close behind is strong evidence. */
static bool is_whole_string(const Constant *constant, Str bytes, size_t size) {
    if (size >= LEAST_CERTAIN_TEXT) return true;
    if (size &&
        (constant->address % 2 || leading_text_size(str_take(str_skip(bytes, size + 1), 2)) == 2))
        return true;
    return size + 1 >= constant->reach && (size > 2 || !constant->is_indexed);
}

/* A short string and the zeroes after it may be a pointer's bytes. */
static bool starts_with_pointer(const AsmPrinter *printer, uint64_t address, bool is_terminated) {
    ConstantLayout layout =
        asm_printer_find_layout(printer, address, image_pointer_size(printer->image));
    DataPointer pointer = asm_printer_find_pointer(printer, layout, address);
    return pointer.size && (!pointer.target.is_guess || !is_terminated ||
                            asm_printer_judge_number(printer, &pointer.target) == ADDRESS_LIKELY);
}

bool asm_printer_find_sure_string(const AsmPrinter *printer, uint64_t address, Str *text) {
    Str bytes = image_bytes(printer->image, address);
    size_t size = leading_text_size(str_take(bytes, MAX_STRING_SHOWN));
    Constant widest = {address, .reach = UINT32_MAX, .is_indexed = true};
    *text = str_take(bytes, size);
    return size < bytes.size && bytes.data[size] == '\0' && is_whole_string(&widest, bytes, size) &&
           (size >= 8 || !starts_with_pointer(printer, address, true));
}

/* The end of a long string is summed up, so that a comparison still sees a change in it. */
static bool add_long_string(AsmPrinter *printer, const Constant *constant, Str bytes) {
    if (constant->symbol || constant->size) return false;
    size_t size = leading_text_size(bytes);
    if (size <= MAX_STRING_SHOWN || size == bytes.size || bytes.data[size] != '\0') return false;
    size_t shown = leading_text_size(str_take(bytes, MAX_STRING_SHOWN));
    put_text(&printer->line, ".ascii", str_take(bytes, shown));
    end_data_line(printer, constant->address, shown);
    Str rest = str_skip(str_take(bytes, size + 1), shown);
    add_left_out(printer, constant->address + shown, rest.size, (uint32_t)hash_str(rest));
    return true;
}

/* LLVM gives a constant with no symbol a section to itself, named after its label, as it does all
 * of Rust's. An object then tells its size; otherwise this is 0. */
static uint64_t size_of_own_section(const AsmPrinter *printer, const Constant *constant) {
    const ObjectFile *file = printer->image->file;
    if (!file->is_relocatable || constant->symbol || constant->size) return 0;
    const ObjectSection *section = object_section_at(file, constant->address);
    bool is_own = section && section->address == constant->address &&
                  str_contains(str_of(section->name), "..L");
    return is_own ? section->bytes.size : 0;
}

static bool add_string(AsmPrinter *printer, const Constant *constant, Str bytes) {
    size_t size = leading_text_size(str_take(bytes, MAX_STRING_SHOWN));
    bool ends = size < bytes.size && bytes.data[size] == '\0';
    bool is_string = constant->symbol
                         ? ends && size && size + 1 == constant->size
                         : !constant->size && (ends ? is_whole_string(constant, bytes, size)
                                                    : size >= 8 && size + 1 >= constant->reach);
    if (!is_string || (size < 8 && starts_with_pointer(printer, constant->address, ends)))
        return false;
    /* Rust's strings have no end but the length that the code passes. */
    uint64_t own_size = size_of_own_section(printer, constant);
    if (!ends && size < own_size) return false;
    if (!ends && !own_size && size < MAX_STRING_SHOWN)
        size = leading_text_size(str_take(bytes, MAX_UNTERMINATED_TEXT));
    put_text(&printer->line, ends ? ".asciz" : ".ascii", str_take(bytes, size));
    end_data_line(printer, constant->address, size);
    return true;
}

static bool add_pointer(AsmPrinter *printer, const Constant *constant, uint64_t address,
                        const DataPointer *pointer) {
    put_directive(printer, pointer->size);
    if (!asm_printer_put_reference(printer, &pointer->target, NULL)) {
        printer->line.size = 0;
        return false;
    }
    if (pointer->is_distance) {
        buffer_char(&printer->line, '-');
        asm_printer_put_constant_name(printer, constant);
    }
    end_data_line(printer, address, 0);
    return true;
}

/* Adds up to `count` numbers as one line, and returns the address after them. */
static uint64_t add_numbers(AsmPrinter *printer, ConstantLayout layout, uint64_t address,
                            uint64_t end, size_t count) {
    size_t size = end - address >= 4 ? 4 : end - address == 2 ? 2 : 1;
    uint64_t start = address, value;
    put_directive(printer, size);
    do {
        if (address > start) buffer_puts(&printer->line, ", ");
        if (image_read_raw(printer->image, address, size, &value))
            buffer_printf(&printer->line, "%" PRId64,
                          size == 4 ? sign_extend(value, 4) : (int64_t)value);
        address += size;
    } while (--count && end - address >= size &&
             !asm_printer_find_pointer(printer, layout, address).size);
    end_data_line(printer, start, 0);
    return address;
}

static void add_checksum(AsmPrinter *printer, uint64_t start, uint64_t size, uint64_t skipped) {
    add_left_out(printer, start + skipped, size - skipped,
                 asm_printer_checksum(printer, start, size, skipped));
}

/* A jump table that the tracer missed goes on for as long as it leads into the function. */
static uint64_t extend_table(const AsmPrinter *printer, uint64_t start, uint64_t size) {
    ConstantLayout layout = asm_printer_find_layout(printer, start, size);
    for (; !is_start_of_another(printer, start + size); size += sizeof(uint32_t)) {
        DataPointer entry = asm_printer_find_pointer(printer, layout, start + size);
        if (!entry.is_distance || !disassembly_item_at(&printer->disassembly, entry.target.address))
            break;
    }
    return size;
}

/* The size of a string of 2-byte or 4-byte characters with its terminator, or 0. It must start as
 * ASCII text does, and may go on with any character of Unicode. */
static uint64_t wide_string_size(const Image *image, uint64_t address) {
    for (size_t unit = 2; unit <= 4 && address % unit == 0; unit *= 2) {
        Cursor text = object_cursor(image->file, image_bytes(image, address));
        for (size_t count = 0; cursor_left(&text) >= unit && count < MAX_STRING_SHOWN; count++) {
            uint64_t c = cursor_unsigned(&text, unit);
            if (c == 0 && count >= LEAST_WIDE_TEXT) return (count + 1) * unit;
            if (c<' ' ? !is_space((char)c) : c>(count < LEAST_WIDE_TEXT ? '~' : 0x10ffff)) break;
        }
    }
    return 0;
}

/* Something of unknown size ends no later than where anything else starts. */
static uint64_t guess_size(const AsmPrinter *printer, const Constant *constant) {
    uint64_t end = constant->address + GUESSED_SIZE;
    range_map_limit(&module_symbols(printer->binary->module, SYMBOLS_OF_DATA)->by_address,
                    constant->address, &end);
    uint64_t next = constant->address + 1;
    while (next < end && !is_start_of_another(printer, next)) next++;
    uint64_t size = next - constant->address;
    return size == GUESSED_SIZE && constant->is_indexed
               ? extend_table(printer, constant->address, size)
               : size;
}

/* Cuts a table's size short where a table of distances starts. A mask on an index may allow more
 * entries than there are, and what follows is often another function's jump table, whose content
 * depends on the layout. */
static uint64_t stop_at_distances(const AsmPrinter *printer, uint64_t start, uint64_t size) {
    if (printer->image->file->is_relocatable || size > MAX_CONSTANT_SHOWN) return size;
    for (uint64_t at = align_up(start, 4); at < start + size; at += 4)
        if (asm_printer_find_layout(printer, at, GUESSED_SIZE).has_distances)
            return at == start ? size : at - start;
    return size;
}

static void add_constant(AsmPrinter *printer, Constant constant) {
    Str bytes = image_bytes(printer->image, constant.address);
    asm_printer_put_constant_name(printer, &constant);
    buffer_char(&printer->line, ':');
    asm_printer_end_line(printer, STRATA_NONE);
    if (!constant.symbol && !constant.size && !constant.reach && !constant.is_indexed)
        constant.size = wide_string_size(printer->image, constant.address);
    if (add_long_string(printer, &constant, bytes) || add_string(printer, &constant, bytes)) return;
    if (constant.is_pointed_to) {
        if (constant.size)
            add_checksum(printer, constant.address, MIN(constant.size, bytes.size), 0);
        return;
    }
    uint64_t size = size_of_own_section(printer, &constant) ?: MAX(constant.size, constant.reach);
    size = MIN(bytes.size, size ? size : guess_size(printer, &constant));
    if (!constant.symbol && !constant.size && constant.is_indexed)
        size = stop_at_distances(printer, constant.address, size);
    uint64_t address = constant.address,
             end = address + (size > MAX_CONSTANT_SHOWN ? MAX_CONSTANT_SHOWN / 2 : size);
    ConstantLayout layout = asm_printer_layout_of(printer, address, size);
    /* What one instruction loads whole, such as a vector, is no table. */
    if (!constant.symbol && constant.size && !printer->image->file->is_relocatable)
        layout.has_distances = false;
    while (address < end) {
        DataPointer pointer = asm_printer_find_pointer(printer, layout, address);
        if (pointer.size && pointer.size <= end - address &&
            add_pointer(printer, &constant, address, &pointer))
            address += pointer.size;
        else address = add_numbers(printer, layout, address, end, size > VECTOR_SIZE ? 8 : 1);
    }
    if (size > MAX_CONSTANT_SHOWN)
        add_checksum(printer, constant.address, size, end - constant.address);
}

static void begin_data(AsmPrinter *printer) {
    if (!printer->is_in_data)
        listing_begin_section(printer->listing, STRATA_SECTION_DATA, (Str){0}, STRATA_NONE);
    printer->is_in_data = true;
}

void asm_printer_add_data_section(AsmPrinter *printer) {
    for (size_t i = 0; i < printer->disassembly.tables.count; i++) {
        const JumpTable *table = &printer->disassembly.tables.items[i];
        if (disassembly_item_at(&printer->disassembly, table->address)) continue;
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
