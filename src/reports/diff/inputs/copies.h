/* A project lists a function for each build of its source, and a header's for each length that it
 * has. So one side may list more copies than the other, though no function came or went. */
#pragma once

#include "reports/diff/pairing.h"

/* Gives each function that is alone in its pair a copy from the other side, if that has one. False
 * when memory runs out. */
bool pair_spare_copies(const Candidates sides[SIDE_COUNT], Pairs *pairs);
