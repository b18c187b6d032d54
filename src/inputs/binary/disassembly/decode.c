/* From bytes to items. */
#include "inputs/binary/disassembly/disassembly.h"

#include "base/hash.h"

#define MAX_INLINE_TABLE 4096
#define RECENT_ITEMS 512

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
    array_deinit(&disassembly->items);
    map_deinit(&disassembly->item_numbers);
    array_deinit(&disassembly->tables);
    map_deinit(&disassembly->table_numbers);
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
    Buffer *out = &disassembly->disassembler->scratch;
    out->size = 0;
    for (size_t done = 0, size; done < item->size; done += size) {
        char text[MAX_INSTRUCTION_TEXT];
        size = disassembly->disassembler->llvm->decode(disassembler, item->bytes + done,
                                                       item->size - done, item->address + done,
                                                       text, sizeof text);
        if (size == 0) return (Str){0};
        append_tidied(out, str_of(text), disassembly->image->architecture->comment);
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

/* Makes an item of the first bytes of `code`. NULL when memory runs out. */
static const CodeItem *add_item(Disassembly *disassembly, uint64_t address, Str code, Mode mode) {
    CodeItem item = {address, (const uint8_t *)code.data, .kind = CODE_ITEM_DATA, .mode = mode};
    if (mode == MODE_DATA) {
        item.size = address % 4 == 0 && code.size >= 4 ? 4 : 1;
    } else {
        size_t size = disassembly->image->architecture->measure(code, mode);
        item.size = (uint8_t)MIN(size, code.size);
        if (disassembly->disassembler->recent_items) decode_or_reuse_item(disassembly, &item);
        else decode_item(disassembly, &item);
    }
    MapValue *number = NULL;
    if (array_reserve(&disassembly->items, 1))
        number = map_insert(&disassembly->item_numbers, address, NULL);
    if (!number) {
        disassembly->arena.failed = true;
        return NULL;
    }
    number->number = disassembly->items.count++;
    disassembly->items.items[number->number] = item;
    return array_last(&disassembly->items);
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

void disassembly_decode(Disassembly *disassembly, const BinaryFunction *part) {
    uint64_t address = part->address;
    Str code = str_take(image_bytes(disassembly->image, address), part->size);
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
        const CodeItem *item =
            add_item(disassembly, address, str_take(code, until - address), mode);
        if (!item) break;
        if (disassembly->image->lacks_mapping_symbols) note_pool(disassembly, item, &pools);
        address += item->size;
        code = str_skip(code, item->size);
    }
    map_deinit(&pools.ends);
}
