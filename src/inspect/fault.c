#include "inspect/fault.h"

#include "base/arena_text.h"
#include "base/hash.h"
#include "base/text/json.h"
#include "inputs/binary/profiled.h"
#include "inspect/input.h"

#include <inttypes.h>
#include <stdio.h>

void fault_reader_deinit(FaultReader *reader) {
    strata_input_destroy(reader->opened);
    map_deinit(&reader->known);
    arena_deinit(&reader->arena);
}

static strata_input *input_of(FaultReader *reader, const char *path, Error *error) {
    if (reader->given && strcmp(reader->given->path, path) == 0) return reader->given;
    if (reader->opened && strcmp(reader->opened->path, path) == 0) return reader->opened;
    strata_input_destroy(reader->opened);
    return reader->opened = strata_input_create(path, reader->options, NULL, error);
}

/* A thread that is in the kernel has the address of the instruction that it will go on with. */
static bool is_system_call(const Listing *listing, const Line *line) {
    Str mnemonic = listing_split_line(listing, line, &(Str){0});
    return str_is(mnemonic, "syscall") || str_is(mnemonic, "int") || str_is(mnemonic, "svc") ||
           str_is(mnemonic, "ecall");
}

static bool is_frame_s_instruction(const Listing *listing, const Line *line,
                                   const strata_frame *frame) {
    return listing->encodings.items[line->encoding].address == frame->address &&
           line->position != STRATA_NONE &&
           listing->positions.items[line->position].line == frame->line;
}

/* NULL too if no instruction starts at the address, which is then not what the log took it for. In
 * a kernel module each section counts from 0, so the line must agree as well. */
static const MemoryAccess *access_at(const Listing *listing, const strata_frame *frame) {
    const Line *previous = NULL;
    for (uint32_t i = 0; i < listing->lines.count; i++) {
        const Line *line = &listing->lines.items[i];
        if (line->kind != STRATA_LINE_INSTRUCTION || line->encoding == STRATA_NONE) continue;
        if (is_frame_s_instruction(listing, line, frame))
            return previous && is_system_call(listing, previous)
                       ? NULL
                       : strata_listing_access(listing, i);
        previous = line;
    }
    return NULL;
}

static const char *verb_of(strata_access_kind kind) {
    switch (kind) {
    case STRATA_ACCESS_READ: return "reading";
    case STRATA_ACCESS_WRITE: return "writing";
    case STRATA_ACCESS_UPDATE: return "updating";
    default: return NULL;
    }
}

static void look_up(FaultReader *reader, const strata_trace_entry *entry, FaultedAccess *fault,
                    const Task *task, Error *error) {
    const strata_frame *frame = entry->frames;
    strata_input *input = input_of(reader, frame->library, error);
    if (!input || input->kind != &binary_input) return;
    char address[sizeof "0x" + 16];
    snprintf(address, sizeof address, "0x%" PRIx64, frame->address);
    /* An address in a kernel module means nothing without its section, which a frame lacks. */
    const char *target = binary_file(input->state)->is_relocatable
                             ? entry->frames[entry->depth - 1].linkage_name
                             : address;
    Listing *listing = strata_input_view(input, target, NULL, task, error);
    const MemoryAccess *access = listing ? access_at(listing, frame) : NULL;
    if (access)
        *fault = (FaultedAccess){verb_of(access->kind),
                                 {.kind = access->kind,
                                  .text = arena_text_or_null(&reader->arena, access->text),
                                  .type = arena_text_or_null(&reader->arena, access->type),
                                  .member = arena_text_or_null(&reader->arena, access->member)}};
    strata_listing_destroy(listing);
}

bool fault_reader_describe(FaultReader *reader, const strata_trace_entry *entry,
                           FaultedAccess *fault, const Task *task, Error *error) {
    *fault = (FaultedAccess){0};
    if (!entry->is_interrupted || !entry->depth || !entry->frames->line) return true;
    uint64_t key = hash_combine(hash_str(str_of(entry->frames->library)), entry->frames->address);
    key = hash_combine(key, entry->frames->line);
    MapValue *known = map_insert(&reader->known, key, NULL);
    if (!known) return FAIL_NO_MEMORY(error);
    if (known->pointer) {
        *fault = *(const FaultedAccess *)known->pointer;
        return true;
    }
    Error failure = {0};
    look_up(reader, entry, fault, task, &failure);
    known->pointer = arena_copy(&reader->arena, fault, 1);
    if (reader->arena.failed) error_set_no_memory(&failure);
    bool done = failure_is_local(&failure);
    error_move(done ? NULL : error, &failure);
    return done;
}

void fault_write_json(const FaultedAccess *fault, Buffer *out) {
    static const char *const kinds[] = {[STRATA_ACCESS_READ] = "read",
                                        [STRATA_ACCESS_WRITE] = "write",
                                        [STRATA_ACCESS_UPDATE] = "update"};
    if (!fault->verb) return;
    json_open(out, "access", '{');
    json_put_text(out, "kind", kinds[fault->access.kind]);
    json_put_text(out, "text", fault->access.text);
    json_put_text(out, "type", fault->access.type);
    json_put_text(out, "member", fault->access.member);
    buffer_char(out, '}');
}
