/* From bytes to items. */
#include "inputs/binary/disassembly/disassembly.h"

#include "base/hash.h"
#include "base/system/parallel.h"

#define MAX_INLINE_TABLE 4096
#define RECENT_ITEMS 1024
#define ITEMS_PER_JOB 512

/* An instruction as it was decoded, with its own copy of the text. */
typedef struct RecentItem {
    CodeItem item;
    char text[64];
} RecentItem;

static bool create_disassemblers(Disassembler *disassembler, bool att_syntax, Error *error) {
    const Image *image = disassembler->image;
    Mode last = image->file->machine == MACHINE_ARM ? MODE_THUMB : MODE_USUAL;
    for (Mode mode = MODE_USUAL; mode <= last; mode++) {
        Processor processor = image->architecture->processor(
            image->file, mode, disassembler->llvm->version, &disassembler->scratch);
        if (disassembler->scratch.failed) return FAIL_NO_MEMORY(error);
        disassembler->by_mode[mode] =
            llvm_create_disassembler(disassembler->llvm, &processor, error);
        if (!disassembler->by_mode[mode]) return false;
        if (!att_syntax || !processor.is_intel) continue;
        processor.is_intel = false;
        disassembler->att = llvm_create_disassembler(disassembler->llvm, &processor, error);
        if (disassembler->att)
            disassembler->att_tokenizer = strata_tokenizer_create(STRATA_SYNTAX_ATT, error);
        if (!disassembler->att_tokenizer) return false;
    }
    return true;
}

bool disassembler_init(Disassembler *disassembler, const Image *image, const Llvm *llvm,
                       bool att_syntax, Error *error) {
    const Architecture *architecture = image->architecture;
    *disassembler = (Disassembler){image, .llvm = llvm};
    if (!convention_init(&disassembler->convention, architecture->syntax,
                         platform_of_object(image->file)))
        return FAIL_NO_MEMORY(error);
    const Tokenizer *tokenizer = disassembler->tokenizer = disassembler->convention.tokenizer;
    if (architecture->base_register)
        disassembler->base_register =
            register_named(tokenizer, str_of(architecture->base_register));
    if (architecture->decodes_alike_anywhere &&
        !(disassembler->recent_items = calloc(RECENT_ITEMS, sizeof(RecentItem))))
        return FAIL_NO_MEMORY(error);
    return create_disassemblers(disassembler, att_syntax, error);
}

void disassembler_deinit(Disassembler *disassembler) {
    void *all[] = {disassembler->by_mode[MODE_USUAL], disassembler->by_mode[MODE_THUMB],
                   disassembler->att};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i]) disassembler->llvm->dispose(all[i]);
    convention_deinit(&disassembler->convention);
    strata_tokenizer_destroy(disassembler->att_tokenizer);
    array_deinit(&disassembler->tokens);
    free(disassembler->recent_items);
    buffer_deinit(&disassembler->scratch);
}

void disassembly_deinit(Disassembly *disassembly) {
    array_deinit(&disassembly->referring);
    array_deinit(&disassembly->parts);
    arena_deinit(&disassembly->item_arena);
    for (size_t i = 0; i < MAX_DECODERS; i++) arena_deinit(&disassembly->text_arenas[i]);
    array_deinit(&disassembly->tables);
    map_deinit(&disassembly->table_numbers);
    array_deinit(&disassembly->copies);
    arena_deinit(&disassembly->arena);
}

/* Appends a piece of LLVM's text, less its comment, with one blank wherever it has several. */
static void append_tidied(Buffer *out, Str text, const char *comment) {
    text = str_trim(str_take(text, str_find(text, str_of(comment))));
    bool is_after_blank = true;
    buffer_char(out, '\t');
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (!is_space(c) || !is_after_blank) buffer_char(out, c == '\n' ? '\t' : c);
        is_after_blank = is_space(c);
    }
}

/* LLVM gives some of x86's prefixes, such as `lock`, as instructions of their own. They are joined
 * here. Empty if the item's bytes are not one instruction. */
static Str decode_text(Disassembly *disassembly, void *disassembler, const CodeItem *item) {
    const Architecture *architecture = disassembly->image->architecture;
    Str code = {(const char *)item->bytes, item->size};
    if (architecture->is_reserved && architecture->is_reserved(code)) return (Str){0};

    Buffer *out = &disassembly->disassembler->scratch;
    out->size = 0;
    for (size_t done = 0, size; done < item->size; done += size) {
        char text[MAX_INSTRUCTION_TEXT];
        size = disassembly->disassembler->llvm->decode(disassembler, item->bytes + done,
                                                       item->size - done, item->address + done,
                                                       text, sizeof text);
        if (size == 0) return (Str){0};
        append_tidied(out, str_of(text), architecture->comment);
    }
    disassembly->arena.failed |= out->failed;
    return arena_str(&disassembly->arena, str_take(buffer_view(out), MAX_INSTRUCTION_TEXT));
}

