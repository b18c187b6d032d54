/* Cuts a pass log into its dumps, a piece at a time, so the log may be any size. */
#pragma once

#include "base/buffer.h"
#include "ir/model/program.h"

typedef enum {
    IR_DUMP_START, /* belongs to no pass, as the IR at the start does */
    IR_DUMP_BEFORE,
    IR_DUMP_AFTER,
} IrDumpKind;

typedef struct {
    IrDumpKind kind;
    IrForm form;        /* what the banner suggests; the text has the last word */
    bool has_no_ir;     /* its banner says so, and what follows that is left out */
    bool may_be_report; /* its banner is Paddle's, or else that of LLVM's statistics or timers */
    Buffer pass;
    /* If the banner says: the function that holds LLVM's loop, what an LLVM pass left unchanged,
     * or Paddle's inner operation. */
    Buffer subject;
    uint64_t line;       /* of the banner */
    uint64_t first_line; /* how many lines precede the text */
    Buffer text;         /* with LF line ends and no prefixes; it may be empty */
} IrDump;

/* Start from a zeroed one that has a `name`, and either a `descriptor` or, with -1, all the text in
 * `unread`. */
typedef struct {
    const char *name;
    int descriptor;
    Str unread;
    Buffer window;
    uint64_t size; /* of the file, if it is known */
    uint64_t line, bytes_read;
    Buffer prefix;
    Buffer plain; /* a line without its decoration: see ir/read/clean.h */
    bool has_banner, has_ended, may_have_decoration;
    enum { IR_LOG_TEXT, IR_LOG_TITLE, IR_LOG_UNDERLINE } expects; /* in Paddle's banner */
    IrDump dump, next;
} IrLog;

void ir_log_deinit(IrLog *log);
/* Gives the next dump, or NULL after the last. The caller may take its text away. */
bool ir_log_next(IrLog *log, IrDump **dump, Error *error);
/* The form to read a dump in, or STRATA_IR_OWN_FORM if its text is no dump at all. */
IrForm ir_dump_form(const IrDump *dump);
