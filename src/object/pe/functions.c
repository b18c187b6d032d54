/* Where an image says that its functions are. Most are in the unwind table, .pdata, which is sorted
 * by address: see Microsoft's "x64 exception handling" and "ARM64 exception handling". It leaves
 * out functions that use no stack, and i386 has none. */
#include "object/pe/file.h"

/* Windows' own unwinder gives up on a longer chain. */
#define MAX_CHAIN 32
/* How far a function that is not in the table is searched for its end. */
#define MAX_UNLISTED_SIZE (64 * KIB)
/* How many entries in a row are joined to give a symbol its size. */
#define MAX_JOINED_ENTRIES 4096

/* These are RVAs. A function that saves registers late, or has cold parts, has several entries. */
typedef struct {
    uint32_t start, end;
    uint32_t function; /* the start of the first; 0 for a later one on ARM64, which does not say */
} UnwindEntry;

static size_t entry_size(const ObjectFile *file) {
    return file->machine == MACHINE_AARCH64 ? 8 : 12;
}

static size_t count_entries(const ObjectFile *file) {
    bool is_known = file->machine == MACHINE_AARCH64 || file->machine == MACHINE_X86_64;
    return is_known ? pe_of(file)->unwind_table.size / entry_size(file) : 0;
}

static Str entry_bytes(const ObjectFile *file, size_t index) {
    return str_skip(pe_of(file)->unwind_table, index * entry_size(file));
}

/* The x64 entry that another continues, or nothing. It follows the unwind codes; or else the
 * pointer to those is odd, and points to the entry instead. */
static Str chained_entry(const ObjectFile *file, Str entry) {
    enum { IS_CHAINED = 4 << 3 };
    uint32_t pointer = pe_u32_at(entry, 8);
    Str info = object_bytes_at(file, file->image_base + (pointer & ~1U));
    if (pointer & 1) return info;
    uint32_t header = pe_u32_at(info, 0);
    return header & IS_CHAINED ? str_skip(info, 4 + 2 * align_up(header >> 16 & 0xff, 2))
                               : (Str){0};
}

/* Whether an ARM64 record's prologue is partly in another entry: its codes reach `end_c`. */
static bool continues_prologue(Cursor record) {
    enum { END = 0xe4, END_CHAINED = 0xe5, HAS_NO_SCOPES = 1 << 21 };
    uint32_t header = cursor_u32(&record), scopes = header >> 22 & 31, words = header >> 27;
    if (!scopes && !words) scopes = cursor_u16(&record), words = cursor_u16(&record) & 0xff;
    cursor_skip(&record, header & HAS_NO_SCOPES ? 0 : 4 * (uint64_t)scopes);
    for (Cursor codes = cursor_take(&record, 4 * (uint64_t)words); cursor_left(&codes);) {
        uint8_t code = cursor_u8(&codes);
        if (code == END || code == END_CHAINED) return code == END_CHAINED;
        if ((code >= 0xc0 && code < 0xe0) || code == 0xe2) cursor_skip(&codes, 1);
        else if (code == 0xe0 || code == 0xe7) cursor_skip(&codes, code == 0xe0 ? 3 : 2);
    }
    return false;
}

/* The count of instructions is packed into the entry, or starts the record that it points to. */
static UnwindEntry read_arm64_entry(const ObjectFile *file, uint32_t start, uint32_t word) {
    enum { POINTER, PACKED, PACKED_WITH_NO_PROLOGUE };
    Cursor record = pe_cursor_at_rva(file, word);
    uint32_t form = word & 3;
    bool is_later = form == POINTER ? continues_prologue(record) : form == PACKED_WITH_NO_PROLOGUE;
    uint32_t count = form == POINTER ? cursor_u32(&record) & 0x3ffff : word >> 2 & 0x7ff;
    return (UnwindEntry){start, start + 4 * count, is_later ? 0 : start};
}

