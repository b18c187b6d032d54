/* Searches a large text for something that it seldom has, on every core. */
#pragma once

#include "base/str.h"

/* Whether `test` holds for some piece of the text. Each piece is whole lines, and few enough to
 * stay in the processor's cache if `test` goes over them twice. */
bool text_has_piece(Str text, bool (*test)(Str piece));