/* Tokenizes and decodes one text of an instruction. `facts` may be NULL. */
static void read_text(Disassembly *disassembly, const Tokenizer *tokenizer, Str text,
                      Instruction *facts, DecodedInstruction *decoded) {
    Disassembler *disassembler = disassembly->disassembler;
    Tokens *tokens = &disassembler->tokens;
    tokens->count = 0;
    disassembly->arena.failed |= !tokenize_line(tokenizer, text, tokens, facts);
    instruction_decode(tokenizer, disassembler->convention.platform->word_size, text, tokens->items,
                       tokens->count, decoded);
}

static void analyze_instruction(Disassembly *disassembly, CodeItem *item) {
    Disassembler *disassembler = disassembly->disassembler;
    const Architecture *architecture = disassembly->image->architecture;
    Buffer *spelled = &disassembler->scratch;
    spelled->size = 0;
    if (architecture->spell_out) architecture->spell_out(item->text, item->size, spelled);
    disassembly->arena.failed |= spelled->failed;
    item->named_text =
        spelled->size ? arena_str(&disassembly->arena, buffer_view(spelled)) : item->text;

    BinaryInstruction instruction; /* too large to clear */
    instruction.text = item->named_text;
    instruction.address = item->address;
    instruction.size = item->size;
    instruction.is_thumb = item->mode == MODE_THUMB;
    read_text(disassembly, disassembler->tokenizer, instruction.text, &item->facts,
              &instruction.decoded);
    for (size_t i = 0; i < disassembler->tokens.count; i++)
        item->family_bits |= register_family_bit(disassembler->tokens.items[i].family);
    instruction.flow = item->facts.flow;
    instruction_compute(&instruction.decoded, &item->computation);
    addressing_init(&item->addressing, &instruction, &item->computation);
    if (architecture->refine)
        architecture->refine(disassembly->image->file, &instruction, &item->computation,
                             &item->addressing);

    if (!disassembler->att) return;
    item->text = item->named_text = decode_text(disassembly, disassembler->att, item);
    if (!item->addressing.slot.lead && !item->addressing.immediate_slot.lead) return;
    read_text(disassembly, disassembler->att_tokenizer, item->text, NULL, &instruction.decoded);
    move_slots_to_att(&item->addressing, item->text, &instruction.decoded);
}

static void decode_item(Disassembly *disassembly, CodeItem *item) {
    item->text = decode_text(disassembly, disassembly->disassembler->by_mode[item->mode], item);
    item->kind = item->text.size ? CODE_ITEM_INSTRUCTION : CODE_ITEM_UNDECODED;
    if (item->text.size) analyze_instruction(disassembly, item);
}

static void remember_item(RecentItem *recent, const CodeItem *item) {
    if (!item->text.size || item->facts.flow != FLOW_NEXT ||
        item->text.size > sizeof recent->text || item->named_text.data != item->text.data ||
        item->computation.symbol.size)
        return;
    recent->item = *item;
    recent->item.text.data = memcpy(recent->text, item->text.data, item->text.size);
}

/* Code is very repetitive, and to copy an item is far quicker than to decode it. */
static void decode_or_reuse_item(Disassembly *disassembly, CodeItem *item) {
    Str bytes = {(const char *)item->bytes, item->size};
    RecentItem *recent = &disassembly->disassembler->recent_items[hash_str(bytes) % RECENT_ITEMS];
    const CodeItem *twin = &recent->item;
    bool is_twin = str_equal(bytes, (Str){(const char *)twin->bytes, twin->size});
    Str text = is_twin ? arena_str(&disassembly->arena, twin->text) : (Str){0};
    if (!text.size) {
        decode_item(disassembly, item);
        if (!disassembly->arena.failed) remember_item(recent, item);
        return;
    }
    uint64_t address = item->address;
    *item = *twin;
    item->address = address;
    item->bytes = (const uint8_t *)bytes.data;
    item->addressing.pc += address - twin->address;
    item->text = item->named_text = text;
}

static void decode_items(Disassembly *disassembly, CodeItem *item, const CodeItem *end) {
    for (; item < end; item++) {
        if (item->mode == MODE_DATA) continue;
        if (disassembly->disassembler->recent_items) decode_or_reuse_item(disassembly, item);
        else decode_item(disassembly, item);
    }
}

/* One thread's share of decoding a large function. Of `local`, only the disassembler, the image and
 * the arena are used. */
typedef struct {
    _Alignas(64) Disassembly local;
    Disassembler own; /* for every thread but the first */
} DecodingThread;

