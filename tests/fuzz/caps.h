#pragma once

#include <sanitizer/asan_interface.h>

/* A shell's command that caps time and memory. */
#if __has_feature(address_sanitizer) || defined(__SANITIZE_ADDRESS__)
#define CAPS "ulimit -t 200" /* the sanitizer reserves terabytes */
#else
#define CAPS "ulimit -t 20 -v 1000000"
#endif
