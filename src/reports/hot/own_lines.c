#include "reports/hot/own_lines.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/text/path.h"

/* The innermost frame that is at a line of the user's. Code that is all a library's keeps its
 * innermost. */
static const LocationFrame *own_frame(const ProfileLocation *location) {
    const LocationFrame *frames = location->frames;
    if (!path_is_system_source(str_of(frames[0].file))) return frames;
    for (uint32_t i = 1; i < location->depth; i++)
        if (frames[i].file && !path_is_system_source(str_of(frames[i].file))) return &frames[i];
    return frames;
}

static bool credit(OwnLines *lines, Map *indexes, const ProfileLocation *location) {
    const LocationFrame *frame = own_frame(location);
    if (!frame->file || !location->samples) return true;
    bool added;
    uint64_t key = hash_combine((uintptr_t)frame->file, frame->line);
    MapValue *index = map_insert(indexes, key, &added);
    OwnLine fresh = {
        .line = {.file = frame->file, .line = frame->line, .source_state = frame->source_state}};
    if (!index || (added && !array_push(lines, fresh))) return false;
    if (added) index->number = lines->count - 1;
    OwnLine *own = &lines->items[index->number];
    own->line.samples += location->samples;
    own->weight += location->weight;
    if (location->weight < own->hottest_weight) return true;
    own->hottest_weight = location->weight;
    own->line.function = &frame->function->public;
    own->library = frame == location->frames ? NULL : location->frames;
    return true;
}

static int compare_own_lines(const void *left, const void *right) {
    const OwnLine *a = left, *b = right;
    if (a->weight != b->weight) return COMPARE(b->weight, a->weight);
    int order = strcmp(a->line.file, b->line.file);
    return order ? order : COMPARE(a->line.line, b->line.line);
}

bool own_lines_find(OwnLines *lines, const Profile *profile) {
    Map indexes = {0};
    bool whole = true;
    for (size_t i = 0; whole && i < profile->locations.count; i++)
        whole = credit(lines, &indexes, &profile->locations.items[i]);
    map_deinit(&indexes);
    for (size_t i = 0; i < lines->count; i++)
        lines->items[i].line.share = profile_share(profile, lines->items[i].weight);
    array_sort(lines, compare_own_lines);
    return whole;
}
