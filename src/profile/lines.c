/* A profile's samples by source line. The copies of a function, inlined or not, share its lines. */
#include "base/hash.h"
#include "base/text/path.h"
#include "profile/profile.h"

/* The innermost frame that is at a line of the user's. Code that is all a library's keeps its
 * innermost. */
static const LocationFrame *own_frame(const ProfileLocation *location) {
    const LocationFrame *frames = location->frames;
    if (!path_is_system_source(str_of(frames[0].file))) return frames;
    for (uint32_t i = 1; i < location->depth; i++)
        if (frames[i].file && !path_is_system_source(str_of(frames[i].file))) return &frames[i];
    return frames;
}

/* `indexes` takes a hash of a file and a line to its place in `lines`. */
static bool credit(HotLines *lines, Map *indexes, const ProfileLocation *location,
                   const LocationFrame *frame) {
    if (!frame->file || !location->samples) return true;
    bool added;
    MapValue *index =
        map_insert(indexes, hash_combine((uintptr_t)frame->file, frame->line), &added);
    HotLine fresh = {
        .public = {.file = frame->file, .line = frame->line, .source_state = frame->source_state}};
    if (!index || (added && !array_push(lines, fresh))) return false;
    if (added) index->number = lines->count - 1;
    HotLine *line = &lines->items[index->number];
    line->public.samples += location->samples;
    line->weight += location->weight;
    if (location->weight < line->hottest_weight) return true;
    line->hottest_weight = location->weight;
    line->public.function = &frame->function->public;
    line->library = frame == location->frames ? NULL : location->frames;
    return true;
}

static int compare_lines(const void *left, const void *right) {
    const HotLine *a = left, *b = right;
    if (a->weight != b->weight) return COMPARE(b->weight, a->weight);
    int order = strcmp(a->public.file, b->public.file);
    return order ? order : COMPARE(a->public.line, b->public.line);
}

bool profile_add_up_lines(const Profile *profile, LineChoice choice, HotLines *lines) {
    Map indexes = {0};
    bool whole = true;
    for (size_t i = 0; whole && i < profile->locations.count; i++) {
        const ProfileLocation *location = &profile->locations.items[i];
        whole = credit(lines, &indexes, location,
                       choice == LINES_OWN ? own_frame(location) : location->frames);
    }
    map_deinit(&indexes);
    for (size_t i = 0; i < lines->count; i++)
        lines->items[i].public.share = profile_share(profile, lines->items[i].weight);
    array_sort(lines, compare_lines);
    return whole;
}
