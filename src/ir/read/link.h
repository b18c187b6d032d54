/* The last step of reading. Every name is known by now, so values learn their uses, and each
 * reference finds the alias, global, type, comdat or resource that it names. */
#pragma once

#include "ir/model/program.h"

/* A failure is remembered by the program. */
void ir_link(IrProgram *program);
