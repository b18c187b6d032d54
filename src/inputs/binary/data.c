/* Jump tables, constants and strings, by their content. */
#include "inputs/binary/writer.h"

#include "base/hash.h"

#include <inttypes.h>

#define MAX_DATUM_SHOWN 512
#define MAX_STRING_SHOWN (4 * KIB)
/* How much is shown of something that the code only takes the address of. */
#define GUESSED_SIZE 16
#define MAX_UNTERMINATED_TEXT 48
#define LEAST_CERTAIN_TEXT 6
/* Past this size, several numbers share a line. */
#define VECTOR_SIZE 64
#define SECTION_RELR 19

static void put_directive(Writer *writer, size_t size) {
    buffer_puts(&writer->line, size == 8   ? "\t.quad\t"
                               : size == 4 ? "\t.long\t"
                               : size == 2 ? "\t.short\t"
                                           : "\t.byte\t");
}

static void end_data_line(Writer *writer, uint64_t address, size_t size) {
    uint32_t line = writer_end_line(writer, STRATA_NONE);
    /* An object's sections all start at 0, so an offset into another would mislead. */
    if (writer->is_in_data && writer->image->file->type == ET_REL) return;
    listing_set_encoding(writer->listing, line, image_shown_address(writer->image, address),
                         (const uint8_t *)image_bytes(writer->image, address).data,
                         writer->is_in_data ? 0 : size);
}

static void put_address(Writer *writer, uint64_t address) {
    const Step *step = body_step_at(&writer->body, address);
    if (step && step->label) writer_put_label(writer, step);
    else writer_put_reference(writer, &(Reference){.has_address = true, .address = address}, NULL);
}

static void put_entry(Writer *writer, const JumpTable *table, uint64_t target) {
    const Image *image = writer->image;
    put_directive(writer, table->entry_size);
    if (table->shift) buffer_char(&writer->line, '(');
    if (body_step_at(&writer->body, target)) put_address(writer, target);
    else buffer_puts(&writer->line, ".Lend");
    if (table->origin && table->origin == image->base) {
        buffer_str(&writer->line, str_of(image->architecture->direct[FORM_FROM_BASE].after));
    } else if (table->origin) {
        buffer_char(&writer->line, '-');
        put_address(writer, image_code_address(image, table->origin));
    }
    if (table->shift)
        buffer_printf(&writer->line, ")/%" PRIu64, (uint64_t)1 << (table->shift & 63));
}

uint64_t writer_add_entries(Writer *writer, const JumpTable *table) {
    uint64_t address = table->address, target;
    for (uint32_t i = 0; i < table->count && jump_table_target(writer->image, table, i, &target);
         i++) {
        put_entry(writer, table, target);
        end_data_line(writer, address, table->entry_size);
        address += table->entry_size;
    }
    return address;
}

