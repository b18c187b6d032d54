/* How far compressed data may inflate. */
#pragma once

#include "base/error.h"

/* Debug sections inflate to 5 or 10 times their size. Small ones are allowed any ratio. */
#define INFLATED_ALLOWANCE (64 * MIB)
#define INFLATED_MAX_RATIO 100
#define INFLATED_MAX_SIZE (64 * GIB)

uint64_t inflated_limit(uint64_t packed_size);
/* Refuses a size that `packed_size` bytes may not inflate to. */
bool check_inflated_size(uint64_t packed_size, uint64_t size, Error *error);
