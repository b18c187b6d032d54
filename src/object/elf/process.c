/* The ELF files in this process, as the dynamic loader lists them. */
#include "object/process.h"

#include <link.h>
#include <sys/auxv.h>

typedef struct {
    uintptr_t address;
    LoadedObject *found;
} AddressQuery;

static int keep_if_it_holds(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    const AddressQuery *query = context;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD ||
            query->address - info->dlpi_addr - segment->p_vaddr >= segment->p_memsz)
            continue;
        *query->found =
            (LoadedObject){info->dlpi_addr, !*info->dlpi_name, info->dlpi_phdr, info->dlpi_phnum};
        return 1;
    }
    return 0;
}

bool loaded_object_at(uintptr_t address, LoadedObject *object) {
    return dl_iterate_phdr(keep_if_it_holds, &(AddressQuery){address, object});
}

/* Compares the loaded notes with the file's, since they hold the build ID. */
bool loaded_object_is_file(const LoadedObject *object, const ObjectFile *file) {
    const ElfW(Phdr) *segments = object->headers;
    for (size_t i = 0; i < object->header_count; i++) {
        const ElfW(Phdr) *segment = &segments[i];
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        Str loaded = {(const char *)(object->bias + segment->p_vaddr), segment->p_filesz};
        if (segment->p_type == PT_NOTE &&
            !str_equal(loaded, str_take(str_skip(file->image, segment->p_offset), loaded.size)))
            return false;
    }
    return true;
}

/* The vDSO's image ends with its section headers, which gives its size. */
Str loaded_vdso_image(void) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (!header) return (Str){0};
    return (Str){(const char *)header,
                 header->e_shoff + (size_t)header->e_shnum * header->e_shentsize};
}