static UnwindEntry read_entry(const ObjectFile *file, size_t index) {
    Str bytes = entry_bytes(file, index);
    uint32_t start = pe_u32_at(bytes, 0), second = pe_u32_at(bytes, 4);
    if (file->machine == MACHINE_AARCH64) return read_arm64_entry(file, start, second);
    UnwindEntry entry = {start, second, start};
    for (size_t i = 0; i < MAX_CHAIN && (bytes = chained_entry(file, bytes)).size; i++)
        entry.function = pe_u32_at(bytes, 0);
    return entry;
}

/* Reads an entry together with those right after it that continue it, and steps over them. */
static UnwindEntry take_part(const ObjectFile *file, size_t *index) {
    UnwindEntry part = read_entry(file, *index);
    size_t end = MIN(count_entries(file), *index + MAX_JOINED_ENTRIES);
    for (++*index; *index < end && pe_u32_at(entry_bytes(file, *index), 0) == part.end; ++*index) {
        UnwindEntry next = read_entry(file, *index);
        if (!part.function || (next.function && next.function != part.function)) break;
        part.end = next.end;
    }
    return part;
}

/* How many entries start at or before an address. */
static size_t count_up_to(const ObjectFile *file, uint64_t address) {
    size_t low = 0;
    for (size_t high = count_entries(file); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (pe_u32_at(entry_bytes(file, middle), 0) <= address - file->image_base) low = middle + 1;
        else high = middle;
    }
    return low;
}

bool pe_has_unwind_entry(const ObjectFile *file, uint64_t first, uint64_t last) {
    size_t count = count_up_to(file, first);
    return count && last - file->image_base < read_entry(file, count - 1).end;
}

Str pe_code_before_next_entry(const ObjectFile *file, uint64_t address) {
    Str code = object_bytes_at(file, address);
    size_t next = count_up_to(file, address);
    size_t end = MIN(count_entries(file), next + MAX_CHAIN);
    while (next < end && !read_entry(file, next).function) next++;
    if (next == count_entries(file)) return code;
    return str_take(code, file->image_base + pe_u32_at(entry_bytes(file, next), 0) - address);
}

/* On x86, linkers fill the room between functions with int3, up to a multiple of 16. Returns where
 * that first follows a return, or the size of `code`. */
static size_t find_filler(uint64_t address, Str code) {
    const uint8_t *bytes = (const uint8_t *)code.data;
    for (size_t end = 16 - address % 16; end <= code.size; end += 16) {
        size_t at = end;
        while (at && end - at < 16 && bytes[at - 1] == 0xcc) at--;
        /* `c3` also ends instructions such as `mov eax, ebx`, but no int3 follows those. */
        if (at < end && at &&
            (bytes[at - 1] == 0xc3 || (at >= 3 && bytes[at - 3] == 0xc2 && !bytes[at - 1])))
            return at;
    }
    return code.size;
}

/* A function that is not in the table at least ends before the next that is. Without that limit, an
 * export would lend its name to all the code up to the next export. */
void pe_measure_function(const ObjectFile *file, ObjectSymbol *symbol) {
    if (file->is_relocatable) return;
    uint64_t rva = symbol->address - file->image_base;
    size_t next = count_up_to(file, symbol->address);
    if (next && pe_u32_at(entry_bytes(file, next - 1), 0) == rva) {
        UnwindEntry part = take_part(file, &(size_t){next - 1});
        symbol->size = part.end > part.start ? part.end - part.start : 0;
        return;
    }
    Str code = pe_code_before_next_entry(file, symbol->address);
    symbol->size = code.size;
    symbol->size_is_limit = true;
    if (file->symbols.count || file->machine == MACHINE_AARCH64) return;
    size_t filler = find_filler(symbol->address, str_take(code, MAX_UNLISTED_SIZE));
    if (filler < MAX_UNLISTED_SIZE) symbol->size = filler;
}

/* Go's table has no section of its own, so it is found by its header: a magic number, two zeroes,
 * the unit of instructions and the size of a word. */
