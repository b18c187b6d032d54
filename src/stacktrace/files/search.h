/* One search of this machine for a module's file. The finder remembers the results. */
#pragma once

#include "stacktrace/files/finder.h"

FoundModule search_for_module(ModuleFinder *finder, LoggedModule logged);
/* Looks among the files and folders given for a copy of `module` that has more information. */
FoundModule search_for_best_copy(ModuleFinder *finder, Module *module);
