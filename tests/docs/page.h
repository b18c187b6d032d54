/* A page of the manual, as the commands in it. */
#pragma once

#include "base/array.h"
#include "base/str.h"

typedef struct {
    unsigned line;
    const char *command; /* for bash */
    int status;
    const char *shown; /* its output as the page has it; NULL if the page has none */
} Step;

typedef struct {
    ARRAY(Step) steps;    /* from the blocks of code */
    ARRAY(Step) mentions; /* `strata …` and `make …` in the prose */
} Page;

/* Fails the test if the page has a block of code that it can't account for. */
void page_init(Page *page, const char *path);
void page_deinit(Page *page);

/* Whether `output` is what a page shows. */
bool output_is_as_shown(const char *output, const char *shown);
