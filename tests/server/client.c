#include "server/client.h"

#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t server;

const char *await_file(const char *path) {
    return run("for i in {1..3000}; do [ -s %s ] && break; sleep 0.02; done; cat %s", path, path);
}

void start_server(const char *arguments) {
    run("cp $FIXTURES/server/* . && rm -f url && mkdir -p tmp");
    const char *command =
        format("TMPDIR=$PWD/tmp PATH=$PWD/bin:$PATH exec strata open --no-browser %s >url 2>log",
               arguments);
    char *const words[] = {"bash", "-c", (char *)command, NULL};
    assert_int_equal(posix_spawnp(&server, "bash", NULL, NULL, words, environ), 0);
    const char *url = await_file("url");
    assert_matches(url, "^http://127\\.0\\.0\\.1:[0-9]+/\\?token=[0-9a-f]{32}$");
    const char *query = strstr(url, "/?token=");
    setenv("SERVER", format("%d", (int)server), 1);
    setenv("ORIGIN", format("%.*s", (int)(query - url), url), 1);
    setenv("TOKEN", format("%.32s", query + strlen("/?token=")), 1);
}

int stop_server(void **state) {
    (void)state;
    if (server == 0) return 0;
    int status;
    kill(server, SIGTERM);
    waitpid(server, &status, 0);
    server = 0;
    Str log = read_file("log");
    fprintf(stderr, "%.*s", STR_ARG(log));
    if (WIFSIGNALED(status)) fprintf(stderr, "the server died by signal %d\n", WTERMSIG(status));
    return status == 0 && log.size == 0 ? 0 : -1;
}

const char *api_get(const char *path) {
    return run(API "\"$ORIGIN/api/%s\"", path);
}

const char *api_query(const char *path, const char *filter) {
    return run(API "\"$ORIGIN/api/%s\" | jq -jc '%s'", path, filter);
}

long api_status(const char *path) {
    return http_status(format("-H \"Authorization: Bearer $TOKEN\" \"$ORIGIN/api/%s\"", path));
}

long http_status(const char *arguments) {
    return strtol(run(CURL "-o /dev/null -w '%%{http_code}' %s", arguments), NULL, 10);
}

const char *listing_id(const char *parameters) {
    return api_query(format("listing?%s", parameters), ".id // .error");
}

const char *listing_text(const char *parameters) {
    return api_get(format("listing/text?id=%s", listing_id(parameters)));
}
