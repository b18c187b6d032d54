/* The graph builder and the data-flow engine, on random graphs. */
#include "support/test.h"

#include "analysis/dataflow.h"

#define BLOCK_COUNT 24

/* A line is a block, and a state is a set of blocks. */
typedef struct {
    uint32_t successors[BLOCK_COUNT];
    BlockArray blocks;
    Arena arena;
    Graph graph;
} RandomGraph;

static void make_graph(RandomGraph *random, uint64_t *seed) {
    *random = (RandomGraph){0};
    GraphBuilder builder;
    graph_builder_init(&builder, 0, BLOCK_COUNT);
    for (uint32_t i = 0; i < BLOCK_COUNT; i++) {
        bool stops = random_below(seed, 3) == 0;
        graph_mark(&builder, i, GRAPH_STARTS_BLOCK | (stops ? GRAPH_STOPS : 0));
        if (!stops && i + 1 < BLOCK_COUNT) random->successors[i] |= 1U << (i + 1);
    }
    for (int i = 0; i < BLOCK_COUNT / 2; i++) {
        Branch branch = {(uint32_t)random_below(seed, BLOCK_COUNT),
                         (uint32_t)random_below(seed, BLOCK_COUNT), STRATA_EDGE_TAKEN};
        graph_add_branch(&builder, branch);
        random->successors[branch.from] |= 1U << branch.to;
    }
    assert_true(graph_build(&builder, &random->blocks, &random->arena, &random->graph));
    graph_builder_deinit(&builder);
}

static void free_graph(RandomGraph *random) {
    array_deinit(&random->blocks);
    arena_deinit(&random->arena);
}

static void a_block_has_one_edge_for_each_successor(void **state) {
    (void)state;
    uint64_t seed = 3;
    for (int round = 0; round < 200; round++) {
        RandomGraph random;
        make_graph(&random, &seed);
        assert_int_equal(graph_size(random.graph), BLOCK_COUNT);
        for (uint32_t i = 0; i < BLOCK_COUNT; i++) {
            const Block *block = &random.graph.blocks[i];
            uint32_t found = 0;
            for (uint32_t e = 0; e < block->successor_count; e++)
                found |= 1U << block->successors[e].block;
            assert_int_equal(found, random.successors[i]);
            assert_int_equal(block->successor_count, __builtin_popcount(found));
        }
        free_graph(&random);
    }
}

static void start_empty(void *context, uint32_t block, void *set) {
    (void)context, (void)block, (void)set;
}

static void add_block(void *context, uint32_t block, void *set) {
    (void)context;
    *(uint32_t *)set |= 1U << block;
}

static bool unite(void *context, uint32_t block, void *into, const void *from) {
    (void)context, (void)block;
    uint32_t old = *(uint32_t *)into;
    return (*(uint32_t *)into |= *(const uint32_t *)from) != old;
}

/* Forward, a block's state is the blocks that can reach it; backward, those that it can reach. */
static void reachability_agrees_with_warshall(void **state) {
    (void)state;
    uint64_t seed = 5;
    for (int round = 0; round < 400; round++) {
        RandomGraph random;
        make_graph(&random, &seed);
        uint32_t *reaches = random.successors;
        for (size_t via = 0; via < BLOCK_COUNT; via++)
            for (size_t from = 0; from < BLOCK_COUNT; from++)
                if (reaches[from] >> via & 1) reaches[from] |= reaches[via];
        DataflowProblem problem = {round % 2, sizeof(uint32_t), .start = start_empty,
                                   .transfer = add_block, .join = unite};
        DataflowSolution solution;
        assert_int_equal(dataflow_solve(random.graph, &problem, &solution), DATAFLOW_SOLVED);
        for (uint32_t a = 0; a < BLOCK_COUNT; a++)
            for (uint32_t b = 0; b < BLOCK_COUNT; b++)
                assert_int_equal(*(uint32_t *)dataflow_state(&solution, a) >> b & 1,
                                 problem.is_backward ? reaches[a] >> b & 1 : reaches[b] >> a & 1);
        dataflow_solution_deinit(&solution);
        free_graph(&random);
    }
}

typedef struct {
    const uint32_t *successors;
    uint32_t have_run;
} SingleRuns;

/* The state is the block that the path came from, plus 1; or 0 where it starts. */
static void run_once(void *context, uint32_t block, void *state) {
    SingleRuns *runs = context;
    uint32_t *from = state;
    assert_false(runs->have_run >> block & 1);
    if (*from) assert_true(runs->successors[*from - 1] >> block & 1);
    runs->have_run |= 1U << block;
    *from = block + 1;
}

static bool take_newer(void *context, uint32_t block, void *into, const void *from) {
    assert_false(((const SingleRuns *)context)->have_run >> block & 1);
    *(uint32_t *)into = *(const uint32_t *)from;
    return true;
}

static void blocks_that_run_once_each_get_a_predecessors_state(void **state) {
    (void)state;
    uint64_t seed = 7;
    for (int round = 0; round < 200; round++) {
        RandomGraph random;
        make_graph(&random, &seed);
        SingleRuns runs = {.successors = random.successors};
        DataflowProblem problem = {.state_size = sizeof(uint32_t),
                                   .context = &runs,
                                   .start = start_empty,
                                   .transfer = run_once,
                                   .join = take_newer,
                                   .runs_blocks_once = true};
        DataflowSolution solution;
        assert_int_equal(dataflow_solve(random.graph, &problem, &solution), DATAFLOW_SOLVED);
        assert_int_equal(runs.have_run, (1U << BLOCK_COUNT) - 1);
        dataflow_solution_deinit(&solution);
        free_graph(&random);
    }
}

static bool never_settle(void *context, uint32_t block, void *into, const void *from) {
    (void)context, (void)block, (void)into, (void)from;
    return true;
}

static void a_problem_that_never_settles_is_given_up(void **state) {
    (void)state;
    RandomGraph loop = {0};
    GraphBuilder builder;
    graph_builder_init(&builder, 0, 1);
    graph_add_branch(&builder, (Branch){0, 0, STRATA_EDGE_TAKEN});
    assert_true(graph_build(&builder, &loop.blocks, &loop.arena, &loop.graph));
    DataflowProblem problem = {.state_size = sizeof(uint32_t),
                               .start = start_empty,
                               .transfer = add_block,
                               .join = never_settle};
    DataflowSolution solution;
    assert_int_equal(dataflow_solve(loop.graph, &problem, &solution), DATAFLOW_TOO_LARGE);
    dataflow_solution_deinit(&solution);
    graph_builder_deinit(&builder);
    free_graph(&loop);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_has_one_edge_for_each_successor),
        cmocka_unit_test(reachability_agrees_with_warshall),
        cmocka_unit_test(blocks_that_run_once_each_get_a_predecessors_state),
        cmocka_unit_test(a_problem_that_never_settles_is_given_up),
    };
    return RUN_TESTS(tests);
}
