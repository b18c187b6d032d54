/* What the symbolizer's tests share. */
#pragma once

#include "support/test.h"

#define SYMBOLIZE_FIXTURES FIXTURES "/symbolize"
/* The compiler's arguments for the program in nest.c, linked as `out`. */
#define NEST "-O2 -nostdlib nest.c entry.c -o out"

/* Makes `folder`, copies the fixtures into it, and runs `commands` there with LLVM 22 on PATH. */
void build_in(const char *folder, const char *commands);

/* Where nest.h's mark is, by llvm-readelf: an address, or an offset into an object's section. */
uint64_t mark_address(const char *binary);
/* What `addr2line -fis` must say of the mark, by the source. */
const char *mark_frames(void);

/* A symbol's address, by llvm-nm. */
uint64_t symbol_address(const char *binary, const char *name);
/* Writes every `step`th address of a binary's .text into a file. */
void write_text_addresses(const char *binary, unsigned step, const char *path);
/* Where a section's bytes are in the file, by llvm-readelf. */
uint64_t section_offset(const char *binary, const char *name, uint64_t *size);
void overwrite(const char *path, uint64_t offset, const void *bytes, size_t size);
