/* libFuzzer's way in. $STRATA_FUZZ_TARGET names the target, and files go
 * into $STRATA_FUZZ_FOLDER. */
#include "target.h"

#include <stdio.h>
#include <stdlib.h>
#include <strata/tokens.h>

static const FuzzTarget *target;
static const char *folder;
static strata_tokenizer *tokenizers[STRATA_SYNTAX_CIL + 1];

/* The linker's --wrap sends the library's calls here. Making a tokenizer takes far longer than
 * reading an input, so each is made once; and threads would make coverage differ between runs. */
// NOLINTBEGIN(bugprone-reserved-identifier)
strata_tokenizer *__real_strata_tokenizer_create(strata_syntax syntax, Error *error);

strata_tokenizer *__wrap_strata_tokenizer_create(strata_syntax syntax, Error *error) {
    (void)error;
    REQUIRE(syntax < COUNT_OF(tokenizers));
    return tokenizers[syntax];
}

void __wrap_strata_tokenizer_destroy(strata_tokenizer *tokenizer) {
    (void)tokenizer;
}

unsigned __wrap_parallel_core_count(void) {
    return 1;
}
// NOLINTEND(bugprone-reserved-identifier)

// NOLINTNEXTLINE(readability-non-const-parameter)
int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count, (void)arguments;
    target = fuzz_targets;
    while (target->name && !str_is(str_of(getenv("STRATA_FUZZ_TARGET")), target->name)) target++;
    folder = getenv("STRATA_FUZZ_FOLDER");
    if (!target->name || !folder) {
        fputs("Run this through `make fuzz`.\n", stderr);
        exit(2);
    }
    for (strata_syntax syntax = 0; syntax < COUNT_OF(tokenizers); syntax++)
        tokenizers[syntax] = __real_strata_tokenizer_create(syntax, NULL);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_run(target, (Str){(const char *)data, size}, folder, &(bool){false});
    return 0;
}
