/* libFuzzer's way in. $STRATA_FUZZ_TARGET names the target, and files go into $STRATA_FUZZ_FOLDER.
 */
#include "target.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const FuzzTarget *target = fuzz_targets;
    while (target->name && !str_is(str_of(getenv("STRATA_FUZZ_TARGET")), target->name)) target++;
    const char *folder = getenv("STRATA_FUZZ_FOLDER");
    if (!target->name || !folder) {
        fputs("Run this through `make fuzz`.\n", stderr);
        exit(2);
    }
    fuzz_run(target, (Str){(const char *)data, size}, folder, &(bool){false});
    return 0;
}
