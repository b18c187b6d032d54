/* /api/functions: a JSON array of batches, each on a line and sent as soon as it is known. */
#include "base/system/clock.h"
#include "names/identity.h"
#include "names/names.h"
#include "names/parts.h"
#include "server/api/api.h"

/* Each batch is twice the last, so that the page has a first one to draw at once. */
#define LEAST_BATCH_SIZE (32 * KIB)
#define MOST_BATCH_SIZE (512 * KIB)
/* Progress alone is sent no oftener than this, since the page draws each batch. */
#define PROGRESS_INTERVAL_MS 100
/* How many of the functions that one was inlined into are listed. A small helper may be in
 * thousands. */
#define MAX_HOSTS 3

typedef struct {
    const ApiRequest *request;
    pthread_mutex_t lock; /* progress is reported from any thread */
    Buffer functions, new_files, new_origins, scratch;
    Buffer first_warning;
    StrMap files;   /* a path, to its number among those of all batches */
    StrMap origins; /* likewise, what identities have after their symbols */
    Arena arena;
    uint64_t done, total;
    uint64_t sent_ms;
    size_t batches, batch_size;
} FunctionStream;

/* `failure` is NULL but for the last batch of a list that could not be finished. */
static void send_batch(FunctionStream *stream, const Error *failure) {
    Buffer out = {0};
    buffer_puts(&out, stream->batches++ ? ",{\"files\":[" : "[{\"files\":[");
    buffer_str(&out, buffer_view(&stream->new_files));
    buffer_puts(&out, "],\"origins\":[");
    buffer_str(&out, buffer_view(&stream->new_origins));
    buffer_puts(&out, "],\"functions\":[");
    buffer_str(&out, buffer_view(&stream->functions));
    buffer_char(&out, ']');
    json_put_count(&out, "done", stream->done);
    json_put_count(&out, "total", stream->total);
    if (failure) emit_error(&out, failure);
    buffer_puts(&out, "}\n");
    if (out.failed || stream->functions.failed || stream->new_files.failed ||
        stream->new_origins.failed || !exchange_write(stream->request->exchange, buffer_view(&out)))
        strata_cancel_request(stream->request->cancel);
    stream->functions.size = stream->new_files.size = stream->new_origins.size = 0;
    stream->sent_ms = clock_now_ms();
    buffer_deinit(&out);
}

static uint64_t file_number(FunctionStream *stream, Str path) {
    MapValue *entry = str_map_find(&stream->files, path);
    if (entry) return entry->number;
    Str copy = arena_str(&stream->arena, path);
    entry = copy.data ? str_map_insert(&stream->files, copy, NULL) : NULL;
    stream->new_files.failed |= !entry;
    json_put_str(&stream->new_files, NULL, path);
    return entry ? entry->number = stream->files.count - 1 : 0;
}

static void emit_without_arguments(Buffer *out, const char *key, Str prefix, Str text,
                                   Buffer *scratch) {
    if (prefix.size == 0 && leading_identifier(text).size == text.size) {
        json_put_str(out, key, text);
        return;
    }
    scratch->size = 0;
    if (prefix.size) buffer_printf(scratch, "%.*s ", STR_ARG(prefix));
    name_append_without_arguments(scratch, text);
    json_put_str(out, key, buffer_view(scratch));
    out->failed |= scratch->failed;
}

/* The name's parts, so that the page need not parse it. */
static void emit_name_parts(Buffer *out, Str name, Buffer *scratch) {
    NameParts parts = name_parse(name);
    bool is_shortened = parts.own.parameters.size && !parts.prefix.size;
    emit_without_arguments(out, "short", (Str){0},
                           is_shortened ? name_without_signature(&parts) : name, scratch);
    if (parts.own.base.size == name.size) return;
    if (parts.scopes.size) {
        json_open(out, "scopes", '[');
        for (NameSegment scope; name_next_segment(&parts.scopes, &scope);)
            emit_without_arguments(out, NULL, (Str){0}, scope.text, scratch);
        buffer_char(out, ']');
    }
    emit_without_arguments(out, "leaf", parts.prefix, parts.own.base, scratch);
    Str signature = str_between(parts.own.base.data + parts.own.base.size, name.data + name.size);
    json_put_count(out, "tail", utf16_length(signature));
}

static void emit_name(Buffer *out, const strata_function *function, Buffer *scratch) {
    Str name = str_of(function->name), symbol = str_of(function->linkage_name);
    json_put_str(out, "name", name);
    if (function->absence_kind == STRATA_ABSENCE_UNIT_FAILED) return; /* the name is a path */
    if (!str_equal(name, symbol)) json_put_str(out, "symbol", symbol);
    else if (leading_identifier(name).size == name.size) return;
    emit_name_parts(out, name, scratch);
}

