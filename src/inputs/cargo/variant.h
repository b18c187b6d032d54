/* A workspace as built for one choice of processor, compiler and flags. */
#pragma once

#include "inputs/cargo/graph.h"
#include "inputs/watch.h"

typedef struct CargoVariant {
    struct CargoVariant *next;
    Digest key; /* of its CargoChanges */
    size_t users;
    Watch watch; /* what its build depended on, and what it made */
    CargoBuild build;
    CrateGraph graph;
    Project *projects[CRATE_SET_COUNT];
} CargoVariant;

/* The variants of one input. Safe on any thread. */
typedef struct {
    const CargoWorkspace *workspace;
    pthread_mutex_t lock;
    CargoVariant *current; /* a list, of which none is known to be out of date */
    bool is_building;
} CargoVariants;

void cargo_variants_init(CargoVariants *variants, const CargoWorkspace *workspace);
void cargo_variants_deinit(CargoVariants *variants);

/* Gets the variant that `options` need, and runs cargo unless it is up to date. */
CargoVariant *cargo_variant_acquire(CargoVariants *variants, const ViewOptions *options,
                                    const Task *task, Error *error);
/* Takes NULL too. */
void cargo_variant_release(CargoVariants *variants, CargoVariant *variant);
