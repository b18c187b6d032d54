/* One request on its way to being frames. Single look-ups and batches share these steps. */
#pragma once

#include "symbolize/internal.h"

/* How the requests for one section of one module are placed and answered. */
typedef struct {
    Module *module; /* NULL if the request named no library */
    uint64_t bias;
    bool is_placed; /* the module opened, and the address is inside the section */
} Origin;

typedef enum { ANSWER_NONE, ANSWER_PENDING, ANSWER_FROM_DWARF, ANSWER_FROM_INDEX } AnswerState;

/* A batch has one for each request, so it is kept small. */
typedef struct {
    uint64_t address; /* as it was asked */
    union {
        uint32_t group; /* while pending, for the batch to use */
        Finding finding;
        IndexRow row;
    };
    uint32_t origin; /* for the batch to use */
    AnswerState state;
} Answer;

/* Opens the module if need be, and warns if the request can't be placed. */
Origin origin_of(Module *module, const strata_request *request);

/* Settles the answer if that needs no DWARF; else leaves it pending. */
void answer_begin(Answer *answer, const Origin *origin);
/* Settles a pending answer. `unit` may be NULL. */
void answer_from_unit(Answer *answer, const Origin *origin, Unit *unit, Workspace *workspace);

size_t answer_frames(const Answer *answer, const Origin *origin, strata_frame *frames,
                     size_t capacity);
