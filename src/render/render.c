#include "render/render.h"

#include "base/task.h"

#include <unistd.h>

#define PIECE_SIZE (64 * KIB)

const char *renderer_folder(Renderer *renderer) {
    if (!renderer->folder[0] && !getcwd(renderer->folder, sizeof renderer->folder))
        renderer->folder[0] = '\0';
    return renderer->folder;
}

static bool flush(Renderer *renderer, size_t least) {
    Buffer *out = &renderer->out;
    if (renderer->stopped) return false;
    if (out->failed || renderer->sources.arena.failed || renderer->names.arena.failed) {
        error_set_no_memory(renderer->error);
        renderer->stopped = true;
    } else if (out->size >= least) {
        renderer->stopped =
            !renderer->write(renderer->context, out->data, out->size, renderer->error);
        out->size = 0;
    }
    return !renderer->stopped;
}

bool renderer_continue(Renderer *renderer) {
    return flush(renderer, PIECE_SIZE);
}

bool renderer_finish(Renderer *renderer) {
    bool written = flush(renderer, 1);
    source_files_deinit(&renderer->sources);
    short_names_deinit(&renderer->names);
    buffer_deinit(&renderer->out);
    return written;
}

const char *row_kind_name(strata_row_kind kind) {
    static const char *const names[] = {"same", "changed", "removed", "added"};
    return names[kind];
}

const char *note_kind_name(strata_note_kind kind) {
    static const char *const names[] = {"note", "passed", "missed", "analysis"};
    return names[kind];
}

const char *source_state_name(strata_source_state state) {
    static const char *const names[] = {NULL, "newer", "changed"};
    return names[state];
}

bool strata_listing_render(const strata_listing *listing, const strata_render_options *options,
                           strata_writer *write, void *context, strata_error *error) {
    Renderer renderer = {.listing = listing, .write = write, .context = context, .error = error};
    copy_sized_struct(&renderer.options, sizeof renderer.options, options);
    if (renderer.options.json) render_json(&renderer);
    else render_text(&renderer);
    return renderer_finish(&renderer);
}
