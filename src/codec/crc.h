#pragma once

#include "base/str.h"

/* The CRC-32 of zlib and gzip. */
uint32_t crc32_of(Str bytes);
