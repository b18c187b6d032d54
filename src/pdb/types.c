#include "pdb/types.h"

#include "base/arena_text.h"

#define FIRST_RECORD_INDEX 0x1000 /* the indexes below it are the built-in types */
#define MAX_TYPE_LINKS 8
#define MAX_TEXT_SIZE (64 * KIB)

CvRecord pdb_type_record(const PdbTypeStream *stream, uint32_t index, Arena *arena) {
    if (index < stream->first || index >= stream->end) return (CvRecord){.fields.failed = true};
    uint32_t at = stream->first;
    uint64_t offset = 0;
    for (uint64_t low = 0, high = stream->landmarks.size / 8; low < high;) {
        uint64_t middle = (low + high) / 2;
        uint32_t landmark = msf_u32(&stream->landmarks, 8 * middle);
        if (landmark > index) {
            high = middle;
        } else {
            low = middle + 1;
            at = landmark;
            offset = msf_u32(&stream->landmarks, 8 * middle + 4);
        }
    }
    for (; at < index && offset < stream->records.size; at++)
        offset += 2 + (uint64_t)msf_u16(&stream->records, offset);
    return cv_record_at(&stream->records, offset, arena);
}

/* A small number stands for itself. A larger one follows a code for its type. */
static uint64_t take_number(Cursor *fields) {
    enum { LF_NUMERIC = 0x8000 };
    static const uint8_t sizes[] = {1, 2, 2, 4, 4, [9] = 8, 8};
    uint16_t code = cursor_u16(fields);
    if (code < LF_NUMERIC) return code;
    code -= LF_NUMERIC;
    if (code < COUNT_OF(sizes) && sizes[code]) return cursor_unsigned(fields, sizes[code]);
    cursor_fail(fields);
    return 0;
}

/* Steps over the fields of a class or union up to its name, and returns its size. */
static uint64_t take_class(CvRecord *record) {
    Cursor *fields = &record->fields;
    switch (record->kind) {
    case LF_CLASS:
    case LF_STRUCTURE:
    case LF_INTERFACE: cursor_skip(fields, 16); break;
    case LF_UNION: cursor_skip(fields, 8); break;
    case LF_CLASS2:
    case LF_STRUCTURE2:
        cursor_skip(fields, 16);
        take_number(fields); /* of members */
        break;
    default: cursor_fail(fields);
    }
    return take_number(fields);
}

static const char *class_name(const Pdb *pdb, uint32_t type, Arena *arena) {
    CvRecord record = pdb_type_record(&pdb->types, type, arena);
    if (record.kind == LF_ENUM) cursor_skip(&record.fields, 12); /* Rust's have methods */
    else take_class(&record);
    return cursor_text(&record.fields);
}

/* string = list text */
static const char *own_text(const Pdb *pdb, uint32_t id, uint32_t *list, Arena *arena) {
    CvRecord record = pdb_type_record(&pdb->ids, id, arena);
    *list = cursor_u32(&record.fields);
    return record.kind == LF_STRING_ID ? cursor_text(&record.fields) : NULL;
}

/* A long text is stored in pieces: those of its list, and then its own. */
const char *pdb_id_text(const Pdb *pdb, uint32_t id, Arena *arena) {
    uint32_t list_id;
    const char *last = own_text(pdb, id, &list_id, arena);
    if (!last || !list_id) return last;
    CvRecord list = pdb_type_record(&pdb->ids, list_id, arena);
    if (list.kind != LF_SUBSTR_LIST) return NULL;
    Buffer text = {0};
    for (uint32_t left = cursor_u32(&list.fields);
         left && cursor_left(&list.fields) && text.size < MAX_TEXT_SIZE; left--)
        buffer_str(&text, str_of(own_text(pdb, cursor_u32(&list.fields), &list_id, arena)));
    buffer_puts(&text, last);
    return arena_take_text(arena, &text);
}

