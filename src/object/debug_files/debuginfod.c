/* The library brings curl and GnuTLS, which take 4 ms to load, so it is loaded on first use. */
#include "object/debug_files/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#define LIBRARY "libdebuginfod.so.1"

typedef void *Begin(void);
typedef int Find(void *client, const unsigned char *id, int id_size, char **path);
typedef void End(void *client);

char *debuginfod_fetch(Str build_id, const DebugSearch *search) {
    const char *urls = getenv("DEBUGINFOD_URLS");
    if (build_id.size == 0 || build_id.size > INT_MAX || str_trim(str_of(urls)).size == 0)
        return NULL;

    /* Never unloaded: curl sets up state for the whole process. */
    void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_NODELETE);
    if (!library) {
        debug_search_warn(search, STRATA_SYSTEM,
                          "DEBUGINFOD_URLS is set, but " LIBRARY
                          " (libdebuginfod1) is not installed");
        return NULL;
    }
    Begin *begin = (Begin *)dlsym(library, "debuginfod_begin");
    Find *find = (Find *)dlsym(library, "debuginfod_find_debuginfo");
    End *end = (End *)dlsym(library, "debuginfod_end");
    void *client = begin && find && end ? begin() : NULL;

    char *path = NULL;
    int result = -ENOMEM;
    if (client) {
        result = find(client, (const unsigned char *)build_id.data, (int)build_id.size, &path);
        end(client);
    }
    dlclose(library);
    char cause[128];
    if (result >= 0) close(result);
    else if (result != -ENOENT)
        debug_search_warn(search, STRATA_SYSTEM, "debuginfod: %s: %s", urls,
                          strerror_r(-result, cause, sizeof cause));
    return result >= 0 ? path : NULL;
}