static bool add_go_functions(const ObjectFile *file, DeclaredFunctions *functions) {
    const ObjectSection *data = object_section_named(file, ".rdata");
    if (!data || !str_is(str_of(file->variant.abi), "go")) return true;
    for (size_t at = 0; at < data->bytes.size && !functions->count; at += 4) {
        if ((pe_u32_at(data->bytes, at) | 1) != 0xfffffff1 || pe_u32_at(data->bytes, at + 2) >> 16)
            continue;
        ObjectSection table = {.address = data->address + at, .bytes = str_skip(data->bytes, at)};
        if (!go_find_functions(file, &table, &file->sections[0], functions)) return false;
    }
    return true;
}

bool pe_find_functions(const ObjectFile *file, DeclaredFunctions *functions) {
    if (!add_go_functions(file, functions)) return false;
    for (size_t index = 0; index < count_entries(file);) {
        UnwindEntry part = take_part(file, &index);
        /* An ARM64 function has no entry for what comes before its prologue, so a later entry may
         * stand alone. Then only the calls to the function show where it starts. */
        if (part.end <= part.start || !part.function) continue;
        DeclaredFunction function = {file->image_base + part.start, .size = part.end - part.start};
        if (part.function != part.start) function.owner = file->image_base + part.function;
        if (!array_push(functions, function)) return false;
    }
    /* MinGW unwinds i386 code with DWARF. The name is cut short if there is no string table. */
    const ObjectSection *frames = object_section_named(file, ".eh_frame");
    if (!frames) frames = object_section_named(file, ".eh_fram");
    return !frames || eh_frame_find_functions(file, frames, functions);
}

/* ---- Entry points ---- */

/* The pointer at an offset in a directory. */
static uint64_t word_of(const ObjectFile *file, Str directory, size_t offset) {
    Cursor cursor = object_cursor(file, str_skip(directory, offset));
    return object_word(file, &cursor);
}

static bool add_rvas(const ObjectFile *file, Str table, size_t entry_size, Addresses *addresses) {
    for (; table.size >= entry_size; table = str_skip(table, entry_size))
        if (!array_push(addresses, pe_follow_thunk(file, file->image_base + pe_u32_at(table, 0))))
            return false;
    return true;
}

/* Control Flow Guard lists each function whose address is taken: "The Load Configuration
 * Structure". That starts with its own size, and has grown over the years. */
static bool add_guarded_functions(const ObjectFile *file, Addresses *addresses) {
    uint32_t rva = pe_of(file)->directories[DIRECTORY_LOAD_CONFIGURATION].rva;
    Str configuration = object_bytes_at(file, file->image_base + rva);
    configuration = str_take(configuration, pe_u32_at(configuration, 0));
    size_t at = file->is_64_bit ? 128 : 80, word = file->is_64_bit ? 8 : 4;
    size_t size = 4 + (pe_u32_at(configuration, at + 2 * word) >> 28);
    Str table = object_bytes_at(file, word_of(file, configuration, at));
    return add_rvas(file, str_take(table, pe_u32_at(configuration, at + word) * size), size,
                    addresses);
}

/* What the loader calls for each new thread: "The .tls Section". */
static bool add_thread_callbacks(const ObjectFile *file, Addresses *addresses) {
    Str directory = pe_directory(file, DIRECTORY_THREAD_LOCALS);
    Cursor list = object_cursor(
        file, object_bytes_at(file, word_of(file, directory, file->is_64_bit ? 24 : 12)));
    for (uint64_t callback; (callback = object_word(file, &list));)
        if (!array_push(addresses, pe_follow_thunk(file, callback))) return false;
    return true;
}

bool pe_find_entry_points(const ObjectFile *file, Addresses *addresses) {
    const PeFile *pe = pe_of(file);
    for (uint64_t at = pe->first_thunk; at < pe->end_of_thunks; at++)
        if (pe_follow_thunk(file, at) != at && !array_push(addresses, pe_follow_thunk(file, at)))
            return false;
    return array_push(addresses, pe_follow_thunk(file, file->entry)) &&
           add_rvas(file, pe_exported_rvas(file), 4, addresses) &&
           add_guarded_functions(file, addresses) && add_thread_callbacks(file, addresses);
}
