/* A binary or an archive, measured in every way and compared with itself. */
#include "target.h"

#include "object/archive.h"
#include "object/object.h"

#include <strata/size.h>

static void check_sizes(Run *run, const strata_sizes *sizes) {
    int64_t sum = 0;
    const strata_size_row *row;
    for (size_t i = 0; (row = strata_sizes_row(sizes, i)); i++) {
        REQUIRE(row->bytes >= 0);
        sum += row->bytes;
    }
    REQUIRE(sum == strata_sizes_total(sizes)->bytes);
    strata_render_options options = {sizeof options, .json = sum % 2};
    run_check(run, strata_sizes_render(sizes, 5, &options, run_write, run, &run->error));

    strata_sizes *growth = strata_sizes_compare(sizes, sizes, &run->error);
    if (run_check(run, growth)) REQUIRE(!strata_sizes_row(growth, 0));
    strata_sizes_destroy(growth);
}

void feed_sizes(Run *run) {
    /* A thin archive names other files of the machine. */
    bool is_archive = archive_has_magic(run->input) && !archive_reader(run->input).is_thin;
    if (!is_archive && !object_has_magic(run->input)) return;
    char path[256];
    strata_input *input =
        strata_input_create(run_save(run, "measured", path), NULL, &run->task, &run->error);
    if (!run_check(run, input)) return;
    strata_size_options options = {.size = sizeof options};
    for (; strata_size_grouping_name(options.by); options.by++) {
        strata_sizes *sizes = strata_sizes_create(input, &options, &run->task, &run->error);
        if (run_check(run, sizes)) check_sizes(run, sizes);
        strata_sizes_destroy(sizes);
    }
    strata_input_destroy(input);
}
