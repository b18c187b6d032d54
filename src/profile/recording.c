/* Builds a recording from the lines of `perf script`. */
#include "profile/recording.h"

#include <stdio.h>

#define UNKNOWN_NAME "[unknown]"

/* How the names of mappings that have no file begin. */
static const char *const anonymous_names[] = {
    "//anon", "/dev/zero", "/anon_hugepage", "/SYSV", "[heap]", "[stack", "[anon:",
};

static bool check(Recording *recording, bool succeeded) {
    recording->arena.failed |= !succeeded;
    return succeeded;
}

/* Finds or adds a copy of `name`, which is given in `copy` if it was added. */
static MapValue *intern(Recording *recording, StrMap *map, Str name, const char **copy) {
    *copy = NULL;
    MapValue *value = str_map_find(map, name);
    if (value) return value;
    *copy = arena_text(&recording->arena, name);
    value = *copy ? str_map_insert(map, (Str){*copy, name.size}, NULL) : NULL;
    return check(recording, value) ? value : NULL;
}

static uint32_t event_named(Recording *recording, Str name) {
    const char *copy;
    MapValue *index = intern(recording, &recording->events_by_name, name, &copy);
    if (index && copy &&
        check(recording, array_push(&recording->events, (RecordedEvent){.totals.name = copy})))
        index->number = recording->events.count - 1;
    return index ? (uint32_t)index->number : 0;
}

static uint32_t thread_name(Recording *recording, Str name) {
    const char *copy;
    MapValue *index = intern(recording, &recording->thread_names_by_text, name, &copy);
    if (index && copy && check(recording, array_push(&recording->thread_names, copy)))
        index->number = recording->thread_names.count - 1;
    return index ? (uint32_t)index->number : 0;
}

/* NULL when memory runs out. */
static RecordedFile *file_named(Recording *recording, Str name, CodeKind kind, Str build_id) {
    const char *copy;
    MapValue *index = intern(recording, &recording->files_by_name, name, &copy);
    if (!index) return NULL;
    RecordedFile file = {.kind = kind, .name = copy};
    if (!copy) {
        RecordedFile *known = &recording->files.items[index->number];
        if (!build_id.size || str_is(build_id, known->build_id)) return known;
        file.name = known->name;
        file.has_namesake = known->has_namesake = true;
    }
    if (build_id.size) file.build_id = arena_text(&recording->arena, build_id);
    for (size_t i = 0; file.has_namesake && i < recording->files.count; i++) {
        RecordedFile *other = &recording->files.items[i];
        if (other->name == file.name && str_is(build_id, other->build_id)) return other;
    }
    if (!check(recording, array_push(&recording->files, file))) return NULL;
    index->number = recording->files.count - 1;
    return array_last(&recording->files);
}

static AddressSpace *space_of(const Recording *recording, uint32_t pid) {
    const MapValue *space = map_find(&recording->spaces, pid);
    return space ? space->pointer : NULL;
}

/* Spaces are chained, so that they can be freed. */
typedef struct OwnedSpace {
    AddressSpace space;
    struct OwnedSpace *next;
} OwnedSpace;

static AddressSpace *add_space(Recording *recording, uint32_t pid) {
    MapValue *slot = map_insert(&recording->spaces, pid, NULL);
    if (!check(recording, slot)) return NULL;
    if (slot->pointer) return slot->pointer;
    OwnedSpace *owned = arena_new(&recording->arena, OwnedSpace, 1);
    if (!owned) return NULL;
    owned->next = recording->last_space;
    recording->last_space = owned;
    return slot->pointer = &owned->space;
}

static bool is_anonymous(Str name) {
    for (size_t i = 0; i < COUNT_OF(anonymous_names); i++)
        if (str_starts_with(name, anonymous_names[i])) return true;
    return false;
}

static RecordedFile *mapped_file(Recording *recording, const ScriptLine *line) {
    Str name = line->file;
    if (line->pid == KERNEL_PID && str_consume(&name, KERNEL_NAME)) {
        recording->kernel_symbol = arena_text(&recording->arena, name);
        recording->kernel_symbol_address = line->offset;
        return file_named(recording, STR(KERNEL_NAME), CODE_IN_KERNEL, line->build_id);
    }
    if (line->pid == KERNEL_PID)
        return file_named(recording, name, CODE_IN_KERNEL_MODULE, (Str){0});
    if (!is_anonymous(name)) return file_named(recording, name, CODE_IN_FILE, line->build_id);
    char map[sizeof "/tmp/perf-4294967295.map"];
    snprintf(map, sizeof map, "/tmp/perf-%u.map", line->pid);
    return file_named(recording, str_of(map), CODE_GENERATED, (Str){0});
}

