/* A drop-in for llvm-symbolizer: works out the reply to each request. */
#include "base/map.h"
#include "base/system/file.h"
#include "compat/llvm_frames.h"
#include "compat/llvm_markup.h"
#include "symbolize/by_name.h"
#include "symbolize/request_loop.h"

#include <unistd.h>

typedef struct {
    Module *module;
    const char *failure; /* why that is NULL */
} OpenedModule;

typedef struct {
    LlvmOptions options;
    strata_symbolizer *symbolizer;
    /* The modules opened so far. These need no lock: they change only while requests are parsed,
     * and no reply is written then. */
    StrMap files, builds; /* to an OpenedModule */
    Arena arena;
} Session;

static void complain_of(Str subject, const char *cause) {
    Buffer message = {0};
    buffer_printf(&message, "error: '%.*s': %s", STR_ARG(subject), cause);
    complain(buffer_text(&message));
    buffer_deinit(&message);
}

static OpenedModule open_module(Session *session, const char *name, bool is_build_id) {
    if (is_build_id)
        return (OpenedModule){symbolizer_module_of_build(session->symbolizer, str_of(name)),
                              "could not find build ID"};
    Error error = {0};
    Module *module = symbolizer_module(session->symbolizer, name, &error);
    Str cause = str_of(error.message);
    if (str_consume(&cause, name)) str_consume(&cause, ": ");
    OpenedModule opened = {module, arena_text(&session->arena, cause)};
    strata_error_clear(&error);
    return opened;
}

static const OpenedModule *find_opened(const Session *session, const LlvmRequest *request) {
    const MapValue *known =
        str_map_find(request->is_build_id ? &session->builds : &session->files, request->module);
    return known ? known->pointer : NULL;
}

/* A failure is reported once; in JSON it is part of each reply. */
static Module *module_for(Session *session, const LlvmRequest *request) {
    const OpenedModule *opened = find_opened(session, request);
    if (opened) return opened->module;
    Str name = arena_str(&session->arena, request->module);
    if (!name.data) give_up("out of memory");
    OpenedModule added = open_module(session, name.data, request->is_build_id);
    MapValue *slot =
        str_map_insert(request->is_build_id ? &session->builds : &session->files, name, NULL);
    if (!slot || !(slot->pointer = arena_copy(&session->arena, &added, 1)) || !added.failure)
        give_up("out of memory");
    if (!added.module && session->options.style != STYLE_JSON) complain_of(name, added.failure);
    return added.module;
}

static uint64_t address_of(const Session *session, const Module *module,
                           const LlvmRequest *request) {
    uint64_t base = session->options.relative_addresses ? module_binary(module)->image_base : 0;
    return base + request->number - session->options.adjustment;
}

/* Only addresses of code are left to the request loop's batches. */
static void parse(void *context, Str line, strata_request *batched) {
    Session *session = context;
    LlvmRequest request = request_parse(&session->options, line);
    if (request.mistake && str_trim(line).size) complain_of(line, request.mistake);
    Module *module = request.mistake ? NULL : module_for(session, &request);
    if (module && request.kind == REQUEST_CODE && request.symbol.size == 0)
        *batched = (strata_request){module_binary(module)->path,
                                    address_of(session, module, &request), NULL};
}

/* Answers a request by symbol with a frame for each function of that name, since static functions
 * may share one. */
static size_t show_symbol(const Session *session, Module *module, const LlvmRequest *request,
                          ShownFrame *shown, Arena *arena) {
    LlvmOptions options = session->options;
    options.inlines = false;
    options.style = STYLE_LLVM;
    size_t count = 0;
    for (const Symbol *symbol = NULL;
         count < STRATA_MAX_FRAMES &&
         (symbol = module_symbol_named(module, SYMBOLS_OF_CODE, request->symbol, symbol));) {
        uint64_t address = symbol->address + (request->number < symbol->size ? request->number : 0);
        Place place = module_find_place(module, address);
        strata_frame frames[STRATA_MAX_FRAMES];
        size_t depth = module_frames(module, &place, address, frames, COUNT_OF(frames));
        CodeAnswer code = {module, address, frames, depth};
        if (place.file) count += show_frames(&options, &code, &shown[count], arena);
    }
    return count;
}

static void find_data(Module *module, uint64_t placed, uint64_t bias, LlvmReply *reply) {
    StoredObject stored = module_stored_at(module, placed);
    const Symbol *symbol = stored.symbol;
    if (symbol) {
        reply->data.name = str_of(module_readable_name(module, symbol->name));
        reply->data.start = symbol->address - bias;
        reply->data.size = symbol->size;
        reply->data.file = str_of(symbol->file);
    }
    if (!stored.variable.file || !stored.variable.line) return;
    reply->data.file = str_of(stored.variable.file);
    reply->data.line = stored.variable.line;
}

