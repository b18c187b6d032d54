#include "dwarf/form.h"

int form_size(uint64_t form, Encoding encoding) {
    switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const: return 0;
    case DW_FORM_flag:
    case DW_FORM_data1:
    case DW_FORM_ref1: return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2: return 2;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4: return 4;
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sup8:
    case DW_FORM_ref_sig8: return 8;
    case DW_FORM_data16: return 16;
    case DW_FORM_strx1 ... DW_FORM_strx4: return (int)form - DW_FORM_strx1 + 1;
    case DW_FORM_addrx1 ... DW_FORM_addrx4: return (int)form - DW_FORM_addrx1 + 1;
    case DW_FORM_addr: return encoding.address_size;
    case DW_FORM_ref_addr:
        return encoding.version == 2 ? encoding.address_size : encoding.offset_size;
    case DW_FORM_sec_offset:
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt: return encoding.offset_size;
    default: return FORM_SIZE_VARIES;
    }
}