static void add_mapping(Recording *recording, const ScriptLine *line) {
    recording->has_mappings = true;
    RecordedFile *file = mapped_file(recording, line);
    AddressSpace *space = add_space(recording, line->pid);
    /* A kernel that hides its addresses is said to start at 0. */
    if (!file || !space || (line->pid == KERNEL_PID && line->address == 0)) return;
    file->latest = (MappedRegion){
        .start = line->address,
        .end = line->address + MIN(line->size, UINT64_MAX - line->address),
        .slide = file->kind == CODE_IN_FILE ? line->address - line->offset : 0,
        .file = (uint32_t)(file - recording->files.items),
    };
    file->mapped_end = MAX(file->mapped_end, line->offset + line->size);
    check(recording, space_map(space, file->latest));
}

static RecordedThread thread_of(Recording *recording, uint32_t pid, uint32_t tid) {
    const MapValue *known = map_find(&recording->threads, tid);
    if (known) return (RecordedThread){(uint32_t)(known->number >> 32), (uint32_t)known->number};
    return (RecordedThread){pid, thread_name(recording, tid ? STR(UNKNOWN_NAME) : STR("swapper"))};
}

static void set_thread(Recording *recording, uint32_t tid, RecordedThread thread) {
    MapValue *slot = map_insert(&recording->threads, tid, NULL);
    if (check(recording, slot)) slot->number = (uint64_t)thread.pid << 32 | thread.name;
}

/* Gives a new thread its parent's name, and a new process its parent's mappings. An exec needs no
 * such handling: the new program's mappings replace the old ones that are in their way. */
static void add_fork(Recording *recording, const ScriptLine *line) {
    RecordedThread parent = thread_of(recording, line->parent_pid, line->parent_tid);
    set_thread(recording, line->tid, (RecordedThread){line->pid, parent.name});
    const AddressSpace *inherited = space_of(recording, line->parent_pid);
    AddressSpace *space = inherited ? add_space(recording, line->pid) : NULL;
    if (space) check(recording, space_copy(space, inherited));
}

static void add_build_id(Recording *recording, const ScriptLine *line) {
    const char *copy;
    MapValue *id = intern(recording, &recording->build_ids, line->file, &copy);
    if (id) id->text = arena_text(&recording->arena, line->build_id);
}

static RecordedAddress address_in(const MappedRegion *region, uint64_t address) {
    return (RecordedAddress){region->file, .address = address - region->slide};
}

static RecordedAddress address_unmapped(Recording *recording, const ScriptLine *line) {
    bool is_kernel = str_is(line->file, KERNEL_NAME);
    const RecordedFile *file =
        is_kernel ? file_named(recording, line->file, CODE_IN_KERNEL, (Str){0})
                  : file_named(recording, STR(UNKNOWN_NAME), CODE_UNKNOWN, (Str){0});
    uint32_t index = file ? (uint32_t)(file - recording->files.items) : 0;
    return (RecordedAddress){index, .address = is_kernel ? line->address : 0};
}

/* The file that perf named; if there are several of that name, the one that the process has. */
static const RecordedFile *named_file(const Recording *recording, const AddressSpace *space,
                                      Str name) {
    const MapValue *index = str_map_find(&recording->files_by_name, name);
    const RecordedFile *file = index ? &recording->files.items[index->number] : NULL;
    for (size_t i = 0; file && file->has_namesake && space && i < space->count; i++)
        if (recording->files.items[space->items[i].file].name == file->name)
            return &recording->files.items[space->items[i].file];
    return file;
}

/* The mapping that holds an address: the process's, or else the kernel's. Text that leaves out
 * process IDs and forks gives only the file's name to go by, so the last mapping of `named` is
 * tried too. */
static const MappedRegion *region_at(const Recording *recording, const AddressSpace *space,
                                     const RecordedFile *named, uint64_t address) {
    const MappedRegion *region = space_find(space, address);
    if (!region) region = space_find(space_of(recording, KERNEL_PID), address);
    return !region && named && region_holds(&named->latest, address) ? &named->latest : region;
}