typedef struct {
    const Disassembly *whole;
    DecodingThread threads[MAX_DECODERS];
} SharedDecoding;

static void decode_some(void *context, size_t job, unsigned worker) {
    SharedDecoding *shared = context;
    const Disassembly *whole = shared->whole;
    DecodingThread *thread = &shared->threads[worker];
    if (!thread->local.disassembler) {
        thread->local.image = whole->image;
        thread->local.disassembler = worker ? &thread->own : whole->disassembler;
        thread->local.arena.failed =
            worker && !disassembler_init(&thread->own, whole->image, whole->disassembler->llvm,
                                         whole->disassembler->att, NULL);
    }
    size_t first = job * ITEMS_PER_JOB, end = MIN(first + ITEMS_PER_JOB, whole->items.count);
    if (!thread->local.arena.failed)
        decode_items(&thread->local, whole->items.items + first, whole->items.items + end);
}

static void decode_in_parallel(Disassembly *disassembly) {
    SharedDecoding shared = {.whole = disassembly};
    parallel_for((disassembly->items.count + ITEMS_PER_JOB - 1) / ITEMS_PER_JOB,
                 MIN(parallel_core_count(), MAX_DECODERS), decode_some, &shared);
    for (size_t i = 0; i < MAX_DECODERS; i++) {
        disassembly->text_arenas[i] = shared.threads[i].local.arena;
        disassembly->arena.failed |= disassembly->text_arenas[i].failed;
        disassembler_deinit(&shared.threads[i].own);
    }
}

/* The size of the item that starts `code`. */
static uint8_t measure_item(const Image *image, uint64_t address, Str code, Mode mode) {
    if (mode == MODE_DATA) return address % 4 == 0 && code.size >= 4 ? 4 : 1;
    size_t size = image->architecture->measure(code, mode);
    return (uint8_t)MIN(size, code.size);
}

/* It is only an estimate for a stripped ARM file, whose data is found as its code is decoded. */
static size_t count_items(const Image *image, const BinaryFunction *part) {
    size_t count = 0;
    uint64_t address = part->address;
    for (Str code = binary_function_code(image, part); code.size;) {
        uint64_t until = address + code.size;
        Mode mode = binary_function_mode(image, part, address, &until);
        Str stretch = str_take(code, until - address);
        code = str_skip(code, stretch.size);
        for (size_t size; stretch.size; stretch = str_skip(stretch, size), address += size, count++)
            size = measure_item(image, address, stretch, mode);
    }
    return count;
}

static bool reserve_items(Disassembly *disassembly, size_t capacity) {
    CodeItem *items =
        arena_allocate(&disassembly->item_arena, capacity, sizeof *items, _Alignof(CodeItem));
    disassembly->arena.failed |= !items;
    if (!items) return false;
    for (size_t i = 0; i < disassembly->items.count; i++) items[i] = disassembly->items.items[i];
    disassembly->items.items = items;
    disassembly->items.capacity = capacity;
    return true;
}

/* Makes an item of the first bytes of `code`, yet to be decoded. NULL when memory runs out. */
static CodeItem *add_item(Disassembly *disassembly, uint64_t address, Str code, Mode mode) {
    size_t count = disassembly->items.count;
    if (count == disassembly->items.capacity && !reserve_items(disassembly, 2 * count + 1))
        return NULL;
    CodeItem *item = &disassembly->items.items[disassembly->items.count++];
    *item = (CodeItem){address, (const uint8_t *)code.data,
                       measure_item(disassembly->image, address, code, mode), CODE_ITEM_DATA,
                       .mode = mode};
    return item;
}

/* Finds the data among the code of a stripped ARM file, which has no mapping symbols to mark it.
 * Whatever the code so far reads is taken to be data. */
typedef struct {
    Map ends; /* of the data that starts at each address */
    int64_t compared;
    Register pointer; /* the last to be set by `adr`, to... */
    uint64_t pointed_to;
} LiteralPools;

static void note_pool(Disassembly *disassembly, const CodeItem *item, LiteralPools *pools) {
    const Computation *computation = &item->computation;
    if (computation->action == ACTION_COMPARE && !computation->index)
        pools->compared = computation->offset;
    uint64_t start = (computation->base == REGISTER_PC ? item->addressing.pc : pools->pointed_to) +
                     (uint64_t)computation->offset,
             size = computation->action == ACTION_COPY ? 0 : computation->size;
    bool is_pool = size && computation->base &&
                   (computation->base == REGISTER_PC || computation->base == pools->pointer);
    if (addressing_writes(&item->addressing, pools->pointer)) pools->pointer = NO_REGISTER;
    if (computation->action == ACTION_SUM && computation->base == REGISTER_PC &&
        !computation->index && computation->to != REGISTER_PC) {
        pools->pointer = computation->to;
        pools->pointed_to = start;
    }
    if (!is_pool) return;
    if (computation->index) {
        bool is_table = computation->to == REGISTER_PC || computation->base != REGISTER_PC;
        if (!is_table || (uint64_t)pools->compared >= MAX_INLINE_TABLE) return;
        size = align_up(size * (uint64_t)(pools->compared + 1), 2);
    }
    MapValue *end = map_insert(&pools->ends, start, NULL);
    if (end) end->number = MAX(end->number, start + size);
    else disassembly->arena.failed = true;
}

