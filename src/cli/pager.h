/* Long output goes through a pager, as git's does. */
#pragma once

#include "cli/command.h"

/* --no-pager, for a command's list of options. */
extern const Option pager_options[];

/* If standard output is a terminal, sends it to $STRATA_PAGER, else $PAGER, else `less`. Decide on
 * colour first, and call this once the slow work is over, so that progress is not drawn over. */
void pager_begin(const Arguments *arguments);
/* Waits for the reader to leave the pager, if there is one. */
void pager_end(void);
