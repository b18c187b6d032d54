/* Making and removing whole folders. */
#pragma once

#include "base/common.h"

/* Makes the folders above the last slash of `path`, for this user alone. The path is as it was
 * afterwards. False leaves the cause in errno. */
bool folder_make_parents(char *path);
/* Removes a folder and all that it can of what is in it. It follows no link. */
void folder_remove(const char *path);