/* Where nothing marks the data among the code, each item is decoded here, to find that data. */
static void add_items(Disassembly *disassembly, const BinaryFunction *part) {
    uint64_t address = part->address;
    Str code = binary_function_code(disassembly->image, part);
    LiteralPools pools = {0};
    uint64_t pool_end = 0;
    while (code.size) {
        uint64_t until = address + code.size;
        Mode mode = binary_function_mode(disassembly->image, part, address, &until);
        const MapValue *end = map_find(&pools.ends, address);
        if (end) pool_end = MAX(pool_end, end->number);
        if (address < pool_end) {
            mode = MODE_DATA;
            until = MIN(until, pool_end);
        }
        CodeItem *item = add_item(disassembly, address, str_take(code, until - address), mode);
        if (!item) break;
        if (disassembly->image->lacks_mapping_symbols) {
            decode_items(disassembly, item, item + 1);
            note_pool(disassembly, item, &pools);
        }
        address += item->size;
        code = str_skip(code, item->size);
    }
    map_deinit(&pools.ends);
}

/* Makes the items from `first` on, which are those of one part, findable. */
static void index_part(Disassembly *disassembly, size_t first) {
    if (first == disassembly->items.count) return;
    const CodeItem *items = disassembly->items.items, *last = array_last(&disassembly->items);
    PartItems part = {items[first].address, .size = last->address - items[first].address + 1};
    uint32_t *numbers = arena_new(&disassembly->item_arena, uint32_t, part.size);
    for (size_t i = first; numbers && i < disassembly->items.count; i++)
        numbers[items[i].address - part.address] = (uint32_t)i + 1;
    part.numbers = numbers;
    disassembly->arena.failed |= !numbers || !array_push(&disassembly->parts, part);
}

static int compare_parts(const void *left, const void *right) {
    return COMPARE(((const PartItems *)left)->address, ((const PartItems *)right)->address);
}

/* A disassembler remembers that it is in one of Thumb's IT blocks. Data at the end of the last
 * function may have looked like the start of one, so this runs it out with nops. */
static void leave_it_block(const Disassembler *disassembler) {
    enum { LONGEST_BLOCK = 4 };
    bool big_endian = disassembler->image->file->variant.big_endian_code;
    const uint8_t nop[] = {big_endian ? 0xbf : 0, big_endian ? 0 : 0xbf};
    char text[MAX_INSTRUCTION_TEXT];
    for (int i = 0; i < LONGEST_BLOCK; i++)
        disassembler->llvm->decode(disassembler->by_mode[MODE_THUMB], nop, sizeof nop, 0, text,
                                   sizeof text);
}

void disassembly_decode(Disassembly *disassembly, const BinaryFunction *function) {
    bool has_it_blocks = disassembly->disassembler->by_mode[MODE_THUMB];
    if (has_it_blocks) leave_it_block(disassembly->disassembler);
    size_t count = 0;
    for (const BinaryFunction *part = function; part; part = part->next_part)
        count += count_items(disassembly->image, part);
    if (!reserve_items(disassembly, count)) return;
    for (const BinaryFunction *part = function; part; part = part->next_part) {
        size_t first = disassembly->items.count;
        add_items(disassembly, part);
        index_part(disassembly, first);
    }
    array_sort(&disassembly->parts, compare_parts);
    if (disassembly->image->lacks_mapping_symbols) return;
    CodeItem *items = disassembly->items.items;
    /* An IT block that was cut between two threads would lose its conditions. */
    if (disassembly->items.count >= MANY_ITEMS && !has_it_blocks) decode_in_parallel(disassembly);
    else decode_items(disassembly, items, items + disassembly->items.count);
}

CodeItem *disassembly_item_at(const Disassembly *disassembly, uint64_t address) {
    size_t count = disassembly->parts.count;
    if (count == 0) return NULL;
    const PartItems *part = disassembly->parts.items;
    for (; count > 1; count -= count / 2)
        part += part[count / 2].address <= address ? count / 2 : 0;
    uint32_t number =
        address - part->address < part->size ? part->numbers[address - part->address] : 0;
    return number ? &disassembly->items.items[number - 1] : NULL;
}