uint32_t writer_add_data_step(Writer *writer, const Step *step, uint32_t position) {
    Buffer *out = &writer->line;
    uint64_t word;
    if (step->kind == STEP_DATA &&
        image_read_raw(writer->image, step->address, step->size, &word)) {
        put_directive(writer, step->size);
        if (!reference_is_set(&step->reference) ||
            !writer_put_reference(writer, &step->reference, NULL))
            buffer_decimal(out, word);
    } else {
        put_directive(writer, 1);
        for (size_t i = 0; i < step->size; i++)
            buffer_printf(out, "%s0x%02x", i ? ", " : "", step->bytes[i]);
        buffer_printf(out, " %s not a known instruction", writer->image->architecture->comment);
    }
    return writer_end_line(writer, position);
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

static bool find_pointer(const Writer *writer, uint64_t address, Reference *pointer) {
    const Image *image = writer->image;
    size_t size = image_pointer_size(image);
    uint64_t word;
    if (address % size) return false;
    if (reference_of_word(image, address, size, pointer)) return true;
    /* Packed relocations leave the address in the word, as a program with a fixed place has it. */
    const ElfSection *section = elf_section_at(image->file, address);
    bool may_be_address =
        image->file->type == ET_EXEC ||
        (section && section->flags & SHF_WRITE && elf_section_of_type(image->file, SECTION_RELR));
    if (!may_be_address || !image_read_raw(image, address, size, &word) || word < 0x1000)
        return false;
    *pointer = (Reference){.has_address = true, .is_guess = true, .address = word};
    return elf_section_at(image->file, word) != NULL;
}

/* Code that chooses among strings may seem to read a short one as far as a long one, and a table of
 * small numbers may seem to start with one; but it has no more text close behind. */
static bool is_whole_string(const Datum *datum, Str bytes, size_t size) {
    if (size >= LEAST_CERTAIN_TEXT) return true;
    if (size && (datum->address % 2 || text_size(str_take(str_skip(bytes, size + 1), 2)) == 2))
        return true;
    return size + 1 >= datum->reach && (size > 2 || !datum->is_indexed);
}

static bool add_string(Writer *writer, const Datum *datum, Str bytes) {
    Reference pointer;
    size_t size = text_size(str_take(bytes, MAX_STRING_SHOWN));
    bool ends = size < bytes.size && bytes.data[size] == '\0';
    bool is_string = datum->symbol ? ends && size && size + 1 == datum->size
                                   : !datum->size && (ends ? is_whole_string(datum, bytes, size)
                                                           : size >= 8 && size + 1 >= datum->reach);
    if (!is_string || (size < 8 && find_pointer(writer, datum->address, &pointer))) return false;
    /* Rust's strings have no end but the length that the code passes. */
    if (!ends && size < MAX_STRING_SHOWN) size = text_size(str_take(bytes, MAX_UNTERMINATED_TEXT));
    put_text(&writer->line, ends ? ".asciz" : ".ascii", str_take(bytes, size));
    end_data_line(writer, datum->address, size);
    return true;
}

static bool add_pointer(Writer *writer, uint64_t address) {
    Reference pointer;
    if (!find_pointer(writer, address, &pointer)) return false;
    put_directive(writer, image_pointer_size(writer->image));
    if (!writer_put_reference(writer, &pointer, NULL)) {
        writer->line.size = 0;
        return false;
    }
    end_data_line(writer, address, 0);
    return true;
}

/* Adds up to `count` numbers as one line, and returns the address after them. */
static uint64_t add_numbers(Writer *writer, uint64_t address, uint64_t end, size_t count) {
    size_t size = end - address >= 4 ? 4 : end - address == 2 ? 2 : 1;
    uint64_t start = address, value;
    Reference pointer;
    put_directive(writer, size);
    do {
        if (address > start) buffer_puts(&writer->line, ", ");
        if (size == 4 && writer->image->file->type == ET_REL &&
            reference_of_word(writer->image, address, size, &pointer))
            writer_put_reference(writer, &pointer, NULL);
        else if (image_read_raw(writer->image, address, size, &value))
            buffer_printf(&writer->line, "%" PRId64,
                          size == 4 ? sign_extend(value, 4) : (int64_t)value);
        address += size;
    } while (--count && end - address >= size && !find_pointer(writer, address, &pointer));
    end_data_line(writer, start, 0);
    return address;
}

/* What is left out is summed up, so that a comparison still sees a change in it. Pointers vary with
 * the layout, and don't count. */
static void add_remainder(Writer *writer, uint64_t address, Str rest) {
    size_t step = image_pointer_size(writer->image);
    uint64_t hash = 0;
    Reference pointer;
    for (size_t at = 0; at < rest.size; at += step)
        if (!find_pointer(writer, address + at, &pointer))
            hash = hash_combine(hash, hash_str(str_take(str_skip(rest, at), step)));
    buffer_printf(&writer->line,
                  "\t.skip\t%zu, 0x%08" PRIx32 " %s bytes left out, and their checksum", rest.size,
                  (uint32_t)hash, writer->image->architecture->comment);
    end_data_line(writer, address, 0);
}

/* Something of unknown size ends no later than where anything else starts. */
static uint64_t guess_size(const Writer *writer, const Datum *datum) {
    uint64_t end = datum->address + GUESSED_SIZE;
    range_map_limit(&module_symbols(writer->binary->module, SYMBOLS_OF_DATA)->by_address,
                    datum->address, &end);
    uint64_t next = datum->address + 1;
    while (next < end && !map_find(&writer->data_by_address, next) &&
           !body_table_at(&writer->body, next))
        next++;
    return next - datum->address;
}

static void add_datum(Writer *writer, Datum datum) {
    Str bytes = image_bytes(writer->image, datum.address);
    size_t pointer_size = image_pointer_size(writer->image);
    writer_put_datum_name(writer, &datum);
    buffer_char(&writer->line, ':');
    writer_end_line(writer, STRATA_NONE);
    if (add_string(writer, &datum, bytes) || datum.is_pointed_to) return;

    uint64_t size = MAX(datum.size, datum.reach);
    bytes = str_take(bytes, size ? size : guess_size(writer, &datum));
    uint64_t address = datum.address,
             end = address + (bytes.size > MAX_DATUM_SHOWN ? MAX_DATUM_SHOWN / 2 : bytes.size);
    while (address < end) {
        if (end - address >= pointer_size && add_pointer(writer, address)) address += pointer_size;
        else address = add_numbers(writer, address, end, bytes.size > VECTOR_SIZE ? 8 : 1);
    }
    if (bytes.size > MAX_DATUM_SHOWN)
        add_remainder(writer, end, str_skip(bytes, end - datum.address));
}

static void begin_data(Writer *writer) {
    if (!writer->is_in_data)
        listing_begin_section(writer->listing, STRATA_SECTION_DATA, (Str){0}, STRATA_NONE);
    writer->is_in_data = true;
}

void writer_add_data_section(Writer *writer) {
    for (size_t i = 0; i < writer->body.tables.count; i++) {
        const JumpTable *table = &writer->body.tables.items[i];
        if (body_step_at(&writer->body, table->address)) continue;
        begin_data(writer);
        writer_put_table_name(writer, table);
        buffer_char(&writer->line, ':');
        writer_end_line(writer, STRATA_NONE);
        writer_add_entries(writer, table);
    }
    /* This list grows with the strings that its items point to. */
    for (size_t i = 0; i < writer->data.count; i++) {
        begin_data(writer);
        add_datum(writer, writer->data.items[i]);
    }
    writer->is_in_data = false;
}
