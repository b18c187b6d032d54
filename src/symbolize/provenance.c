#include "symbolize/provenance.h"

#include "base/text/source.h"
#include "symbolize/internal.h"

/* libiberty has it, but does not install its header. */
void *md5_buffer(const char *buffer, size_t size, void *digest);

bool module_provenance(Module *module, uint64_t address, Provenance *provenance) {
    DebugParser *parser = symbolizer_borrow_parser(module->symbolizer);
    DebugUnit *unit = parser ? module_unit_at(module, address, parser) : NULL;
    bool whole = parser != NULL;
    if (unit) provenance->producer = debug_unit_source(unit, address, parser).producer;
    UnitFile file;
    for (size_t i = 0; whole && unit && debug_unit_file(unit, i, parser, &file); i++)
        whole = !file.path || array_push(&provenance->files, file);
    symbolizer_return_parser(module->symbolizer, parser);
    return whole && !symbolizer_ran_out_of_memory(module->symbolizer);
}

bool file_has_md5(const char *path, const uint8_t *md5, bool *failed) {
    Buffer content = {0};
    uint32_t digest[MD5_SIZE / sizeof(uint32_t)];
    bool is_same =
        file_is_regular(path) && file_read(path, SOURCE_MAX_SIZE, &content, NULL) &&
        memcmp(md5_buffer(buffer_text(&content), content.size, digest), md5, MD5_SIZE) == 0;
    *failed |= content.failed;
    buffer_deinit(&content);
    return is_same;
}
