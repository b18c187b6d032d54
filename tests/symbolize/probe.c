#include "symbolize/probe.h"

#include "base/buffer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void build_in(const char *folder, const char *commands) {
    run("mkdir -p %s && cd %s && cp %s/* . && PATH=/usr/lib/llvm-22/bin:$PATH && %s", folder,
        folder, SYMBOLIZE_FIXTURES, commands);
}

typedef struct {
    Str name;
    uint64_t address, offset, size;
} Row;

static const char *list_sections(const char *binary) {
    return run("llvm-readelf-22 -SW %s | sed -nE 's/^ *\\[ *[0-9]+\\] //p' | "
               "awk '$2 != \"NOBITS\" && $1 != \"NULL\" { print $1, $3, $4, $5 }'",
               binary);
}

static bool next_row(Str *rows, Row *row) {
    Str line;
    if (!str_next_line(rows, &line)) return false;
    row->name = str_cut(&line, ' ');
    return str_to_address(str_cut(&line, ' '), &row->address) &&
           str_to_address(str_cut(&line, ' '), &row->offset) && str_to_address(line, &row->size);
}

static Row find_section(const char *binary, const char *name) {
    Row row = {0};
    for (Str rows = str_of(list_sections(binary)); next_row(&rows, &row);)
        if (str_is(row.name, name)) return row;
    fail_msg("%s has no %s", binary, name);
    return row;
}

uint64_t mark_address(const char *binary) {
    size_t offset = str_find(read_file(binary), STR("STRATUM!"));
    Row row;
    for (Str rows = str_of(list_sections(binary)); next_row(&rows, &row);)
        if (offset - row.offset < row.size) return row.address + offset - row.offset;
    fail_msg("%s has no mark", binary);
    return 0;
}

const char *mark_frames(void) {
    return format("core\nnest.h:%u\nmantle\nnest.h:%u\ncrust\nnest.c:%u\n",
                  line_of(SYMBOLIZE_FIXTURES "/nest.h", "at the mark"),
                  line_of(SYMBOLIZE_FIXTURES "/nest.h", "calls core"),
                  line_of(SYMBOLIZE_FIXTURES "/nest.c", "calls mantle"));
}

uint64_t symbol_address(const char *binary, const char *name) {
    const char *found =
        run("llvm-nm-22 %s | awk '$3 ~ /^%s$/ && !seen++ { print $1 }'", binary, name);
    uint64_t address = 0;
    if (!str_to_address(str_of(found), &address)) fail_msg("%s has no symbol %s", binary, name);
    return address;
}

void write_text_addresses(const char *binary, unsigned step, const char *path) {
    Row text = find_section(binary, ".text");
    Buffer lines = {0};
    for (uint64_t at = 0; at < text.size; at += step)
        buffer_printf(&lines, "0x%" PRIx64 "\n", text.address + at);
    write_file(path, buffer_text(&lines));
    buffer_deinit(&lines);
}

uint64_t section_offset(const char *binary, const char *name, uint64_t *size) {
    Row row = find_section(binary, name);
    if (size) *size = row.size;
    return row.offset;
}

void overwrite(const char *path, uint64_t offset, const void *bytes, size_t size) {
    int descriptor = open(path, O_WRONLY);
    assert_int_equal(pwrite(descriptor, bytes, size, (off_t)offset), size);
    close(descriptor);
}
