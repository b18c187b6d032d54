/* Works out how many of the source's iterations one pass through a loop does, from its loads and
 * stores. Each access of the source is made once for each iteration, so it is the bytes that a pass
 * moves for one access, over the size of that access in scalar code. */
#include "analysis/loops/function.h"
#include "analysis/loops/loops.h"
#include "base/text/patterns.h"
#include "listing/decode.h"

#define MOST_STREAMS 64

/* What a loop loads or stores for one position. */
typedef struct {
    uint32_t position;
    bool is_store, is_vector;
    uint32_t count, bytes;
    Register base;
    bool has_several_bases; /* gcc may give the loads of one expression one position */
    uint32_t block;         /* of the first access, as is the displacement */
    int64_t displacement;
    bool is_on_several_paths; /* the first is repeated on the other side of a branch */
} AccessStream;

typedef struct {
    const Listing *listing;
    Convention convention;
    ScopeTree *scopes;
    uint32_t first_line, end_line; /* of its function */
    uint32_t loop;
    uint32_t statement;          /* the scope of the loop statement that it is in */
    bool changes[UINT8_MAX + 1]; /* each register */
    AccessStream streams[MOST_STREAMS];
    size_t stream_count;
    uint32_t lane_size; /* in bytes, of all its packed instructions; 0 for none yet */
} ElementCounter;

#define MIXED_LANES UINT32_MAX

/* The next of the loop's own instructions after `line`, or its first for NULL. */
static const Line *next_own_line(const ElementCounter *counter, const Line *line) {
    const Listing *listing = counter->listing;
    const Loop *loop = &listing->loops.items[counter->loop];
    for (uint32_t i = line ? (uint32_t)(line - listing->lines.items) + 1 : loop->first_line;
         i <= loop->last_line; i++)
        if (line_is_counted(&listing->lines.items[i]) &&
            listing_loop_at(listing, i) == counter->loop)
            return &listing->lines.items[i];
    return NULL;
}

/* An instruction's access to memory that has a register in its address, or NULL. */
static const Operand *data_access(const ElementCounter *counter, const Line *line,
                                  DecodedInstruction *decoded) {
    if (!line_is_counted(line) || line->flow != FLOW_NEXT) return NULL;
    listing_decode(counter->listing, line, &counter->convention, decoded);
    const Operand *memory = decoded->is_known ? decoded_memory(decoded) : NULL;
    if (!memory || memory->access == ACCESS_NONE) return NULL;
    bool is_fixed = memory->index == NO_REGISTER &&
                    (memory->base == REGISTER_PC || memory->base == NO_REGISTER ||
                     memory->base == counter->convention.stack_pointer);
    return is_fixed ? NULL : memory;
}

/* The size of a packed instruction's elements, where its name or its operands tell. */
static uint32_t lane_size_of(const Listing *listing, const Line *line) {
    static const char *const integers[] = {
        "{,v}p{add,sub,adds,addus,subs,subus,avg,maxs,maxu,mins,minu,cmpeq,cmpgt,abs}b",
        "{,v}p{add,sub,adds,addus,subs,subus,avg,maxs,maxu,mins,minu,cmpeq,cmpgt,abs,mull}w",
        "{,v}p{add,sub,maxs,maxu,mins,minu,cmpeq,cmpgt,abs,mull}d", "{,v}p{add,sub,cmpeq,cmpgt}q"};
    static const char *const floats[] = {
        "", "", "{,v}{add,sub,mul,div,sqrt,min,max}ps vf{,n}m{add,sub}{132,213,231}ps",
        "{,v}{add,sub,mul,div,sqrt,min,max}pd vf{,n}m{add,sub}{132,213,231}pd"};
    static const char *const neon[] = {".16b", ".8h", ".4s", ".2d"};
    Str operands, mnemonic = listing_split_line(listing, line, &operands);
    uint32_t size = 0;
    for (uint32_t i = 0; i < COUNT_OF(neon); i++)
        if (syntax_is_x86(listing->syntax)
                ? pattern_matches(integers[i], mnemonic) || pattern_matches(floats[i], mnemonic)
                : str_contains(operands, neon[i]))
            size = size ? MIXED_LANES : 1U << i;
    return size;
}

