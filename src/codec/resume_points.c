#include "codec/resume_points.h"

#include <stdlib.h>

/* What follows the last full group is decoded again by the next process, so groups are small. */
#define GROUP_SIZE 8

/* An entry is this header, and then the points. */
typedef struct {
    uint64_t sizes[GROUP_SIZE];
    Digest checksum; /* the decoder trusts its state, so damage must not reach it */
} ResumeHeader;

struct ResumeGroup {
    Str points[GROUP_SIZE]; /* in `entry` if that is open, and else each on the heap */
    size_t missing;
    CacheEntry entry;
    Digest key;
    ResumeGroup *next_unsaved;
};

static const CacheKind resume_kind = {"resume", 1};

static size_t group_count(const ResumePoints *points) {
    return points->count / GROUP_SIZE + 1;
}

bool resume_points_init(ResumePoints *points, size_t count) {
    *points = (ResumePoints){.count = count};
    points->groups = calloc(group_count(points), sizeof(ResumeGroup *));
    return points->groups != NULL;
}

void resume_points_deinit(ResumePoints *points) {
    for (size_t i = 0; points->groups && i < group_count(points); i++) {
        ResumeGroup *group = points->groups[i];
        if (!group) continue;
        for (size_t j = 0; !group->entry.content.size && j < GROUP_SIZE; j++)
            free((char *)group->points[j].data);
        cache_entry_deinit(&group->entry);
        free(group);
    }
    free(points->groups);
}

void resume_points_use_cache(ResumePoints *points, const Cache *cache, Digest key) {
    if (!decoder_identify(&key)) return;
    points->cache = cache;
    points->key = key;
}

static ResumeHeader header_of(const Str points[GROUP_SIZE], Digest key) {
    ResumeHeader header = {.checksum = key};
    for (size_t i = 0; i < GROUP_SIZE; i++) {
        header.sizes[i] = points[i].size;
        digest_add_str(&header.checksum, points[i]);
    }
    return header;
}

static bool read_entry(ResumeGroup *group) {
    ResumeHeader header;
    Str rest = group->entry.content, points[GROUP_SIZE];
    if (rest.size < sizeof header) return false;
    memcpy(&header, rest.data, sizeof header);
    rest = str_skip(rest, sizeof header);
    for (size_t i = 0; i < GROUP_SIZE; i++) {
        points[i] = str_take(rest, header.sizes[i]);
        rest = str_skip(rest, points[i].size);
    }
    if (!digest_equal(header.checksum, header_of(points, group->key).checksum)) return false;
    memcpy(group->points, points, sizeof points);
    group->missing = 0;
    return true;
}

/* NULL when memory runs out. */
static ResumeGroup *group_of(ResumePoints *points, size_t index) {
    size_t number = index / GROUP_SIZE;
    if (points->groups[number]) return points->groups[number];
    ResumeGroup *group = points->groups[number] = calloc(1, sizeof *group);
    if (!group) return NULL;
    group->missing = MIN(GROUP_SIZE, points->count - number * GROUP_SIZE);
    group->key = points->key;
    digest_add_number(&group->key, number);
    if (points->cache && cache_entry_init(&group->entry, points->cache, &resume_kind, group->key) &&
        !read_entry(group))
        cache_entry_deinit(&group->entry);
    return group;
}

Str resume_points_get(ResumePoints *points, size_t index) {
    const ResumeGroup *group = index < points->count ? group_of(points, index) : NULL;
    return group ? group->points[index % GROUP_SIZE] : (Str){0};
}

void resume_points_put(ResumePoints *points, size_t index, const Decoder *decoder) {
    ResumeGroup *group = index < points->count ? group_of(points, index) : NULL;
    if (!group || group->points[index % GROUP_SIZE].size) return;
    Str point = decoder_save(decoder);
    group->points[index % GROUP_SIZE] = point;
    if (!point.size || --group->missing || !points->cache) return;
    group->next_unsaved = points->unsaved;
    points->unsaved = group;
}

const ResumeGroup *resume_points_take_unsaved(ResumePoints *points) {
    const ResumeGroup *group = points->unsaved;
    if (group) points->unsaved = group->next_unsaved;
    return group;
}

void resume_group_save(const ResumeGroup *group, const Cache *cache) {
    ResumeHeader header = header_of(group->points, group->key);
    Str pieces[1 + GROUP_SIZE] = {{(const char *)&header, sizeof header}};
    memcpy(pieces + 1, group->points, sizeof group->points);
    cache_write(cache, &resume_kind, group->key, pieces, COUNT_OF(pieces), NULL);
}
