#include "native/answers.h"

#include "base/array.h"
#include "base/map.h"
#include "base/system/parallel.h"
#include "native/call.h"
#include "native/frame.h"

/* Requests are fetched, and their names demangled, a chunk to a job and a wave at a time. */
#define CHUNK_SIZE 512
#define WAVE_CHUNKS 32

typedef struct {
    ARRAY(strata_frame) frames;
    uint16_t depths[CHUNK_SIZE];
    size_t count;
    bool failed;
} FrameChunk;

typedef struct {
    const strata_batch *batch;
    size_t first, end; /* the wave's first request, and the batch's end */
    FrameChunk chunks[WAVE_CHUNKS];
    Map strings;         /* by the address of the library's text */
    PyObject *owner;     /* a list of them, after the name of a function that has none */
    const char *library; /* the last frame's */
    PyObject *library_string;
} FrameConversion;

static void fetch_chunk(void *context, size_t index, unsigned worker) {
    (void)worker;
    FrameConversion *conversion = context;
    FrameChunk *chunk = &conversion->chunks[index];
    size_t first = conversion->first + index * CHUNK_SIZE;
    chunk->count = MIN(conversion->end - first, CHUNK_SIZE);
    chunk->frames.count = 0;
    for (size_t i = 0; i < chunk->count; i++) {
        if ((chunk->failed = !array_reserve(&chunk->frames, STRATA_MAX_FRAMES))) return;
        size_t depth =
            strata_batch_frames(conversion->batch, first + i,
                                chunk->frames.items + chunk->frames.count, STRATA_MAX_FRAMES);
        chunk->depths[i] = (uint16_t)depth;
        chunk->frames.count += depth;
    }
}

/* A borrowed reference, which is None for what is not known. */
static PyObject *shared_string(FrameConversion *conversion, const char *text) {
    MapValue *slot = map_insert(&conversion->strings, (uintptr_t)text, NULL);
    if (!slot) return PyErr_NoMemory();
    if (slot->pointer) return slot->pointer;
    if (strcmp(text, STRATA_UNKNOWN) == 0) return slot->pointer = Py_None;
    PyObject *string = PyUnicode_DecodeFSDefault(text);
    if (string && PyList_Append(conversion->owner, string) == 0) slot->pointer = string;
    Py_XDECREF(string);
    return slot->pointer;
}

/* Most of a frame's texts are the same as another of its own, or as the last frame's. */
static bool find_strings(FrameConversion *conversion, const strata_frame *from,
                         PyObject **strings) {
    if (from->library != conversion->library) {
        conversion->library = from->library;
        conversion->library_string = shared_string(conversion, from->library);
    }
    return (strings[LIBRARY] = conversion->library_string) &&
           (strings[FUNCTION] = shared_string(conversion, from->function)) &&
           (strings[SOURCE_FILE] = shared_string(conversion, from->file)) &&
           (strings[LINKAGE_NAME] = from->linkage_name == from->function
                                        ? strings[FUNCTION]
                                        : shared_string(conversion, from->linkage_name)) &&
           (strings[FUNCTION_FILE] = from->function_file == from->file
                                         ? strings[SOURCE_FILE]
                                         : shared_string(conversion, from->function_file));
}

static PyObject *create_frame(FrameConversion *conversion, const strata_frame *from) {
    PyObject *strings[TEXT_COUNT];
    FrameObject *frame =
        find_strings(conversion, from, strings) ? PyObject_New(FrameObject, frame_type) : NULL;
    if (!frame) return NULL;
    if (strings[FUNCTION] == Py_None) strings[FUNCTION] = PyList_GetItem(conversion->owner, 0);
    memcpy(frame->texts, strings, sizeof strings);
    frame->owner = Py_NewRef(conversion->owner);
    frame->address = from->address;
    frame->function_address = from->function_address;
    frame->line = from->line;
    frame->column = from->column;
    frame->discriminator = from->discriminator;
    frame->function_line = from->function_line;
    frame->inlined = from->inlined;
    return &frame->header;
}

static bool append_chunk(FrameConversion *conversion, const FrameChunk *chunk, PyObject *answers) {
    if (chunk->failed) {
        PyErr_NoMemory();
        return false;
    }
    const strata_frame *next = chunk->frames.items;
    bool whole = true;
    for (size_t i = 0; whole && i < chunk->count; i++) {
        PyObject *frames = PyList_New(chunk->depths[i]);
        whole = frames != NULL;
        for (Py_ssize_t depth = 0; whole && depth < chunk->depths[i]; depth++) {
            PyObject *frame = create_frame(conversion, next++);
            whole = frame && PyList_SetItem(frames, depth, frame) == 0;
        }
        whole = whole && PyList_Append(answers, frames) == 0;
        Py_XDECREF(frames);
    }
    return whole;
}

static bool append_wave(FrameConversion *conversion, PyObject *answers) {
    size_t left = conversion->end - conversion->first;
    size_t count = MIN((left + CHUNK_SIZE - 1) / CHUNK_SIZE, WAVE_CHUNKS);
    PyThreadState *thread = PyEval_SaveThread();
    parallel_for(count, count > 1 ? parallel_core_count() : 1, fetch_chunk, conversion);
    PyEval_RestoreThread(thread);

    /* So many new lists would have the collector search the whole heap again and again. */
    bool was_collecting = PyGC_Disable(), whole = true;
    for (size_t i = 0; whole && i < count; i++)
        whole = append_chunk(conversion, &conversion->chunks[i], answers);
    if (was_collecting) PyGC_Enable();
    conversion->first += count * CHUNK_SIZE;
    return whole;
}

PyObject *frames_of_batch(const strata_batch *batch, size_t count, const Task *task) {
    FrameConversion conversion = {batch, .end = count,
                                  .owner = Py_BuildValue("[s]", STRATA_UNKNOWN)};
    PyObject *answers = conversion.owner ? PyList_New(0) : NULL;
    while (answers && conversion.first < count) {
        Error error = {0};
        if (!task_continue(task, &error)) raise_error(&error);
        else if (append_wave(&conversion, answers)) continue;
        Py_CLEAR(answers);
    }
    for (size_t i = 0; i < WAVE_CHUNKS; i++) array_deinit(&conversion.chunks[i].frames);
    map_deinit(&conversion.strings);
    Py_XDECREF(conversion.owner);
    return answers;
}
