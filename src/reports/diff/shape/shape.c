#include "reports/diff/shape/shape.h"

#include "base/hash.h"
#include "ir/diff/digest.h"
#include "names/address_names.h"

const IrExcerptEntry *part_ir_excerpt(const Part *part) {
    if (part->first_line == part->end_line) return NULL;
    return ir_excerpt_set_find(&part->listing->ir_excerpts, part->first_line);
}

void listing_warn_of_missing_data(const Listing *listing, const Task *task) {
    const IrExcerptSet *set = &listing->ir_excerpts;
    if (set->entries.count)
        ir_warn_of_missing_blobs(ir_excerpt_entry_program(set->entries.items), task);
}

void shape_fill(Shape *shape, Part part, Convention *convention) {
    shape->part = part;
    shape->order.count = shape->items.count = shape->uses.count = 0;
    shape->claimed_uses = shape->code_count = 0;
    for (size_t i = 0; i < KEY_COUNT; i++) shape->keys[i].count = 0;
    if (part.first_line == part.end_line) return;
    if (syntax_is_assembly(part.listing->syntax)) shape_read_assembly(shape, convention);
    else shape_read_text(shape);
}

void shape_deinit(Shape *shape) {
    array_deinit(&shape->order);
    array_deinit(&shape->items);
    for (size_t i = 0; i < KEY_COUNT; i++) array_deinit(&shape->keys[i]);
    array_deinit(&shape->uses);
}

static uint64_t digest_ir(Shape *shape, const IrExcerptEntry *entry) {
    IrProgram *excerpt = ir_excerpt_entry_open(entry);
    uint64_t digest = 0;
    Error error = {0};
    /* One that is over a limit gets a digest of its own, and comparing it then says so. */
    if (excerpt && !ir_digest((IrPart){excerpt, 0}, (IrCompareOptions){0}, &digest, &error))
        digest = (uintptr_t)entry;
    shape->failed |= !excerpt || error.status == STRATA_NO_MEMORY;
    strata_ir_program_destroy(excerpt);
    return digest;
}

/* A numbered name or an address is hashed as the place of its first use, so that renumbering
 * changes nothing. */
uint64_t shape_digest(Shape *shape, Part part) {
    const IrExcerptEntry *excerpt = part_ir_excerpt(&part);
    if (excerpt) {
        shape->part = part;
        return digest_ir(shape, excerpt);
    }
    shape_fill(shape, part, NULL);
    uint64_t digest = 0;
    for (size_t i = 0; i < shape->keys[KEY_CONTENT].count; i++)
        digest = hash_combine(digest, shape->keys[KEY_CONTENT].items[i]);
    for (size_t i = 0; i < shape->items.count; i++) {
        const ShapeItem *item = &shape->items.items[i];
        if (item->handler && item->handler->action)
            digest = hash_combine(hash_combine(digest, (uint64_t)i << 32 | item->landing_pad),
                                  hash_str(str_of(item->handler->action)));
    }
    Map first_uses = {0};
    for (size_t i = 0; i < shape->uses.count; i++) {
        const ShapeUse *use = &shape->uses.items[i];
        bool is_first = false;
        bool is_counted = use->kind == USE_NAME || use->kind == USE_ADDRESS;
        MapValue *first = is_counted ? map_insert(&first_uses, use->value, &is_first) : NULL;
        shape->failed |= is_counted && !first;
        if (first && is_first) first->number = i;
        digest = hash_combine(digest, first ? first->number : use->value);
    }
    map_deinit(&first_uses);
    return digest;
}

void shape_add_line(Shape *shape, uint32_t line) {
    shape->failed |= !array_push(&shape->order, line);
}

void shape_add_use(Shape *shape, UseKind kind, uint64_t value, Access access) {
    shape->failed |=
        !array_push(&shape->uses, (ShapeUse){value, (uint8_t)kind, .access = (uint8_t)access});
}

void shape_add_register(Shape *shape, const RegisterUse *use) {
    ShapeUse added = {use->family, USE_REGISTER, use->access, use->size, use->is_partial};
    shape->failed |= !array_push(&shape->uses, added);
}

void shape_add_item(Shape *shape, const uint64_t keys[KEY_COUNT]) {
    ShapeItem item = {(uint32_t)shape->order.count - 1, shape->claimed_uses,
                      (uint32_t)shape->uses.count - shape->claimed_uses,
                      .landing_pad = STRATA_NONE};
    shape->claimed_uses += item.use_count;
    shape->failed |= !array_push(&shape->items, item);
    for (size_t i = 0; i < KEY_COUNT; i++) shape->failed |= !array_push(&shape->keys[i], keys[i]);
}

bool name_is_an_address(Str name) {
    uint64_t address;
    return address_name_parse(name, &address);
}

Str name_without_number(Str name) {
    static const char *const clones[] = {".constprop", ".isra", ".part", ".specialized"};
    Str stem = name;
    while (stem.size && is_digit(stem.data[stem.size - 1])) stem.size--;
    if (stem.size == name.size || !str_ends_with(stem, ".") || str_contains(stem, "@")) return name;
    stem.size--;
    for (size_t i = 0; i < COUNT_OF(clones); i++)
        if (str_ends_with(stem, clones[i])) return name;
    return stem;
}