/* Finds which registers the loop changes, and the size of its vectors' elements. */
static void find_changes_and_lanes(ElementCounter *counter) {
    for (const Line *line = NULL; (line = next_own_line(counter, line));) {
        DecodedInstruction decoded;
        listing_decode(counter->listing, line, &counter->convention, &decoded);
        for (size_t i = 0; i < decoded.use_count; i++)
            counter->changes[decoded.uses[i].family] |=
                (decoded.uses[i].access & ACCESS_WRITE) != 0;
        if (!line_does_vector_work(counter->listing, line)) continue;
        uint32_t size = lane_size_of(counter->listing, line);
        /* A shuffle may change the size of elements, or drop some. */
        if (line->simd != STRATA_SIMD_PACKED) size = decoded_memory(&decoded) ? 0 : MIXED_LANES;
        else if (str_contains(decoded.mnemonic, "cvt")) size = MIXED_LANES;
        if (size)
            counter->lane_size =
                counter->lane_size && counter->lane_size != size ? MIXED_LANES : size;
    }
}

static void add_access(ElementCounter *counter, AccessStream access) {
    for (size_t i = 0; i < counter->stream_count; i++) {
        AccessStream *stream = &counter->streams[i];
        if (stream->position != access.position || stream->is_store != access.is_store) continue;
        stream->is_vector |= access.is_vector;
        stream->has_several_bases |= stream->base != access.base;
        stream->is_on_several_paths |=
            stream->block != access.block && stream->displacement == access.displacement;
        stream->count++;
        stream->bytes += access.bytes;
        return;
    }
    if (counter->stream_count < MOST_STREAMS) counter->streams[counter->stream_count++] = access;
}

/* An access of an inner loop that was unrolled is made many times for each iteration. One position
 * may be several accesses if it has no column, or is the use of a macro. */
static bool is_made_once(ElementCounter *counter, uint32_t position) {
    const Position *at = strata_listing_position(counter->listing, position);
    return at && at->line && at->column && !scope_call_at(counter->scopes, at) &&
           scope_enclosing_loop(counter->scopes, scope_of_position(counter->scopes, position)) ==
               counter->statement;
}

static void find_streams(ElementCounter *counter) {
    for (const Line *line = NULL; (line = next_own_line(counter, line));) {
        DecodedInstruction decoded;
        const Operand *memory = data_access(counter, line, &decoded);
        if (!memory || !(counter->changes[memory->base] || counter->changes[memory->index]) ||
            !is_made_once(counter, line->position))
            continue;
        uint32_t bytes = memory->size ? memory->size : line->vector_bits / 8U;
        bool is_vector =
            line->vector_bits || (line->simd == STRATA_SIMD_INFRASTRUCTURE &&
                                  loop_is_vector(&counter->listing->loops.items[counter->loop]));
        uint32_t index = (uint32_t)(line - counter->listing->lines.items);
        add_access(counter, (AccessStream){line->position, memory->access & ACCESS_WRITE, is_vector,
                                           1, bytes, .base = memory->base,
                                           .block = listing_block_at(counter->listing, index),
                                           .displacement = memory->number});
    }
}

static bool has_stream(const ElementCounter *counter, uint32_t position, bool is_store) {
    for (size_t i = 0; i < counter->stream_count; i++)
        if (counter->streams[i].position == position && counter->streams[i].is_store == is_store)
            return true;
    return false;
}

/* The bytes that a block of scalar code moves through the address of `like` for one iteration.
 * A vector loop merges the accesses to `d[2 * i]` and `d[2 * i + 1]`, and keeps one position. */
static uint32_t bytes_in_group(const ElementCounter *counter, uint32_t index, const Operand *like) {
    const Listing *listing = counter->listing;
    const Block *block = &listing->blocks.items[listing_block_at(listing, index)];
    uint32_t bytes = like->size, own = listing->lines.items[index].position;
    bool is_store = like->access & ACCESS_WRITE;
    for (uint32_t i = block->first_line; i < block_end(block); i++) {
        const Line *line = &listing->lines.items[i];
        DecodedInstruction decoded;
        const Operand *memory = data_access(counter, line, &decoded);
        if (!memory || line->position == own ||
            (memory->access & ACCESS_WRITE) != (is_store ? ACCESS_WRITE : 0) ||
            memory->base != like->base || memory->index != like->index ||
            has_stream(counter, line->position, is_store))
            continue;
        /* A load may only have been folded into the instruction that uses it. */
        if (!is_store || bytes != like->size) return 0;
        bytes += memory->size;
    }
    return bytes;
}

