/* What becomes of an exception from each call, by the function's exception table. */
#include "inputs/binary/printer/printer.h"

#include "base/hash.h"
#include "inputs/exceptions.h"

typedef struct {
    const AsmPrinter *printer;
    ExceptionTable table;
    Buffer action; /* of the last site that was described */
} PartHandlers;

/* What a word points to. A null pointer has neither an address nor a symbol. */
static Reference read_pointer(const Image *image, uint64_t place, size_t size, bool is_distance) {
    Reference pointer = {0};
    uint64_t word;
    if (!image_read(image, place, size, &word)) reference_of_word(image, place, size, &pointer);
    else if (word)
        pointer = (Reference){
            .has_address = true,
            .address =
                is_distance ? image_wrap(image, place + (uint64_t)sign_extend(word, size)) : word};
    return pointer;
}

static Reference follow(const Image *image, uint64_t place) {
    return read_pointer(image, place, image_pointer_size(image), false);
}

/* In a stripped file a typeinfo has no symbol, but its second word points to its mangled name. A
 * `*` before that name marks a local type. */
static void name_typeinfo(const Image *image, uint64_t address, Buffer *out) {
    Reference name = follow(image, address + image_pointer_size(image));
    Str text = name.has_address ? image_bytes(image, name.address) : str_of(name.symbol);
    str_consume(&text, name.has_address ? "*" : "_ZTS");
    buffer_puts(out, "_ZTI");
    buffer_str(out, str_take(text, leading_text_size(str_take(text, MAX_STRING_SHOWN))));
}

static void name_type(const void *context, uint64_t number, Buffer *out) {
    const PartHandlers *handlers = context;
    const ExceptionTable *table = &handlers->table;
    const Image *image = handlers->printer->image;
    Reference type = read_pointer(image, table->types_end - number * table->type_size,
                                  table->type_size, table->types_are_distances);
    if (table->types_are_indirect && type.has_address) type = follow(image, type.address);
    if (!type.has_address) {
        buffer_str(out, str_of(type.symbol));
        return;
    }
    const Symbol *symbol = asm_printer_variable_at(handlers->printer, type.address);
    if (symbol) buffer_puts(out, symbol->name);
    else name_typeinfo(image, type.address, out);
}

/* False if the part has no table. Deinitialise it either way. */
static bool part_handlers_init(PartHandlers *handlers, AsmPrinter *printer,
                               const BinaryFunction *part) {
    *handlers = (PartHandlers){.printer = printer};
    return exception_tables_read(&printer->binary->exception_tables, printer->image->file,
                                 part->address, &handlers->table,
                                 &printer->disassembly.arena.failed);
}

static void part_handlers_deinit(PartHandlers *handlers, AsmPrinter *printer) {
    printer->disassembly.arena.failed |= handlers->action.failed;
    array_deinit(&handlers->table.sites);
    buffer_deinit(&handlers->action);
}

static Str describe(PartHandlers *handlers, const CallSite *site) {
    handlers->action.size = 0;
    exception_actions_describe(&(ExceptionActions){handlers->table.actions, name_type, handlers},
                               site->action, &handlers->action);
    return buffer_view(&handlers->action);
}

static void add_calls(AsmPrinter *printer, PartHandlers *handlers, const BinaryFunction *part) {
    const Disassembly *disassembly = &printer->disassembly;
    const CodeItem *last = array_last(&disassembly->items);
    const CallSite *sites = handlers->table.sites.items;
    size_t count = handlers->table.sites.count, i = 0;
    for (const CodeItem *item = disassembly_item_at(disassembly, part->address);
         item && item <= last && item->address - part->address < part->size; item++) {
        if (item->facts.flow != FLOW_CALL) continue;
        while (i < count && sites[i].end <= item->address) i++;
        if (handlers->table.is_unreadable) {
            listing_add_handler(printer->listing, item->line, STRATA_NONE, (Str){0});
        } else if (i == count || item->address < sites[i].start) {
            listing_add_handler(printer->listing, item->line, STRATA_NONE,
                                STR(EXCEPTION_TERMINATES));
        } else if (sites[i].landing_pad) {
            const CodeItem *pad = disassembly_item_at(disassembly, sites[i].landing_pad);
            listing_add_handler(printer->listing, item->line, pad ? pad->line : STRATA_NONE,
                                describe(handlers, &sites[i]));
        }
    }
}

void asm_printer_add_handlers(AsmPrinter *printer) {
    if (printer->disassembly.items.count == 0) return;
    for (const BinaryFunction *part = printer->function->first_alias; part;
         part = part->next_part) {
        PartHandlers handlers;
        if (part_handlers_init(&handlers, printer, part)) add_calls(printer, &handlers, part);
        part_handlers_deinit(&handlers, printer);
    }
}

uint64_t asm_printer_hash_handlers(AsmPrinter *printer, const BinaryFunction *part) {
    PartHandlers handlers;
    uint64_t hash = part_handlers_init(&handlers, printer, part);
    for (size_t i = 0; i < handlers.table.sites.count; i++) {
        const CallSite *site = &handlers.table.sites.items[i];
        hash = hash_combine(hash_combine(hash, site->start - part->address),
                            site->end - part->address);
        if (site->landing_pad)
            hash = hash_combine(hash_combine(hash, site->landing_pad - part->address),
                                hash_str(describe(&handlers, site)));
    }
    part_handlers_deinit(&handlers, printer);
    return hash;
}
