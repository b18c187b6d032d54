/* What a command says on standard error: failures, warnings and progress. Also Ctrl-C. */
#pragma once

#include "base/task.h"

/* Prints and clears the error, and returns the exit status that it calls for. */
int report_failure(Error *error);
void report_warning(const char *message);

/* A task that prints warnings, and draws a progress bar on a terminal. Ctrl-C kills the process. */
const Task *report_task(void);
/* The same, for work that has children or files to clean up: Ctrl-C cancels the task instead. */
const Task *report_interruptible_task(void);
/* Removes the progress bar, so that results start on a clean line. */
void report_clear_progress(void);

/* For a command whose ordinary end is Ctrl-C, and which then exits like any other. */
void report_forget_signal(void);
/* The last thing that the program does: dies by the signal that cancelled it, if one did. */
void report_finish(void);
