/* Finds the line of one address without building a table. Most units are asked about either one
 * address or a great many. For one, running the line program that far and keeping nothing takes a
 * third of the time. */
#include "debuginfo/dwarf/line/machine.h"

typedef struct {
    const Dwarf *dwarf;
    uint64_t address;
    bool is_open;         /* a sequence has begun and not ended */
    uint64_t start, last; /* its first row's address, and its latest row's */
    bool is_near;         /* `position` is of a row of it at or before `address` */
    LinePosition position;
    enum { SEEKING, FOUND, GIVEN_UP } state;
} LineScan;

/* Notes that the open sequence has reached `end`. Returns false if the scan is over, because it has
 * found the address or given up. */
ALWAYS_INLINE bool reach(LineScan *scan, uint64_t end) {
    if (LIKELY(!scan->is_near || end <= scan->address)) return true;
    scan->is_near = false;
    /* Whether code from 0 counts depends on where it ends, and on all the other sequences. */
    if (scan->start == 0) scan->state = GIVEN_UP;
    else if (dwarf_is_live(scan->dwarf, scan->start, end)) scan->state = FOUND;
    return scan->state == SEEKING;
}

ALWAYS_INLINE bool add_row(void *context, LineRegisters row) {
    LineScan *scan = context;
    if (UNLIKELY(!scan->is_open)) scan->start = scan->last = row.address;
    scan->is_open = true;
    if (UNLIKELY(row.address < scan->last || row.address - scan->start > UINT32_MAX)) {
        scan->state = GIVEN_UP;
        return false;
    }
    scan->last = row.address;
    if (row.address > scan->address) return reach(scan, row.address);
    scan->is_near = true;
    scan->position = (LinePosition){row.line, row.detail};
    return true;
}

ALWAYS_INLINE bool end_sequence(void *context, uint64_t end) {
    LineScan *scan = context;
    bool going = reach(scan, end);
    scan->is_open = scan->is_near = false;
    return going;
}

/* Whether the rest of the program may have another sequence at `start`, as identical code folding
 * leaves. Such a sequence would have to state that address, so this searches for its bytes. */
static bool may_be_folded(const LineHeader *header, Cursor rest, uint64_t start) {
    size_t size = header->encoding.address_size;
    uint8_t bytes[sizeof start];
    for (size_t i = 0; i < size; i++)
        bytes[rest.big_endian ? size - 1 - i : i] = (uint8_t)(start >> 8 * i);
    return memmem(rest.at, cursor_left(&rest), bytes, size) != NULL;
}

bool line_scan(DwarfUnit *unit, uint64_t address, DwarfParser *parser, LinePosition *position) {
    const LineHeader *header = line_header(unit, parser);
    if (!header) return false;
    LineScan scan = {unit->dwarf, .address = address};
    Cursor rest = line_machine_run(header, (LineListener){&scan, add_row, end_sequence, NULL});
    *position = scan.position;
    return scan.state == FOUND && !may_be_folded(header, rest, scan.start);
}