/* Box, of ns::Box<ns::Item>. */
static Str unqualified(Str type) {
    size_t start = 0, end = type.size, depth = 0;
    for (size_t i = 0; i < type.size; i++) {
        char c = type.data[i];
        if (c == '<' && depth++ == 0 && i > start) end = i;
        else if (c == '>' && depth) depth--;
        else if (c == ':' && depth == 0) start = i + 1, end = type.size;
    }
    return str_skip(str_take(type, end), start);
}

/* In an ID, MSVC leaves an anonymous namespace as it is mangled: ?A0x1b2c3d4e. */
static void put_scope(Buffer *out, Str scope) {
    for (size_t at; (at = str_find(scope, STR("?A0x"))) != STR_NONE;) {
        buffer_str(out, str_take(scope, at));
        buffer_puts(out, "`anonymous namespace'");
        scope = str_skip(scope, at);
        scope = str_skip(scope, str_find_char(scope, ':'));
    }
    buffer_str(out, scope);
}

/* Spells the name as a function that is not inlined has it, so that the two match. */
static const char *qualify(Str scope, Str name, Arena *arena) {
    Buffer text = {0};
    put_scope(&text, scope);
    bool is_destructor = str_consume(&name, "{dtor}");
    buffer_puts(&text, is_destructor ? "::~" : "::");
    if (is_destructor || str_consume(&name, "{ctor}")) buffer_str(&text, unqualified(scope));
    buffer_str(&text, name);
    return arena_take_text(arena, &text);
}

/* id = scope type name */
const char *pdb_function_name(const Pdb *pdb, uint32_t id, Arena *arena) {
    CvRecord record = pdb_type_record(&pdb->ids, id, arena);
    if (record.kind != LF_FUNC_ID && record.kind != LF_MFUNC_ID) return NULL;
    uint32_t parent = cursor_u32(&record.fields);
    cursor_skip(&record.fields, 4);
    const char *name = cursor_text(&record.fields);
    if (!name || !*name) return NULL;
    const char *scope = record.kind == LF_MFUNC_ID ? class_name(pdb, parent, arena)
                                                   : pdb_id_text(pdb, parent, arena);
    return scope && *scope ? qualify(str_of(scope), str_of(name), arena) : name;
}

/* The index has a mode, which makes it a pointer, a family, and a size within the family. */
static uint64_t built_in_size(uint32_t type) {
    enum { POINTER_32 = 4, POINTER_64 = 6 };
    static const uint8_t sizes[8][16] = {
        [1] = {1, 2, 4, 8, 16},                          /* signed */
        [2] = {1, 2, 4, 8, 16},                          /* unsigned */
        [3] = {1, 2, 4, 8},                              /* Boolean */
        [4] = {4, 8, 10, 16, 6, 4, 2},                   /* real */
        [6] = {[8] = 1, 1},                              /* 8-bit integers */
        [7] = {1, 2, 2, 2, 4, 4, 8, 8, 16, 16, 2, 4, 1}, /* characters and integers */
    };
    uint32_t mode = type >> 8;
    if (mode) return mode == POINTER_64 ? 8 : mode == POINTER_32 ? 4 : 0;
    return type < 0x80 ? sizes[type >> 4][type & 15] : 0;
}

uint64_t pdb_type_size(const Pdb *pdb, uint32_t type, Arena *arena) {
    for (int links = 0; links < MAX_TYPE_LINKS; links++) {
        if (type < FIRST_RECORD_INDEX) return built_in_size(type);
        CvRecord record = pdb_type_record(&pdb->types, type, arena);
        Cursor *fields = &record.fields;
        switch (record.kind) {
        case LF_POINTER: cursor_skip(fields, 4); return cursor_u32(fields) >> 13 & 0x3f;
        case LF_ARRAY: cursor_skip(fields, 8); return take_number(fields);
        case LF_ENUM: cursor_skip(fields, 4); break;
        case LF_MODIFIER: break;
        default: return take_class(&record);
        }
        type = cursor_u32(fields);
    }
    return 0;
}
