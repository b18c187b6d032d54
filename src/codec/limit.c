#include "codec/limit.h"

#include <inttypes.h>

uint64_t inflated_limit(uint64_t packed_size) {
    return MIN(INFLATED_ALLOWANCE + INFLATED_MAX_RATIO * packed_size, INFLATED_MAX_SIZE);
}

bool check_inflated_size(uint64_t packed_size, uint64_t size, Error *error) {
    return size <= inflated_limit(packed_size) ||
           FAIL(error, STRATA_OVER_LIMIT,
                "its %" PRIu64 " bytes claim to inflate to %" PRIu64 ", past the limit of %" PRIu64,
                packed_size, size, inflated_limit(packed_size));
}
