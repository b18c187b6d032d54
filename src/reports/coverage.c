#include "reports/coverage.h"

#include "base/text/json.h"

#include <inttypes.h>

void coverage_describe(const strata_coverage *coverage, Buffer *out) {
    buffer_printf(out, "%" PRIu64 " of %" PRIu64 " bytes of code lie in no known function",
                  coverage->unidentified_bytes, coverage->code_bytes);
}

void coverage_put_json(Buffer *out, const char *key, const strata_coverage *coverage) {
    if (coverage->code_bytes == 0) return;
    json_open(out, key, '{');
    json_put_number(out, "code_bytes", coverage->code_bytes);
    json_put_number(out, "unnamed_bytes", coverage->unnamed_bytes);
    json_put_number(out, "unidentified_bytes", coverage->unidentified_bytes);
    json_put_number(out, "unexamined_bytes", coverage->unexamined_bytes);
    buffer_char(out, '}');
}
