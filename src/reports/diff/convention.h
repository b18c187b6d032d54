/* What --ignore-registers must know of a CPU: which registers an allocator may choose, which carry
 * arguments and results, and which of them an instruction reads and writes. */
#pragma once

#include "base/map.h"
#include "listing/listing.h"

/* The families that can be allocated are all below this. */
#define FAMILY_LIMIT 120

typedef enum {
    ACCESS_NONE, /* named but not read, as in `xor eax, eax` */
    ACCESS_READ = 1,
    ACCESS_WRITE = 2,
    ACCESS_UPDATE = ACCESS_READ | ACCESS_WRITE,
} Access;

/* The bits of Convention.duties. A family with none is fixed, as the stack pointer is. */
enum {
    DUTY_SCRATCH = 1 << 0,
    DUTY_PRESERVED = 1 << 1, /* across calls */
    DUTY_ARGUMENT = 1 << 2,
    DUTY_EARLY_ARGUMENT = 1 << 3, /* one that most calls take */
    DUTY_RESULT = 1 << 4,
};

/* For one thread at a time. */
typedef struct {
    const struct Machine *machine;
    Syntax syntax;
    Tokenizer *tokenizer;
    const char *names[FAMILY_LIMIT];
    uint8_t duties[FAMILY_LIMIT];
    Map effects; /* a hash of a mnemonic and its number of operands, to its row */
} Convention;

bool syntax_has_registers(Syntax syntax);

/* False when memory runs out. Deinit it either way. */
bool convention_init(Convention *convention, Syntax syntax);
void convention_deinit(Convention *convention);

/* A hash that is equal for registers that could stand in for each other: eax and r9d, or v1.4s and
 * v7.4s. */
uint64_t convention_width(const Convention *convention, Token token, Str name);

typedef void RegisterVisitor(void *context, uint8_t family, Access access);

/* Visits the allocatable registers that an instruction names, and then those that it implies. False
 * when memory runs out. */
bool convention_visit(Convention *convention, const Listing *listing, const Line *line,
                      RegisterVisitor *visit, void *context);
