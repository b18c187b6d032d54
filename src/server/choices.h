/* The options that a request may ask for. It picks from these lists, and so no text of its own ever
 * reaches a compiler's command line. */
#pragma once

#include "server/exchange.h"

#include <strata/inspect.h>

#define MAX_CHOICES 64

typedef struct {
    const char *names[MAX_CHOICES + 1]; /* ends with NULL */
    size_t count;
} ChoiceList;

typedef struct {
    strata_view_options defaults; /* the command line's */
    ChoiceList views, compilers, cpus, levels;
    Arena arena;
} OptionChoices;

/* Looks for the installed compilers. What `defaults` names is allowed too, and must outlast the
 * choices. Deinit them either way. */
bool choices_init(OptionChoices *choices, const strata_view_options *defaults, Error *error);
void choices_deinit(OptionChoices *choices);

/* The defaults, changed by the request's parameters. */
bool choices_read(const OptionChoices *choices, HttpExchange *exchange,
                  strata_view_options *options, Error *error);
/* A parameter with two values. Leaves `is_on` alone if it is absent. */
bool choices_read_switch(HttpExchange *exchange, const char *name, const char *off, const char *on,
                         bool *is_on, Error *error);