static void emit_new_origin(FunctionStream *stream, const strata_function *function, Str text,
                            bool is_suffix) {
    Buffer *out = &stream->new_origins;
    Identity identity = identity_parse(str_of(function->identity), &stream->arena);
    json_open(out, NULL, '{');
    json_put_str(out, is_suffix ? "suffix" : "identity", text);
    if (identity.unit.path.size)
        json_put_number(out, "unit", file_number(stream, identity.unit.path));
    Str module = identity_scope(&identity, function->linkage_name);
    if (module.size) json_put_str(out, "module", str_take(module, module.size - strlen("::")));
    buffer_char(out, '}');
    out->failed |= stream->arena.failed;
}

/* Writes the number of a function's origin, which is what its identity has after its symbol. Each
 * origin is sent once: whole identities would double the list's size, and most differ only in their
 * symbols. */
static void emit_origin(FunctionStream *stream, const strata_function *function) {
    Str text = str_of(function->identity), suffix = text;
    bool is_suffix =
        str_consume(&suffix, function->linkage_name) && (suffix.size == 0 || suffix.data[0] == '|');
    if (is_suffix) text = suffix;
    if (text.size == 0) return;
    MapValue *entry = str_map_find(&stream->origins, text);
    if (!entry) {
        Str copy = arena_str(&stream->arena, text);
        entry = copy.data ? str_map_insert(&stream->origins, copy, NULL) : NULL;
        stream->new_origins.failed |= !entry;
        if (!entry) return;
        entry->number = stream->origins.count - 1;
        emit_new_origin(stream, function, text, is_suffix);
    }
    json_put_number(&stream->functions, "origin", entry->number);
}

static void emit_absence(Buffer *out, const strata_function *function) {
    json_put_text(out, "absence", function->absence);
    json_put_text(out, "absence_kind", strata_absence_name(function->absence_kind));
    json_put_number(out, "host_count", function->host_count);
    json_open(out, "hosts", '[');
    for (size_t i = 0; i < MIN(function->host_count, MAX_HOSTS); i++)
        json_put_text(out, NULL, function->hosts[i].identity);
    buffer_char(out, ']');
}

static void emit_function(FunctionStream *stream, const strata_function *function) {
    Buffer *out = &stream->functions;
    json_open(out, NULL, '{');
    emit_name(out, function, &stream->scratch);
    if (function->file) json_put_number(out, "file", file_number(stream, str_of(function->file)));
    json_put_count(out, "line", function->line);
    json_put_count(out, "instructions", function->instructions);
    json_put_count(out, "bytes", function->bytes);
    emit_origin(stream, function);
    if (function->absence_kind) emit_absence(out, function);
    buffer_char(out, '}');
}

static void on_function(void *context, const strata_function *function) {
    FunctionStream *stream = context;
    pthread_mutex_lock(&stream->lock);
    emit_function(stream, function);
    if (stream->functions.size >= stream->batch_size) {
        send_batch(stream, NULL);
        stream->batch_size = MIN(2 * stream->batch_size, MOST_BATCH_SIZE);
    }
    pthread_mutex_unlock(&stream->lock);
}

static void on_progress(void *context, const char *activity, uint64_t done, uint64_t total) {
    (void)activity;
    FunctionStream *stream = context;
    pthread_mutex_lock(&stream->lock);
    bool is_news =
        stream->functions.size ||
        (done != stream->done && clock_now_ms() - stream->sent_ms >= PROGRESS_INTERVAL_MS);
    stream->done = done;
    stream->total = total;
    if (is_news) send_batch(stream, NULL);
    pthread_mutex_unlock(&stream->lock);
}

static void on_warning(void *context, const char *message) {
    FunctionStream *stream = context;
    pthread_mutex_lock(&stream->lock);
    if (stream->first_warning.size == 0) buffer_puts(&stream->first_warning, message);
    pthread_mutex_unlock(&stream->lock);
}

bool api_functions(const ApiRequest *request, Error *error) {
    FunctionStream stream = {request, .lock = PTHREAD_MUTEX_INITIALIZER, .sent_ms = clock_now_ms(),
                             .batch_size = LEAST_BATCH_SIZE};
    Task task = {sizeof task, request->cancel, .progress = on_progress, .warn = on_warning,
                 .context = &stream};
    exchange_begin_stream(request->exchange, JSON_TYPE);
    bool listed = strata_input_visit(request->snapshot->input, &request->options, on_function,
                                     &stream, &task, error);
    /* Where no unit compiled, the compiler's messages have come as warnings. */
    if (error->status == STRATA_TOOL_FAILED && !error->detail && stream.first_warning.size)
        error_set_detail(error, buffer_view(&stream.first_warning));
    send_batch(&stream, listed ? NULL : error);
    exchange_write(request->exchange, STR("]\n"));
    strata_error_clear(error);
    pthread_mutex_destroy(&stream.lock);
    buffer_deinit(&stream.functions);
    buffer_deinit(&stream.new_files);
    buffer_deinit(&stream.new_origins);
    buffer_deinit(&stream.scratch);
    buffer_deinit(&stream.first_warning);
    str_map_deinit(&stream.origins);
    str_map_deinit(&stream.files);
    arena_deinit(&stream.arena);
    return true;
}
