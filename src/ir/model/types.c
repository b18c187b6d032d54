#include "ir/model/types.h"

static const struct {
    const char *paddle, *mlir, *llvm;
} scalars[] = {
    [STRATA_IR_NO_TYPE] = {"<<NULL TYPE>>", "none", ""},
    [STRATA_IR_I1] = {"b", "i1", "i1"},
    [STRATA_IR_I8] = {"i8", "i8", "i8"},
    [STRATA_IR_I16] = {"i16", "i16", "i16"},
    [STRATA_IR_I32] = {"i32", "i32", "i32"},
    [STRATA_IR_I64] = {"i64", "i64", "i64"},
    [STRATA_IR_U8] = {"u8", "ui8", ""},
    [STRATA_IR_U16] = {"u16", "ui16", ""},
    [STRATA_IR_U32] = {"u32", "ui32", ""},
    [STRATA_IR_U64] = {"u64", "ui64", ""},
    [STRATA_IR_INDEX] = {"index", "index", ""},
    [STRATA_IR_BF16] = {"bf16", "bf16", "bfloat"},
    [STRATA_IR_F16] = {"f16", "f16", "half"},
    [STRATA_IR_F32] = {"f32", "f32", "float"},
    [STRATA_IR_F64] = {"f64", "f64", "double"},
    [STRATA_IR_C64] = {"c64", "complex<f32>", ""},
    [STRATA_IR_C128] = {"c128", "complex<f64>", ""},
};

static const char *spell_scalar(size_t kind, IrForm form) {
    if (form == STRATA_IR_MLIR) return scalars[kind].mlir;
    return form == STRATA_IR_LLVM ? scalars[kind].llvm : scalars[kind].paddle;
}

static const char *vec_opener(IrForm form) {
    if (form == STRATA_IR_MLIR) return "tuple<";
    return form == STRATA_IR_PIR_2023 ? "vec<" : "vec[";
}

/* What precedes a type's data in the key that it is interned under. */
typedef struct {
    _Alignas(16) uint64_t kind;
    uint64_t dialect;
} TypeKeyHead;

static IrId add_type(IrProgram *program, IrType type, Str key) {
    char *copy = arena_duplicate(&program->arena, key.data, key.size, 1, _Alignof(TypeKeyHead));
    if (!copy) return ir_fail_no_memory(program);
    type.data = (Str){copy + sizeof(TypeKeyHead), key.size - sizeof(TypeKeyHead)};
    const IrId *elements = ir_elements(&type);
    for (size_t i = 0; i < ir_element_count(&type); i++)
        type.depth = MAX(type.depth, program->types.items[elements[i]].depth + 1);
    if (type.depth > STRATA_IR_MAX_NESTING) return ir_fail_too_deep(program);
    MapValue *entry = str_map_insert(&program->type_ids, (Str){copy, key.size}, NULL);
    if (!entry || program->types.count > IR_MAX_DETAIL) return ir_fail_no_memory(program);
    entry->number = IR_ADD(program, types, type);
    return (IrId)entry->number;
}

IrId ir_intern_type(IrProgram *program, strata_ir_type_kind kind, IrId dialect, Str data) {
    Buffer key = {0};
    buffer_bytes(&key, &(TypeKeyHead){kind, dialect}, sizeof(TypeKeyHead));
    buffer_str(&key, data);
    const MapValue *known = str_map_find(&program->type_ids, buffer_view(&key));
    IrId type;
    if (key.failed) type = ir_fail_no_memory(program);
    else if (known) type = (IrId)known->number;
    else type = add_type(program, (IrType){.kind = kind, .dialect = dialect}, buffer_view(&key));
    buffer_deinit(&key);
    return type;
}

/* Takes what precedes the first comma that is outside brackets. */
static Str cut_element(Str *list) {
    size_t size = 0;
    for (int depth = 0; size < list->size && (depth > 0 || list->data[size] != ','); size++) {
        char c = list->data[size];
        bool is_arrow = c == '>' && size && list->data[size - 1] == '-';
        if (strchr("<[({", c)) depth++;
        if (strchr(">])}", c) && !is_arrow) depth--;
    }
    Str element = str_take(*list, size);
    *list = str_skip(*list, size + 1);
    return str_trim(element);
}

static IrId read_nested_type(IrProgram *program, Str text, unsigned depth);

/* vec: ("vec<" | "vec[" | "tuple<") [type {"," type}] (">" | "]") */
static IrId read_vec(IrProgram *program, Str list, unsigned depth) {
    if (depth >= STRATA_IR_MAX_NESTING) return ir_fail_too_deep(program);
    Buffer elements = {0};
    for (list = str_trim(list); list.size && program->status == STRATA_OK;) {
        IrId element = read_nested_type(program, cut_element(&list), depth + 1);
        buffer_bytes(&elements, &element, sizeof element);
    }
    IrId type = elements.failed ? ir_fail_no_memory(program)
                                : ir_intern_type(program, STRATA_IR_VEC, 0, buffer_view(&elements));
    buffer_deinit(&elements);
    return type;
}

