#include "support/test.h"

#include "base/system/parallel.h"
#include "cache/cache.h"

#include <stdlib.h>

static const CacheKind apples = {"apple", 1}, newer_apples = {"apple", 2}, pears = {"pear", 1};
static const Digest key = {1, 2};
static char filler[64 * KIB];

static Cache cache_in(const char *folder) {
    Cache cache;
    setenv("STRATA_CACHE", folder, 1);
    cache_init(&cache);
    return cache;
}

static void put(const Cache *cache, const CacheKind *kind, Digest under, Str content) {
    assert_true(cache_write(cache, kind, under, &content, 1, NULL));
}

static const char *get(const Cache *cache, const CacheKind *kind, Digest under) {
    CacheEntry entry;
    if (!cache_entry_init(&entry, cache, kind, under)) return "miss";
    const char *content = format("%.*s", STR_ARG(entry.content));
    cache_entry_deinit(&entry);
    return content;
}

static const char *path_of(const Cache *cache, Digest under) {
    char path[PATH_MAX];
    assert_true(cache_path(cache, &apples, under, path));
    return format("%s", path);
}

static void an_entry_is_found_by_kind_version_and_key(void **state) {
    (void)state;
    Cache cache = cache_in("deep/down");
    assert_string_equal(get(&cache, &apples, key), "miss");
    assert_false(file_is_folder("deep"));
    Str pieces[] = {STR("one "), STR(""), STR("two")};
    assert_true(cache_write(&cache, &apples, key, pieces, COUNT_OF(pieces), NULL));
    assert_string_equal(get(&cache, &apples, key), "one two");
    assert_string_equal(get(&cache, &newer_apples, key), "miss");
    assert_string_equal(get(&cache, &pears, key), "miss");
    assert_string_equal(get(&cache, &apples, (Digest){2, 1}), "miss");
}

static void a_damaged_entry_is_a_miss(void **state) {
    (void)state;
    Cache cache = cache_in("damaged");
    const char *damages[] = {"truncate -s -1", "truncate -s 0", "truncate -s +1", "shred -x"};
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        put(&cache, &apples, key, STR("content"));
        run("%s %s", damages[i], path_of(&cache, key));
        assert_string_equal(get(&cache, &apples, key), "miss");
    }
}

typedef struct {
    Cache cache;
    bool whole[64];
} Race;

static void write_then_read(void *context, size_t index, unsigned worker) {
    (void)worker;
    Race *race = context;
    char half[8 * KIB];
    memset(half, (int)index, sizeof half);
    Str pieces[] = {{half, sizeof half}, {half, sizeof half}};
    CacheEntry entry;
    if (!cache_write(&race->cache, &apples, key, pieces, 2, NULL) ||
        !cache_entry_init(&entry, &race->cache, &apples, key))
        return;
    race->whole[index] =
        str_equal(str_take(entry.content, sizeof half), str_skip(entry.content, sizeof half));
    cache_entry_deinit(&entry);
}

static void writers_of_one_key_never_mix(void **state) {
    (void)state;
    Race race = {.cache = cache_in("race")};
    parallel_for(COUNT_OF(race.whole), 8, write_then_read, &race);
    for (size_t i = 0; i < COUNT_OF(race.whole); i++) assert_true(race.whole[i]);
    assert_string_equal(run("find race -type f | wc -l"), "1\n");
}

static void the_longest_unused_entries_make_room(void **state) {
    (void)state;
    Cache cache = cache_in("full");
    cache.limit = 4 * sizeof filler;
    for (uint64_t i = 0; i < 4; i++) {
        put(&cache, &apples, (Digest){i, 0}, (Str){filler, sizeof filler});
        run("touch -d '%d days ago' %s", 9 - (int)i, path_of(&cache, (Digest){i, 0}));
        run("touch -a %s", path_of(&cache, (Digest){0, 0}));
    }
    for (uint64_t i = 0; i < 4; i++)
        assert_int_equal(file_is_regular(path_of(&cache, (Digest){i, 0})), i != 1);

    Error error = {0};
    cache.limit = KIB;
    assert_false(cache_write(&cache, &apples, key, &(Str){filler, KIB}, 1, &error));
    assert_int_equal(error.status, STRATA_OVER_LIMIT);
}

static void small_entries_stay_within_the_limit_too(void **state) {
    (void)state;
    Cache cache = cache_in("small");
    cache.limit = 30 * KIB;
    for (uint64_t i = 0; i < 500; i++) put(&cache, &apples, (Digest){i, 0}, (Str){filler, 100});
    assert_in_range(strtol(run("cat small/* | wc -c"), NULL, 10), 24 * KIB, 30 * KIB);
}

static void a_folder_that_cannot_be_made_is_an_error_and_a_miss(void **state) {
    (void)state;
    write_file("plain", "");
    Cache cache = cache_in("plain/cache");
    Error error = {0};
    assert_false(cache_write(&cache, &apples, key, &STR("x"), 1, &error));
    assert_string_equal(error.message, "plain/cache: Not a directory");
    assert_string_equal(get(&cache, &apples, key), "miss");
}

static void the_command_shows_and_clears_only_our_files(void **state) {
    (void)state;
    Cache cache = cache_in("mixed");
    put(&cache, &apples, key, STR("a"));
    put(&cache, &newer_apples, key, STR("b"));
    put(&cache, &pears, key, STR("c"));
    assert_string_equal(run("strata cache --json | jq .bytes"), run("cat mixed/* | wc -c"));
    run("cd mixed && touch notes.txt apple-1-12.strata && cp ../%s{,.bak}", path_of(&cache, key));
    assert_matches(run("strata cache"), "^apple +2 entries.*\npear +1 entry.*\ntotal +3 entries");
    assert_matches(run("strata cache --clear"), "^removed +3 entries");
    assert_string_equal(run("ls mixed | wc -l"), "3\n");
}

static void the_environment_gives_the_folder_and_the_limit(void **state) {
    (void)state;
    assert_contains(run("STRATA_CACHE= XDG_CACHE_HOME=/x strata cache"), " /x/strata\n");
    assert_contains(run("STRATA_CACHE= XDG_CACHE_HOME= HOME=/h strata cache"), " /h/.cache/strata");
    assert_contains(run("STRATA_CACHE_LIMIT=500m strata cache"), "500.0 MiB");
    assert_contains(attempt("STRATA_CACHE_LIMIT=lots strata cache").err, "is not a size");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_entry_is_found_by_kind_version_and_key),
        cmocka_unit_test(a_damaged_entry_is_a_miss),
        cmocka_unit_test(writers_of_one_key_never_mix),
        cmocka_unit_test(the_longest_unused_entries_make_room),
        cmocka_unit_test(small_entries_stay_within_the_limit_too),
        cmocka_unit_test(a_folder_that_cannot_be_made_is_an_error_and_a_miss),
        cmocka_unit_test(the_command_shows_and_clears_only_our_files),
        cmocka_unit_test(the_environment_gives_the_folder_and_the_limit),
    };
    return RUN_TESTS(tests);
}