static RecordedAddress locate_sample(Recording *recording, const ScriptLine *line) {
    const AddressSpace *space = space_of(recording, recording->sample.pid);
    const RecordedFile *named = named_file(recording, space, line->file);
    const MappedRegion *region = region_at(recording, space, named, line->address);
    if (region) return address_in(region, line->address);
    recording->unmapped += str_starts_with(line->file, "/");
    return address_unmapped(recording, line);
}

/* The one mapped file that has code at an offset, or NULL. */
static const RecordedFile *only_file_with(const Recording *recording, const AddressSpace *space,
                                          uint64_t offset) {
    const RecordedFile *found = NULL;
    for (size_t i = 0; space && i < space->count; i++) {
        const MappedRegion *region = &space->items[i];
        if (!region_holds(region, offset + region->slide)) continue;
        if (found) return NULL;
        found = &recording->files.items[region->file];
    }
    return found;
}

/* In a call chain, some releases of perf print offsets in files, and others print addresses. Only
 * in a large program that is linked at a low address can one be taken for the other. */
static RecordedAddress locate_frame(Recording *recording, const ScriptLine *line) {
    const AddressSpace *space = space_of(recording, recording->sample.pid);
    const RecordedFile *named = named_file(recording, space, line->file);
    const MappedRegion *region = region_at(recording, space, named, line->address);
    if (!region && !line->file.size) named = only_file_with(recording, space, line->address);
    if (!named || named->kind != CODE_IN_FILE)
        return region ? address_in(region, line->address) : address_unmapped(recording, line);

    RecordedAddress offset = {(uint32_t)(named - recording->files.items), .address = line->address};
    if (!region || region->file != offset.file) return offset;
    if (line->address < named->mapped_end)
        return (RecordedAddress){offset.file, line->address, region->slide};
    recording->chains_hold_addresses = true;
    return address_in(region, line->address);
}

static void push_address(Recording *recording, RecordedAddress recorded) {
    recording->has_cut_chains |= recording->chain.count == MAX_CHAIN_DEPTH;
    if (recording->arena.failed || recording->chain.count == MAX_CHAIN_DEPTH) return;
    bool added;
    MapValue *index = map_insert(&recording->files.items[recorded.file].addresses,
                                 recorded.address << 1 | (recorded.slide_if_absolute != 0), &added);
    if (!check(recording, index && (!added || array_push(&recording->addresses, recorded)))) return;
    if (added) index->number = recording->addresses.count - 1;
    check(recording, array_push(&recording->chain, (uint32_t)index->number));
}

static void push_frame(Recording *recording, const ScriptLine *line) {
    RecordedAddress recorded = locate_frame(recording, line);
    if (recording->arena.failed) return;
    CodeKind kind = recording->files.items[recorded.file].kind;
    bool is_kernel = kind == CODE_IN_KERNEL || kind == CODE_IN_KERNEL_MODULE;
    /* A return address is just past its call, so 1 is taken off it. The sampled address is exact,
     * and so is the one at which the kernel took over. */
    bool is_exact = recording->chain.count == 0 || (recording->follows_kernel && !is_kernel);
    recorded.address -= !is_exact && recorded.address;
    recording->follows_kernel = is_kernel;
    push_address(recording, recorded);
}

/* Inlined calls come from the debug information, so perf's own are dropped. `line` may be NULL. */
static void add_frame(Recording *recording, const ScriptLine *line) {
    if (recording->inlined.is_inlined && (!line || line->address != recording->inlined.address))
        push_frame(recording, &recording->inlined);
    recording->inlined.is_inlined = false;
    if (line && line->is_inlined)
        recording->inlined = (ScriptLine){.is_inlined = true, .address = line->address};
    else if (line) push_frame(recording, line);
}

static uint32_t stack_on(Recording *recording, uint32_t below, uint32_t top) {
    RecordedStack stack = {below, top, .event = recording->sample_event};
    bool added;
    MapValue *index =
        below == STRATA_NONE
            ? map_insert(&recording->bottoms, (uint64_t)stack.event << 32 | top, &added)
            : map_insert(&recording->stacks_by_parent, (uint64_t)below << 32 | top, &added);
    if (!check(recording, index && (!added || array_push(&recording->stacks, stack)))) return 0;
    if (added) index->number = recording->stacks.count - 1;
    return (uint32_t)index->number;
}

