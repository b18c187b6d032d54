/* Listens, admits or refuses each request, and passes it to its handler. */
#include "server/server.h"

#include "server/api/api.h"
#include "server/assets.h"
#include "server/guard.h"
#include "server/jobs.h"

#include <civetweb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <unistd.h>

#define THREAD_COUNT "32"
#define MAX_HEAD_SIZE "65536"
#define WAKE_INTERVAL_US 5000

struct Server {
    ServerState state;
    AccessGuard guard;
    struct mg_context *http;
    uint16_t port;
    pthread_t warm_up;
    bool has_warm_up;
    char url[80];
};

static const struct ApiRoute {
    const char *method, *path;
    ApiHandler *handler;
    bool needs_input;
} routes[] = {
    {"GET", "/api/input", api_input, true},
    {"GET", "/api/generation", api_generation, false},
    {"GET", "/api/functions", api_functions, true},
    {"GET", "/api/listing", api_listing, true},
    {"GET", "/api/listing/text", api_listing_text, false},
    {"GET", "/api/listing/spans", api_listing_spans, false},
    {"GET", "/api/listing/graph", api_listing_graph, false},
    {"GET", "/api/listing/variable", api_listing_variable, false},
    {"POST", "/api/listing/pin", api_listing_pin, false},
    {"GET", "/api/progress", api_progress, false},
    {"GET", "/api/diff", api_diff, false},
    {"GET", "/api/changes", api_changes, true},
    {"GET", "/api/profile", api_profile, true},
    {"GET", "/api/layout", api_layout, true},
    {"GET", "/api/size", api_size, true},
    {"GET", "/api/why", api_why, true},
    {"GET", "/api/experiment", api_experiment, false},
    {"GET", "/api/source", api_source, false},
    {"POST", "/api/trace", api_trace, true},
};

static WatchedInput *choose_input(const ApiRequest *request, Error *error) {
    bool is_baseline = false;
    if (!choices_read_switch(request->exchange, "build", "input", "baseline", &is_baseline, error))
        return NULL;
    return is_baseline ? api_require_baseline(request, error) : &request->state->input;
}

static bool call_with_profile(const struct ApiRoute *route, ApiRequest *request, Error *error) {
    WatchedProfile *watched = &request->state->profile;
    /* Its samples are of the input as it was built, and of no other code. */
    if (!watched->path || request->watched != &request->state->input ||
        exchange_parameter(request->exchange, "experiment"))
        return route->handler(request, error);
    Task task = {.size = sizeof task, .cancel = request->cancel};
    ProfileSnapshot *snapshot = watched_profile_acquire(watched, &task, error);
    request->profile = snapshot;
    request->options.profile = snapshot ? snapshot->profile : NULL;
    bool replied = snapshot && route->handler(request, error);
    profile_snapshot_release(snapshot);
    return replied;
}

static bool call_handler(const struct ApiRoute *route, ApiRequest *request, Error *error) {
    if (!route->needs_input) return route->handler(request, error);
    if (!choices_read(&request->state->choices, request->exchange, &request->options, error))
        return false;
    WatchedInput *watched = choose_input(request, error);
    InputSnapshot *snapshot = watched ? watched_input_acquire(watched, error) : NULL;
    request->watched = watched;
    request->snapshot = snapshot;
    bool replied = snapshot &&
                   experiments_apply(&request->state->experiments, request->exchange,
                                     snapshot->generation, &request->options, error) &&
                   call_with_profile(route, request, error);
    snapshot_release(snapshot);
    return replied;
}

static void run_route(Server *server, const struct ApiRoute *route, HttpExchange *exchange) {
    Error error = {0};
    ApiJob job;
    bool replied =
        job_begin(&server->state.jobs, &job, exchange_parameter(exchange, "channel"), &error);
    if (replied) {
        ApiRequest request = {&server->state, exchange, &job, .cancel = job.cancel};
        replied = call_handler(route, &request, &error);
        job_end(&server->state.jobs, &job);
    }
    if (!replied) exchange_fail(exchange, &error);
}

static void serve_api(Server *server, HttpExchange *exchange) {
    const struct ApiRoute *route = NULL;
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        if (str_is(exchange->path, routes[i].path)) route = &routes[i];
    if (!guard_has_token(&server->guard, exchange))
        exchange_refuse(exchange, HTTP_UNAUTHORIZED,
                        "the token is missing or old; use the address that `strata open` printed");
    else if (!route) exchange_refuse(exchange, HTTP_NOT_FOUND, "the API has no such path");
    else if (!str_is(exchange->method, route->method))
        exchange_refuse(exchange, HTTP_BAD_METHOD, "this path takes another method");
    else run_route(server, route, exchange);
}

static void *serve(void *connection) {
    Server *server = mg_get_request_info(connection)->user_data;
    HttpExchange exchange;
    exchange_init(&exchange, connection);
    if (!guard_is_local(&exchange))
        exchange_refuse(&exchange, HTTP_FORBIDDEN, "the Host or Origin is foreign");
    else if (str_starts_with(exchange.path, "/api/")) serve_api(server, &exchange);
    else assets_serve(&exchange);
    exchange_deinit(&exchange);
    return NULL;
}

