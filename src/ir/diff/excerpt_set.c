#include "ir/diff/excerpt_set.h"

#include "base/system/pages.h"

void ir_excerpt_set_deinit(IrExcerptSet *set) {
    for (size_t i = 0; i < set->entries.count; i++)
        strata_ir_program_destroy(set->entries.items[i].excerpt);
    array_deinit(&set->entries);
    strata_ir_program_destroy(set->shared);
    free(set->shared_pieces);
    buffer_deinit(&set->shared_text);
}

/* Whether the program has its own copy of its text. If not, the text is a caller's, or that of a
 * mapped file, which may be overwritten. */
static bool owns_text(const IrProgram *program) {
    return program->input.size || program->cleaned.size || program->file.is_copy;
}

bool ir_excerpt_set_share(IrExcerptSet *set, const IrProgram *program, IrLayout *layout) {
    if (set->shared) return true;
    set->shared = ir_program_hold(program);
    set->shared_pieces = layout->pieces.items;
    layout->pieces.items = NULL;
    layout->pieces.count = layout->pieces.capacity = 0;
    if (owns_text(program)) return true;
    buffer_str(&set->shared_text, program->text);
    if (program->file.data) pages_release(program->file.data, program->file.size);
    return !set->shared_text.failed;
}

static bool is_shared(const IrExcerptSet *set, const IrPrintedPart *part) {
    return part->program == set->shared && part->pieces == set->shared_pieces;
}

bool ir_excerpt_set_add(IrExcerptSet *set, uint32_t line, IrPrintedPart part) {
    if (!array_reserve(&set->entries, 1)) return false;
    IrExcerptEntry entry = {.line = line};
    if (is_shared(set, &part)) {
        entry.part = part;
        if (set->shared_text.size) entry.part.text = buffer_view(&set->shared_text);
    } else if (!(entry.excerpt = ir_excerpt_create(&part))) {
        return false;
    }
    set->entries.items[set->entries.count++] = entry;
    return true;
}

static int compare_line_with_entry(const void *line, const void *entry) {
    return COMPARE(*(const uint32_t *)line, ((const IrExcerptEntry *)entry)->line);
}

const IrExcerptEntry *ir_excerpt_set_find(const IrExcerptSet *set, uint32_t line) {
    if (set->entries.count == 0) return NULL;
    return bsearch(&line, set->entries.items, set->entries.count, sizeof *set->entries.items,
                   compare_line_with_entry);
}

const IrProgram *ir_excerpt_entry_program(const IrExcerptEntry *entry) {
    return entry->excerpt ? entry->excerpt : entry->part.program;
}

IrProgram *ir_excerpt_entry_open(const IrExcerptEntry *entry) {
    return entry->excerpt ? ir_program_hold(entry->excerpt) : ir_excerpt_create(&entry->part);
}
