/* One request on its way to being frames. Single look-ups and batches share these steps. */
#pragma once

#include "symbolize/internal.h"

/* How the requests for one section of one module are placed and answered. */
typedef struct {
    Module *module; /* NULL if the request named no library */
    uint64_t bias;
    bool is_placed; /* the module opened, and the address is inside the section */
} RequestPlacement;

typedef enum { ANSWER_NONE, ANSWER_PENDING, ANSWER_FROM_DEBUG_INFO, ANSWER_FROM_INDEX } AnswerState;

/* A batch has one for each request, so it is kept small. */
typedef struct {
    uint64_t address; /* as it was asked */
    union {
        uint32_t group; /* while pending, for the batch to use */
        CompactPlace compact;
        IndexRow row;
    };
    uint32_t placement; /* for the batch to use */
    AnswerState state;
} Answer;

/* Opens the module if need be, and warns if the request can't be placed. */
RequestPlacement place_request(Module *module, const strata_request *request);

/* Settles the answer if that needs no debug information; else leaves it pending. */
void answer_begin(Answer *answer, const RequestPlacement *placement);
/* Settles a pending answer. `unit` may be NULL. */
void answer_from_unit(Answer *answer, const RequestPlacement *placement, DebugUnit *unit,
                      DebugParser *parser);

size_t answer_frames(const Answer *answer, const RequestPlacement *placement, strata_frame *frames,
                     size_t capacity);