/* The size of a stream's access in the function's scalar code, or 0 if it has none. x86 folds a
 * load into the instruction that uses it, so the line is enough if all on it have one size. */
static uint32_t scalar_size(const ElementCounter *counter, const AccessStream *stream) {
    const Listing *listing = counter->listing;
    const Position *wanted = &listing->positions.items[stream->position];
    uint32_t least = 0, most = 0, least_exact = 0;
    for (uint32_t i = counter->first_line; i < counter->end_line; i++) {
        const Line *line = &listing->lines.items[i];
        const Position *at = strata_listing_position(listing, line->position);
        if (!at || at->line != wanted->line || at->file != wanted->file ||
            at->caller != wanted->caller || line->vector_bits)
            continue;
        DecodedInstruction decoded;
        const Operand *memory = data_access(counter, line, &decoded);
        if (!memory || !(memory->access & (stream->is_store ? ACCESS_WRITE : ACCESS_READ)))
            continue;
        uint32_t loop = listing_loop_at(listing, i);
        if (loop != STRATA_NONE && loop_is_vector(&listing->loops.items[loop])) continue;
        uint32_t size = bytes_in_group(counter, i, memory);
        if (size == 0) return 0;
        if (at == wanted) least_exact = least_exact ? MIN(least_exact, size) : size;
        least = least ? MIN(least, size) : size;
        most = MAX(most, size);
    }
    return least_exact ? least_exact : least == most ? least : 0;
}

static uint32_t greatest_common_divisor(uint32_t a, uint32_t b) {
    while (b) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Stores are the better evidence, since loads are shared between iterations or fetch too much. */
static uint32_t count_by(const ElementCounter *counter, bool is_store, uint32_t lane_size) {
    uint32_t elements = 0;
    for (size_t i = 0; i < counter->stream_count; i++) {
        const AccessStream *stream = &counter->streams[i];
        if (stream->is_store != is_store || stream->is_on_several_paths ||
            (stream->is_vector && stream->has_several_bases && !is_store))
            continue;
        uint32_t size = !stream->is_vector ? stream->bytes / stream->count
                        : lane_size        ? lane_size
                                           : scalar_size(counter, stream);
        if (size && stream->bytes % size == 0)
            elements = greatest_common_divisor(elements, stream->bytes / size);
    }
    return elements;
}

static uint32_t count_elements(ElementCounter *counter) {
    const Loop *loop = &counter->listing->loops.items[counter->loop];
    counter->statement =
        scope_enclosing_loop(counter->scopes, scope_of_position(counter->scopes, loop->statement));
    find_changes_and_lanes(counter);
    find_streams(counter);
    uint32_t stored = count_by(counter, true, 0), loaded = count_by(counter, false, 0);
    if (!loop_is_vector(loop)) return greatest_common_divisor(stored, loaded);
    if (stored || loaded) return stored ? stored : loaded;
    if (counter->lane_size == 0 || counter->lane_size == MIXED_LANES) return 0;
    return greatest_common_divisor(count_by(counter, true, counter->lane_size),
                                   count_by(counter, false, counter->lane_size));
}

static uint32_t count_in(const Listing *listing, const FunctionExtent *function, ScopeTree *scopes,
                         uint32_t loop) {
    const Loop *whole = &listing->loops.items[loop];
    if (!whole->summary || whole->statement == STRATA_NONE ||
        !syntax_has_registers(listing->syntax))
        return 0;
    ElementCounter counter = {listing, .scopes = scopes, function->first_line, function->code_end,
                              loop};
    scopes->arena.failed |=
        !convention_init(&counter.convention, listing->syntax, listing->platform);
    uint32_t elements = scopes->arena.failed ? 0 : count_elements(&counter);
    convention_deinit(&counter.convention);
    return scopes->arena.failed ? 0 : elements;
}

uint32_t count_loop_elements(FunctionLoops *loops, uint32_t loop) {
    return count_in(loops->listing, loops->function, loops->scopes, loop);
}

bool loop_find_elements(const Listing *listing, uint32_t loop, ScopeTree *scopes,
                        uint32_t *elements) {
    FunctionExtent function = listing_function_extent(listing, 0);
    while (function.end_line <= listing->loops.items[loop].first_line)
        function = listing_function_extent(listing, function.end_section);
    bool has_begun = scope_tree_begin(scopes, listing);
    *elements = has_begun ? count_in(listing, &function, scopes, loop) : 0;
    return has_begun && !scopes->arena.failed;
}
