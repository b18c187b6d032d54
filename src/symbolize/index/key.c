/* Which of the cache's entries belong to a module. */
#include "symbolize/internal.h"

/* Whether a section's content can change an answer. */
static bool bears_on_answers(const ObjectSection *section) {
    return section->bytes.size &&
           (section->role == SECTION_SYMBOLS || section->role == SECTION_DEBUG);
}

static void add_file(Digest *key, const ObjectFile *file) {
    /* Linking objects together or rewriting them can keep an ID that no longer stands for them. */
    if (file->build_id.size && !file->is_relocatable) digest_add_str(key, file->build_id);
    else digest_add(key, &file->mapping.identity, sizeof file->mapping.identity);
    digest_add_number(key, file->machine_number); /* the slices of one file share its identity */

    /* Stripping keeps the build ID, so what was kept is part of the key. */
    for (size_t i = 0; i < file->section_count; i++) {
        const ObjectSection *section = &file->sections[i];
        if (!bears_on_answers(section)) continue;
        digest_add_str(key, str_of(section->name));
        digest_add_number(key, section->size);
    }
    /* Prelinking moves the code and keeps the rest. */
    digest_add_number(key, file->entry);
}

Digest debug_file_key(const ObjectFile *file) {
    Digest key = {0};
    add_file(&key, file);
    return key;
}

Digest module_index_key(const Module *module) {
    Digest key = {0};
    digest_add_number(&key, HOST_IS_BIG_ENDIAN);
    digest_add_str(&key, STR(STRATA_VERSION));
    add_file(&key, module->binary);
    if (module->debug) add_file(&key, module->debug);
    return key;
}

SavedIndex *module_saved_index(Module *module) {
    if (once_begin(&module->index_once)) {
        if (!module->symbolizer->options.ignore_index)
            saved_index_init(&module->index, module_index_key(module));
        once_end(&module->index_once);
    }
    return module->index.page_is_sound ? &module->index : NULL;
}
