/* Runs the small programs of LC_DYLD_INFO, which list the binds and the rebases. An instruction has
 * its operation in the high half of a byte, and an operand in the low half. */
#include "object/macho/fixups.h"

enum {
    REBASE_DONE,
    REBASE_SET_TYPE_IMM,
    REBASE_SET_SEGMENT_AND_OFFSET_ULEB,
    REBASE_ADD_ADDR_ULEB,
    REBASE_ADD_ADDR_IMM_SCALED,
    REBASE_DO_IMM_TIMES,
    REBASE_DO_ULEB_TIMES,
    REBASE_DO_ADD_ADDR_ULEB,
    REBASE_DO_ULEB_TIMES_SKIPPING_ULEB,
};

enum {
    BIND_DONE,
    BIND_SET_DYLIB_ORDINAL_IMM,
    BIND_SET_DYLIB_ORDINAL_ULEB,
    BIND_SET_DYLIB_SPECIAL_IMM,
    BIND_SET_SYMBOL_TRAILING_FLAGS_IMM,
    BIND_SET_TYPE_IMM,
    BIND_SET_ADDEND_SLEB,
    BIND_SET_SEGMENT_AND_OFFSET_ULEB,
    BIND_ADD_ADDR_ULEB,
    BIND_DO,
    BIND_DO_ADD_ADDR_ULEB,
    BIND_DO_ADD_ADDR_IMM_SCALED,
    BIND_DO_ULEB_TIMES_SKIPPING_ULEB,
};

typedef struct {
    Fixups *fixups;
    Cursor code;
    size_t segment;
    uint64_t offset, addend;
    uint32_t target; /* 0 while rebasing */
} FixupMachine;

/* Fixes up `count` pointers, with `gap` bytes after each. */
static void emit(FixupMachine *machine, uint64_t count, uint64_t gap) {
    for (; count && !machine->code.failed; count--, machine->offset += POINTER_SIZE + gap) {
        uint64_t stored;
        if (!fixups_read_pointer(machine->fixups, machine->segment, machine->offset, &stored) ||
            !fixups_add(machine->fixups, machine->segment, machine->offset, machine->target,
                        machine->target ? machine->addend : stored))
            cursor_fail(&machine->code);
    }
}

static void emit_spaced(FixupMachine *machine) {
    uint64_t count = cursor_uleb(&machine->code);
    emit(machine, count, cursor_uleb(&machine->code));
}

static void move_to(FixupMachine *machine, size_t segment) {
    machine->segment = segment;
    machine->offset = cursor_uleb(&machine->code);
}

static void step_rebase(FixupMachine *machine) {
    Cursor *code = &machine->code;
    uint8_t byte = cursor_u8(code);
    uint64_t operand = byte & 0xf;
    switch (byte >> 4) {
    case REBASE_SET_TYPE_IMM: break;
    case REBASE_SET_SEGMENT_AND_OFFSET_ULEB: move_to(machine, operand); break;
    case REBASE_ADD_ADDR_ULEB: machine->offset += cursor_uleb(code); break;
    case REBASE_ADD_ADDR_IMM_SCALED: machine->offset += operand * POINTER_SIZE; break;
    case REBASE_DO_IMM_TIMES: emit(machine, operand, 0); break;
    case REBASE_DO_ULEB_TIMES: emit(machine, cursor_uleb(code), 0); break;
    case REBASE_DO_ADD_ADDR_ULEB: emit(machine, 1, cursor_uleb(code)); break;
    case REBASE_DO_ULEB_TIMES_SKIPPING_ULEB: emit_spaced(machine); break;
    default: cursor_fail(code);
    }
}

static void step_bind(FixupMachine *machine) {
    Cursor *code = &machine->code;
    uint8_t byte = cursor_u8(code);
    uint64_t operand = byte & 0xf;
    switch (byte >> 4) {
    case BIND_DONE: /* each lazy bind ends so, and the next follows it */
    case BIND_SET_DYLIB_ORDINAL_IMM:
    case BIND_SET_DYLIB_SPECIAL_IMM:
    case BIND_SET_TYPE_IMM: break;
    case BIND_SET_DYLIB_ORDINAL_ULEB: cursor_uleb(code); break;
    case BIND_SET_SYMBOL_TRAILING_FLAGS_IMM:
        machine->target = fixups_add_import(machine->fixups, cursor_text(code));
        break;
    case BIND_SET_ADDEND_SLEB: machine->addend = (uint64_t)cursor_sleb(code); break;
    case BIND_SET_SEGMENT_AND_OFFSET_ULEB: move_to(machine, operand); break;
    case BIND_ADD_ADDR_ULEB: machine->offset += cursor_uleb(code); break;
    case BIND_DO: emit(machine, 1, 0); break;
    case BIND_DO_ADD_ADDR_ULEB: emit(machine, 1, cursor_uleb(code)); break;
    case BIND_DO_ADD_ADDR_IMM_SCALED: emit(machine, 1, operand * POINTER_SIZE); break;
    case BIND_DO_ULEB_TIMES_SKIPPING_ULEB: emit_spaced(machine); break;
    default: cursor_fail(code);
    }
}

static void run(Fixups *fixups, LinkeditTable table, void (*step)(FixupMachine *machine)) {
    FixupMachine machine = {fixups, .code = macho_cursor(fixups->macho->linkedit[table], 0)};
    while (cursor_left(&machine.code)) step(&machine);
}

void fixups_run_opcodes(Fixups *fixups) {
    for (LinkeditTable table = LINKEDIT_BINDS; table <= LINKEDIT_LAZY_BINDS; table++)
        run(fixups, table, step_bind);
    run(fixups, LINKEDIT_REBASES, step_rebase);
}