static IrId read_new_type(IrProgram *program, Str text, unsigned depth) {
    if (str_is(text, "<<NULL TYPE>>") || str_is(text, "<!TypeNull>")) return 0;
    for (size_t kind = STRATA_IR_I1; kind < COUNT_OF(scalars); kind++)
        if (str_is(text, spell_scalar(kind, program->form)))
            return ir_intern_type(program, (strata_ir_type_kind)kind, 0, STR(""));
    Str list = text;
    bool is_vec = str_consume(&list, vec_opener(program->form)) ||
                  (ir_is_paddle(program->form) && str_consume(&list, "vec<"));
    if (is_vec && (str_ends_with(list, ">") || str_ends_with(list, "]")))
        return read_vec(program, str_take(list, list.size - 1), depth);
    return ir_intern_type(program, STRATA_IR_TEXT_TYPE, 0, text);
}

static IrId read_nested_type(IrProgram *program, Str text, unsigned depth) {
    if (text.size == 0) return 0;
    MapValue *entry = str_map_find(&program->type_spellings, text);
    if (entry) return (IrId)entry->number;
    IrId type = read_new_type(program, text, depth);
    if (!(entry = str_map_insert(&program->type_spellings, text, NULL)))
        return ir_fail_no_memory(program);
    entry->number = type;
    return type;
}

IrId ir_read_type(IrProgram *program, Str text) {
    return read_nested_type(program, text, 0);
}

void strata_ir_write(strata_ir_output *output, const char *text) {
    buffer_str(output->text, str_of(text));
}

static void write_vec(strata_ir_output *output, const IrType *type) {
    strata_ir_write(output, vec_opener(output->form));
    for (size_t i = 0; i < ir_element_count(type); i++) {
        if (i) strata_ir_write(output, output->form == STRATA_IR_MLIR ? ", " : ",");
        strata_ir_write_type(output, ir_elements(type)[i]);
    }
    strata_ir_write(output, output->form == STRATA_IR_PIR ? "]" : ">");
}

void strata_ir_write_type(strata_ir_output *output, strata_ir_type type) {
    const IrProgram *program = output->program;
    /* Only a dialect that prints a type inside itself can get this deep. */
    if (type >= program->types.count || output->depth > 2 * STRATA_IR_MAX_NESTING) type = 0;
    const IrType *found = &program->types.items[type];
    const IrDialect *dialect = &program->dialects.items[found->dialect];
    output->depth++;
    if (found->kind == STRATA_IR_VEC) write_vec(output, found);
    else if (found->kind == STRATA_IR_TEXT_TYPE) buffer_str(output->text, found->data);
    else if (found->kind == STRATA_IR_DIALECT_TYPE)
        dialect->print(dialect->context, found->data.data, found->data.size, output->form, output);
    else strata_ir_write(output, spell_scalar(found->kind, output->form));
    output->depth--;
}

void ir_append_type(const IrProgram *program, IrId type, IrForm form, Buffer *out) {
    strata_ir_write_type(&(strata_ir_output){program, form, out, 0}, type);
}

bool ir_mentions_alias(Str text) {
    for (size_t at = 0; at < text.size; at++) {
        if (text.data[at] != '!' && text.data[at] != '#') continue;
        size_t end = at + 1;
        while (end < text.size &&
               (is_letter(text.data[end]) || is_digit(text.data[end]) || text.data[end] == '_'))
            end++;
        if (end == text.size || (text.data[end] != '.' && text.data[end] != '<')) return true;
    }
    return false;
}

static bool equal_but_for_spaces(Str a, Str b) {
    for (;; a = str_skip(a, 1), b = str_skip(b, 1)) {
        a = str_trim_left(a);
        b = str_trim_left(b);
        if (a.size == 0 || b.size == 0) return a.size == b.size;
        if (a.data[0] != b.data[0]) return false;
    }
}

bool ir_types_disagree(const IrProgram *program, IrId a, IrId b) {
    if (a == b || a == 0 || b == 0) return false;
    if (program->form == STRATA_IR_OWN_FORM) return true;
    Buffer first = {0}, second = {0};
    ir_append_type(program, a, program->form, &first);
    ir_append_type(program, b, program->form, &second);
    Str x = buffer_view(&first), y = buffer_view(&second);
    bool disagree = !equal_but_for_spaces(x, y) && !ir_mentions_alias(x) && !ir_mentions_alias(y);
    buffer_deinit(&first);
    buffer_deinit(&second);
    return disagree;
}
