#include "stacktrace/locate/signals.h"

#include "base/text/word_set.h"

bool is_vdso(Str module) {
    return str_is(module, "[vdso]") || str_starts_with(module, "linux-vdso") ||
           str_starts_with(module, "linux-gate");
}

bool is_trampoline_name(Str symbol) {
    return word_matches(symbol,
                        "__restore_rt __restore __default_sa_restorer __default_rt_sa_restorer");
}

bool is_kernel_exception_entry(Str symbol) {
    return word_matches(
        symbol, "el1_irq el1_sync el1_da el1h_64_irq el1h_64_fiq el1h_64_sync el1h_64_error");
}

bool is_trampoline_at(Module *module, uint64_t address) {
    /* A stripped libc has no name for it: mov $SYS_rt_sigreturn, %rax; syscall. */
    static const Str x86_64_code = STR_INIT("\x48\xc7\xc0\x0f\0\0\0\x0f\x05");
    const ObjectFile *file = module_binary(module);
    const char *format = object_format_name(file);
    if (strcmp(format, "PE") == 0 || strcmp(format, "PDB") == 0) return false;
    const ObjectSection *section = object_section_at(file, address);
    if (file->machine == MACHINE_X86_64 && section && section->bytes.size) {
        Str code = str_skip(section->bytes, address - section->address);
        return str_equal(str_take(code, x86_64_code.size), x86_64_code);
    }
    const Symbol *symbol = symbol_map_find(module_symbols(module, SYMBOLS_OF_CODE), address);
    return symbol && is_trampoline_name(str_of(symbol->name));
}
