/* CodeView's records, which symbols and types both are. The names are those of Microsoft's
 * cvinfo.h, which describes each. */
#pragma once

#include "pdb/msf.h"

enum {
    S_THUNK32 = 0x1102,
    S_LDATA32 = 0x110c,
    S_GDATA32 = 0x110d,
    S_PUB32 = 0x110e,
    S_LPROC32 = 0x110f,
    S_GPROC32 = 0x1110,
    S_COMPILE2 = 0x1116,
    S_TRAMPOLINE = 0x112c,
    S_SEPCODE = 0x1132,
    S_COMPILE3 = 0x113c,
    S_LPROC32_ID = 0x1146,
    S_GPROC32_ID = 0x1147,
    S_BUILDINFO = 0x114c,
    S_INLINESITE = 0x114d,
    S_INLINESITE2 = 0x115d,
};

enum {
    LF_MODIFIER = 0x1001,
    LF_POINTER = 0x1002,
    LF_ARRAY = 0x1503,
    LF_CLASS = 0x1504,
    LF_STRUCTURE = 0x1505,
    LF_UNION = 0x1506,
    LF_ENUM = 0x1507,
    LF_INTERFACE = 0x1519,
    LF_FUNC_ID = 0x1601,
    LF_MFUNC_ID = 0x1602,
    LF_BUILDINFO = 0x1603,
    LF_SUBSTR_LIST = 0x1604,
    LF_STRING_ID = 0x1605,
    /* Later than cvinfo.h: a class and a struct with 32 bits of properties. */
    LF_CLASS2 = 0x1608,
    LF_STRUCTURE2 = 0x1609,
};

typedef struct {
    uint16_t kind; /* 0 if it can't be read */
    Cursor fields;
} CvRecord;

/* record = size kind fields */
static inline CvRecord cv_take_record(Cursor *records) {
    Cursor fields = cursor_take(records, cursor_u16(records));
    uint16_t kind = cursor_u16(&fields);
    return (CvRecord){kind, fields};
}

static inline CvRecord cv_record_at(const MsfStream *stream, uint64_t offset, Arena *arena) {
    Cursor record = msf_read(stream, offset, 2 + (uint64_t)msf_u16(stream, offset), arena);
    return cv_take_record(&record);
}
