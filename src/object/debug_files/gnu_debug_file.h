/* A separate debug file as GNU's tools make it, for ELF and for MinGW's PE. The places to look are
 * those of the GDB manual, "Debugging Information in Separate Files". */
#pragma once

#include "object/debug_files/debug_files.h"

/* By build ID, then by .gnu_debuglink, then from the servers. NULL if there is none. */
ObjectFile *object_find_gnu_debug_file(const ObjectFile *binary, const DebugSearch *search);
