/* Tells the nops that an assembler or a linker put in for alignment from those that the compiler or
 * the source asked for. Assembly text has only the second kind, so leaving out the first gives a
 * function the same count of instructions in both forms. */
#pragma once

#include "inputs/binary/functions/functions.h"
#include "inputs/binary/image.h"

/* Adds to `count` the instructions of a function or a cold part, less its padding. Unless `padding`
 * is NULL, appends the address of each instruction that is padding, in order. False when memory
 * runs out. */
bool count_instructions(const Image *image, const BinaryFunction *part, uint32_t *count,
                        Addresses *padding);

/* The size of a function that is known only to end by where the next starts, less the nops and
 * filler before that. */
uint64_t size_without_padding(const Image *image, const BinaryFunction *function);