/* CivetWeb's threads have stacks of 100 KiB, too small to demangle on, so each request gets a
 * thread of the usual size. The result tells CivetWeb that the request has been dealt with. */
static int on_request(struct mg_connection *connection) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, serve, connection) == 0) pthread_join(thread, NULL);
    else mg_send_http_error(connection, HTTP_SERVER_ERROR, "out of threads");
    return HTTP_OK;
}

static bool listen_on(Server *server, uint16_t port, Error *error) {
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%u", port);
    const char *settings[] = {
        "listening_ports",  address,       "num_threads", THREAD_COUNT, //
        "max_request_size", MAX_HEAD_SIZE, "tcp_nodelay", "1",          NULL,
    };
    server->http = mg_start(&(struct mg_callbacks){.begin_request = on_request}, server, settings);
    if (!server->http)
        return FAIL(error, STRATA_SYSTEM, "can't listen on %s: the port is taken or reserved",
                    address);
    struct mg_server_port bound = {0};
    mg_get_server_ports(server->http, 1, &bound);
    server->port = (uint16_t)bound.port;
    snprintf(server->url, sizeof server->url, "http://127.0.0.1:%d/?token=%s", bound.port,
             server->guard.token);
    return true;
}

/* Connects to our own port until it is closed. */
static void *wake_listener(void *context) {
    const Server *server = context;
    struct sockaddr_in address = {AF_INET, htons(server->port),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    for (bool is_open = true; is_open; usleep(WAKE_INTERVAL_US)) {
        int client = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (client < 0) break;
        is_open = connect(client, (struct sockaddr *)&address, sizeof address) == 0;
        close(client);
    }
    return NULL;
}

/* CivetWeb notices that it is to stop only when a connection comes, or after two seconds. So a
 * thread keeps connecting to it meanwhile. */
static void stop_listening(Server *server) {
    pthread_t waker;
    bool has_waker = pthread_create(&waker, NULL, wake_listener, server) == 0;
    mg_stop(server->http);
    if (has_waker) pthread_join(waker, NULL);
}

/* The binary has built its table by the time that it reports a first function, so the rest of the
 * list is not needed. */
static void cancel_at_first_function(void *context, const strata_function *function) {
    (void)function;
    strata_cancel_request(context);
}

/* Builds a binary's table of functions while the browser starts, as it is kept for the page's first
 * request. Any failure is met again, and reported, when the page asks. */
static void *warm_up(void *context) {
    Server *server = context;
    ApiJob job;
    if (!job_begin(&server->state.jobs, &job, NULL, NULL)) return NULL;
    InputSnapshot *snapshot = watched_input_acquire(&server->state.input, NULL);
    Task task = {.size = sizeof task, .cancel = job.cancel};
    if (snapshot && snapshot_is_binary(snapshot))
        strata_input_visit(snapshot->input, NULL, cancel_at_first_function, job.cancel, &task,
                           NULL);
    snapshot_release(snapshot);
    job_end(&server->state.jobs, &job);
    return NULL;
}

static void server_destroy(Server *server) {
    mg_exit_library();
    listing_cache_deinit(&server->state.listings);
    listing_cache_deinit(&server->state.pinned);
    watched_profile_deinit(&server->state.profile);
    experiments_deinit(&server->state.experiments);
    choices_deinit(&server->state.choices);
    watched_input_deinit(&server->state.baseline);
    watched_input_deinit(&server->state.input);
    free(server);
}

static bool open_inputs(ServerState *state, const ServerOptions *options, const Task *task,
                        Error *error) {
    const char *baseline = options->revision ? options->input : options->baseline;
    const strata_input_options *given = options->input_options;
    return (!options->profile || watched_profile_open(&state->profile, options->profile,
                                                      options->profile_options, task, error)) &&
           watched_input_init(&state->input, options->input, NULL, given, task, error) &&
           (!baseline ||
            watched_input_init(&state->baseline, baseline, options->revision, given, task, error));
}

Server *server_start(const ServerOptions *options, const Task *task, Error *error) {
    Server *server = malloc(sizeof *server);
    if (!server) {
        error_set_no_memory(error);
        return NULL;
    }
    *server = (Server){.state = {.input.lock = PTHREAD_MUTEX_INITIALIZER,
                                 .baseline.lock = PTHREAD_MUTEX_INITIALIZER,
                                 .profile = WATCHED_PROFILE_INIT,
                                 .listings = LISTING_CACHE_INIT,
                                 .pinned = LISTING_CACHE_INIT,
                                 .experiments = EXPERIMENTS_INIT,
                                 .jobs = JOBS_INIT}};
    mg_init_library(0);
    ServerState *state = &server->state;
    if (open_inputs(state, options, task, error) &&
        choices_init(&state->choices, options->defaults, error) &&
        guard_init(&server->guard, error) && listen_on(server, options->port, error)) {
        server->has_warm_up = pthread_create(&server->warm_up, NULL, warm_up, server) == 0;
        return server;
    }
    server_destroy(server);
    return NULL;
}

void server_stop(Server *server) {
    jobs_close(&server->state.jobs);
    stop_listening(server);
    if (server->has_warm_up) pthread_join(server->warm_up, NULL);
    server_destroy(server);
}

const char *server_url(const Server *server) {
    return server->url;
}
