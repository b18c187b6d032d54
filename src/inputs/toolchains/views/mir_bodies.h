/* The functions in rustc's MIR, and which of them a symbol was compiled from. */
#pragma once

#include "inputs/toolchains/build/build.h"

typedef struct {
    Str path;    /* as in `shapes::<impl at src/shapes.rs:4:1: 4:12>::area` */
    Str heading; /* the first line */
    Str text;
    bool is_for_constants; /* a second copy of a `const fn`, which the compiler itself runs */
} MirBody;

typedef ARRAY(MirBody) MirBodies;

/* Takes the next `fn PATH(...) ... {` ... `}` from the text. */
bool mir_next_body(Str *mir, MirBody *body);

/* The last part of a path, less its generic arguments. Every closure is "{closure". */
Str mir_own_name(Str path);

/* Appends the bodies that fit a function best; several if nothing tells them apart. `name` is its
 * demangled one. False when memory runs out. */
bool mir_find_bodies(Build *build, Str mir, const Function *function, Str name, MirBodies *found);