/* Fills in the reply. False when memory runs out. */
static bool answer(const Session *session, const LlvmRequest *request, CodeAnswer code,
                   ShownFrame *shown, LlvmReply *reply, Arena *arena) {
    Module *module = code.module;
    if (request->symbol.size) {
        if (request->kind == REQUEST_CODE)
            reply->frame_count = show_symbol(session, module, request, shown, arena);
        return true;
    }
    strata_request asked = {.address = address_of(session, module, request)};
    uint64_t bias;
    if (!module_place_request(module, &asked, &bias, NULL)) return true;
    uint64_t placed = code.placed = asked.address + bias;
    if (request->kind == REQUEST_FRAME) return module_locals_at(module, placed, &reply->locals);
    if (request->kind == REQUEST_DATA) find_data(module, placed, bias, reply);
    else reply->frame_count = show_frames(&session->options, &code, shown, arena);
    return true;
}

static void put_reply(const Session *session, Str line, const strata_frame *frames, size_t depth,
                      Buffer *out) {
    const LlvmOptions *options = &session->options;
    LlvmRequest request = request_parse(options, line);
    const OpenedModule *opened = request.mistake ? NULL : find_opened(session, &request);
    ShownFrame shown[STRATA_MAX_FRAMES];
    LlvmReply reply = {request.kind,
                       request.module,
                       request.symbol,
                       .has_address = opened && request.symbol.size == 0,
                       .address = request.number,
                       .frames = shown};
    Arena names = {0};
    CodeAnswer code = {opened ? opened->module : NULL, .frames = frames, .depth = depth};
    if (opened && !opened->module) reply.failure = str_of(opened->failure);
    else if (opened && (!answer(session, &request, code, shown, &reply, &names) || names.failed))
        out->failed = true;
    (options->style == STYLE_JSON ? reply_write_json : reply_write_text)(options, &reply, out);
    array_deinit(&reply.locals);
    arena_deinit(&names);
}

/* Ends the JSON value that starts at `start`. */
static void end_json(const LlvmOptions *options, size_t start, Buffer *out) {
    if (options->pretty && !out->failed) {
        Buffer indented = {0};
        json_indent(str_skip(buffer_view(out), start), &indented);
        out->size = start;
        buffer_str(out, buffer_view(&indented));
        out->failed |= indented.failed;
        buffer_deinit(&indented);
    }
    buffer_char(out, '\n');
}

static void reply(void *context, Str line, const strata_frame *frames, size_t depth, Buffer *out) {
    const Session *session = context;
    size_t start = out->size;
    put_reply(session, line, frames, depth, out);
    if (session->options.style == STYLE_JSON) end_json(&session->options, start, out);
}

/* Requests on the command line get one JSON array. */
static bool answer_as_array(Session *session, Error *error) {
    const WordList *requests = &session->options.requests;
    Buffer out = {0};
    for (size_t i = 0; i < requests->count; i++) {
        strata_request request = {0};
        parse(session, str_of(requests->items[i]), &request);
        strata_frame frames[STRATA_MAX_FRAMES];
        size_t depth = strata_symbolize(session->symbolizer, request.library, request.address,
                                        frames, COUNT_OF(frames));
        buffer_char(&out, i ? ',' : '[');
        put_reply(session, str_of(requests->items[i]), frames, depth, &out);
    }
    buffer_char(&out, ']');
    end_json(&session->options, 0, &out);
    bool written = out.failed ? FAIL_NO_MEMORY(error)
                              : file_write_descriptor(STDOUT_FILENO, buffer_view(&out)) ||
                                    FAIL_ERRNO(error, "standard output");
    buffer_deinit(&out);
    return written;
}

static bool serve(Session *session, RequestLoop *loop, Error *error) {
    const LlvmOptions *options = &session->options;
    const WordList *requests = &options->requests;
    if (options->filters_markup)
        return filter_markup(options, session->symbolizer, &(MarkupStreams){stdin, stdout, stderr},
                             error);
    if (options->file && !module_for(session, &(LlvmRequest){.module = str_of(options->file)}) &&
        options->style != STYLE_JSON)
        finish(1);
    if (requests->count == 0) return request_loop_serve(loop, STDIN_FILENO, error);
    if (options->style == STYLE_JSON) return answer_as_array(session, error);
    return request_loop_answer_words(loop, requests->items, requests->count, error);
}

int main(int argc, char **argv) {
    end_quietly_on_closed_pipe();
    Session session = {.options = llvm_options_parse(argc, argv)};
    strata_symbolizer_options options = {.size = sizeof options,
                                         .demangle = session.options.demangle,
                                         .debug_folders = session.options.debug_folders.items,
                                         .quiet_misses = true,
                                         .architecture = session.options.architecture};
    Error error = {0};
    session.symbolizer = strata_symbolizer_create(&options, &error);
    if (!session.symbolizer) give_up("%s", error.message);
    symbolizer_expect_locals(session.symbolizer);
    symbolizer_spell_as_llvm(session.symbolizer);
    symbolizer_omit_advice(session.symbolizer);
    RequestLoop loop = {session.symbolizer,     &session, parse, reply, complain,
                        .output = STDOUT_FILENO};
    if (!serve(&session, &loop, &error)) give_up("%s", error.message);
    finish(0);
}
