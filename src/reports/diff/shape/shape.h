/* A function's shape: what is left of its lines once everything that depends on where it lies has
 * been taken out. Labels, comments, directives and padding are gone. Each remaining line is an
 * item, with a hash of its fixed text and a list of uses for the parts that may be renamed. Two
 * items with equal keys have uses of the same kinds, in the same order. */
#pragma once

#include "base/map.h"
#include "base/task.h"
#include "isa/abi/convention.h"
#include "reports/part.h"

/* NULL unless it is of LLVM IR, MLIR or Paddle's IR. */
const IrExcerptEntry *part_ir_excerpt(const Part *part);

/* Warns if a listing is of IR that lacks data which a diff should compare. */
void listing_warn_of_missing_data(const Listing *listing, const Task *task);

typedef enum {
    USE_PLACE,    /* `value` is the item that a label stands before */
    USE_NAME,     /* a hash of a name that the compiler numbered: .L5, count.2, _17 */
    USE_ADDRESS,  /* of something that has no name: sub_11a0, .L0x4010 */
    USE_REGISTER, /* a family; only when registers are ignored */
} UseKind;

typedef struct {
    uint64_t value;
    uint8_t kind;
    /* These are a register's, as in RegisterUse. */
    uint8_t access, size;
    bool is_partial;
} ShapeUse;

/* Ever looser ways in which two items can be alike. */
typedef enum {
    KEY_CONTENT,  /* the text, and the data that it refers to */
    KEY_TEXT,     /* the text */
    KEY_MNEMONIC, /* the first word */
    KEY_COUNT,
} KeyLevel;

typedef struct {
    uint32_t slot; /* in Shape.order */
    uint32_t first_use, use_count;
    uint32_t landing_pad;       /* the item, if `handler` has one */
    const CallHandler *handler; /* or NULL */
} ShapeItem;

/* A zeroed one is empty, and one may be filled many times. */
typedef struct {
    Part part;
    ARRAY(uint32_t) order; /* every line: the code, and then data in the order of its first use */
    ARRAY(ShapeItem) items;
    ARRAY(uint64_t) keys[KEY_COUNT]; /* of each item */
    ARRAY(ShapeUse) uses;
    uint32_t claimed_uses; /* those that belong to an item */
    uint32_t code_count;   /* the items before the data */
    bool failed;           /* memory ran out */
} Shape;

/* With a `convention`, registers are uses; with NULL, they are text. */
void shape_fill(Shape *shape, Part part, Convention *convention);
void shape_deinit(Shape *shape);

/* A hash that two functions share only if they are the same. `shape` is working space, and is
 * overwritten. */
uint64_t shape_digest(Shape *shape, Part part);

static inline uint32_t shape_line(const Shape *shape, uint32_t item) {
    return shape->order.items[shape->items.items[item].slot];
}

static inline const ShapeUse *shape_uses(const Shape *shape, uint32_t item) {
    return shape->uses.items ? shape->uses.items + shape->items.items[item].first_use : NULL;
}

/* ---- For the two readers ---- */

/* assembly.c, and text.c for every other language. */
void shape_read_assembly(Shape *shape, Convention *convention);
void shape_read_text(Shape *shape);

void shape_add_line(Shape *shape, uint32_t line);
void shape_add_use(Shape *shape, UseKind kind, uint64_t value, Access access);
void shape_add_register(Shape *shape, const RegisterUse *use);
/* Makes an item of the last line, with the uses added since the last item. */
void shape_add_item(Shape *shape, const uint64_t keys[KEY_COUNT]);

/* `name` less a number that only tells it from its namesakes, as in count.2, CSWTCH.14 and
 * f.llvm.8271. A clone's number says which clone it is, and stays. */
Str name_without_number(Str name);
/* Whether it is what a function with no symbol is called: sub_11a0. */
bool name_is_an_address(Str name);
