#include "object/archive.h"

#define MAGIC "!<arch>\n"
#define THIN_MAGIC "!<thin>\n"

/* Every field is text, padded with spaces. */
typedef struct {
    char name[16], date[12], user[6], group[6], mode[8], size[10], end[2];
} MemberHeader;

#define FIELD(array) str_trim_right((Str){array, sizeof(array)})

bool archive_has_magic(Str content) {
    return str_starts_with(content, MAGIC) || str_starts_with(content, THIN_MAGIC);
}

ArchiveReader archive_reader(Str content) {
    return (ArchiveReader){str_skip(content, strlen(MAGIC)),
                           .is_thin = str_starts_with(content, THIN_MAGIC)};
}

/* "/", "//", "/SYM64/" and the like. "/123" is a member with a long name. */
static bool is_table(Str name) {
    return str_starts_with(name, "/") && (name.size == 1 || !is_digit(name.data[1]));
}

/* GNU has a long name in a table, and BSD at the start of the member. */
static void resolve_name(const ArchiveReader *reader, ArchiveMember *member) {
    Str name = member->name;
    uint64_t number;
    if (str_consume(&name, "#1/") && str_to_decimal(name, &number)) {
        name = str_take(member->bytes, number);
        member->bytes = str_skip(member->bytes, number);
    } else if (str_consume(&name, "/") && str_consume_decimal(&name, &number)) {
        Str names = str_skip(reader->long_names, number);
        name = str_cut(&names, '\n');
    }
    member->name = str_cut(&name, '\0');
    member->name.size -= str_ends_with(member->name, "/");
}

static bool stop(ArchiveReader *reader, const char *damage) {
    reader->damage = damage;
    return false;
}

bool archive_next(ArchiveReader *reader, ArchiveMember *member) {
    while (reader->rest.size) {
        if (reader->rest.size < sizeof(MemberHeader)) return stop(reader, "is cut short");
        const MemberHeader *header = (const MemberHeader *)reader->rest.data;
        Str content = str_skip(reader->rest, sizeof *header), name = FIELD(header->name);
        uint64_t size;
        if (!str_is(FIELD(header->end), "`") || !str_to_decimal(FIELD(header->size), &size))
            return stop(reader, "is damaged: a member has no header");
        bool is_external = reader->is_thin && !is_table(name);
        if (is_external) size = 0;
        if (size > content.size) return stop(reader, "is cut short");
        *member = (ArchiveMember){name, str_take(content, size), is_external};
        reader->rest = str_skip(content, align_up(size, 2));
        if (str_is(name, "//")) reader->long_names = member->bytes;
        if (is_table(name)) continue;
        resolve_name(reader, member);
        if (!str_starts_with(member->name, "__.SYMDEF")) return true;
    }
    return false;
}
