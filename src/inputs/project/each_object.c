#include "inputs/project/each_object.h"

typedef struct {
    const ObjectVisitor *visitor;
    pthread_mutex_t lock;
} LockedObjectVisitor;

static bool visit_unit(void *context, size_t unit, Build **build, Error *error) {
    (void)unit;
    LockedObjectVisitor *locked = context;
    Binary *object;
    if (!build_object(*build, PRODUCT_OBJECT, &object, error)) return false;
    if (!object)
        return FAIL(error, STRATA_TOOL_FAILED, "%s: the compiler left no object file",
                    (*build)->unit->name);
    pthread_mutex_lock(&locked->lock);
    bool visited = locked->visitor->visit(locked->visitor->context, object, error);
    pthread_mutex_unlock(&locked->lock);
    return visited;
}

bool project_visit_objects(const Project *project, BuildRequest *request, ObjectVisitor *visitor,
                           Error *error) {
    visitor->are_compiled = true;
    LockedObjectVisitor locked = {visitor, .lock = PTHREAD_MUTEX_INITIALIZER};
    UnitPool pool;
    unit_pool_init(&pool, project, request, visit_unit, &locked);
    pool.needs_all = true;
    bool visited = unit_pool_run(&pool, NULL, project_own_count(project), error) &&
                   (!unit_pool_all_failed(&pool) || unit_pool_blame_failure(&pool, error));
    unit_pool_deinit(&pool);
    return visited;
}