static void count_sample(Recording *recording) {
    const ScriptLine *sample = &recording->sample;
    uint32_t top =
        stack_on(recording, STRATA_NONE, thread_of(recording, sample->pid, sample->tid).name);
    for (size_t i = recording->chain.count; i-- > 0;)
        top = stack_on(recording, top, recording->chain.items[i]);
    if (recording->arena.failed) return;
    recording->stacks.items[top].samples++;
    recording->stacks.items[top].weight += sample->count;

    RecordedEvent *event = &recording->events.items[recording->sample_event];
    event->period = !event->totals.samples || event->period == sample->count ? sample->count : 0;
    event->has_chains |= recording->chain.count > 1;
    event->totals.samples++;
    event->squared_periods += (double)sample->count * (double)sample->count;
    recording->overflows |=
        __builtin_add_overflow(event->totals.weight, sample->count, &event->totals.weight);
}

static void end_chain(Recording *recording) {
    add_frame(recording, NULL);
    if (recording->chain.count == 0)
        push_address(recording, address_unmapped(recording, &(ScriptLine){0}));
    count_sample(recording);
    recording->in_chain = false;
}

static void add_sample(Recording *recording, const ScriptLine *line) {
    uint32_t pid = line->has_pid ? line->pid : thread_of(recording, line->pid, line->tid).pid;
    recording->sample = (ScriptLine){.pid = pid, .tid = line->tid, .count = line->count};
    recording->sample_event = event_named(recording, line->name);
    recording->chain.count = 0;
    recording->in_chain = !line->has_address;
    if (recording->in_chain) return;
    push_address(recording, locate_sample(recording, line));
    count_sample(recording);
}

bool recording_add_line(Recording *recording, Str text) {
    ScriptLine line = script_read_line(text, recording->in_chain);
    /* The header has the recorded command, whose arguments may have any number of lines. */
    if (recording->in_header && line.kind != SCRIPT_RULE && line.kind != SCRIPT_EVENT) return true;
    bool goes_on = line.kind == SCRIPT_FRAME || line.kind == SCRIPT_UNKNOWN;
    if (recording->in_chain && !goes_on) end_chain(recording);
    if (recording->arena.failed) return true;
    switch (line.kind) {
    case SCRIPT_UNKNOWN: return false;
    case SCRIPT_BLANK:
    case SCRIPT_IGNORED: break;
    case SCRIPT_RULE: recording->in_header = !recording->in_header; break;
    case SCRIPT_EVENT: event_named(recording, line.name); break;
    case SCRIPT_BUILD_ID: add_build_id(recording, &line); break;
    case SCRIPT_MAPPING: add_mapping(recording, &line); break;
    case SCRIPT_NAME:
        set_thread(recording, line.tid,
                   (RecordedThread){line.pid, thread_name(recording, line.name)});
        break;
    case SCRIPT_FORK: add_fork(recording, &line); break;
    case SCRIPT_LOST: recording->lost += line.count; break;
    case SCRIPT_SAMPLE: add_sample(recording, &line); break;
    case SCRIPT_FRAME: add_frame(recording, &line); break;
    }
    return true;
}

bool recording_finish(Recording *recording, Error *error) {
    if (recording->in_chain && !recording->arena.failed) end_chain(recording);
    for (size_t i = 0; recording->chains_hold_addresses && i < recording->addresses.count; i++)
        recording->addresses.items[i].address -= recording->addresses.items[i].slide_if_absolute;
    for (size_t i = 0; i < recording->files.count; i++) {
        RecordedFile *file = &recording->files.items[i];
        const MapValue *id = str_map_find(&recording->build_ids, str_of(file->name));
        if (id && !file->build_id) file->build_id = id->text;
    }
    return !recording->arena.failed || FAIL_NO_MEMORY(error);
}

void recording_deinit(Recording *recording) {
    for (size_t i = 0; i < recording->files.count; i++)
        map_deinit(&recording->files.items[i].addresses);
    for (OwnedSpace *owned = recording->last_space; owned; owned = owned->next)
        array_deinit(&owned->space);
    array_deinit(&recording->events);
    array_deinit(&recording->files);
    array_deinit(&recording->addresses);
    array_deinit(&recording->stacks);
    array_deinit(&recording->thread_names);
    array_deinit(&recording->chain);
    str_map_deinit(&recording->events_by_name);
    str_map_deinit(&recording->files_by_name);
    str_map_deinit(&recording->thread_names_by_text);
    str_map_deinit(&recording->build_ids);
    map_deinit(&recording->stacks_by_parent);
    map_deinit(&recording->bottoms);
    map_deinit(&recording->spaces);
    map_deinit(&recording->threads);
    arena_deinit(&recording->arena);
}
