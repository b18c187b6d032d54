/* Archives as a kind of input. They have no views, and can only be measured. */
#include "base/text/path.h"
#include "inputs/binary/memory_object.h"
#include "object/archive.h"

typedef struct {
    const char *path;
    Watch *watch;
    MappedFile file;
} ArchiveInput;

static bool claims(const InputProbe *probe) {
    return archive_has_magic(probe->head);
}

static void *open_archive(const char *path, const strata_input_options *options, Watch *watch,
                          const Task *task, Error *error) {
    (void)task;
    ArchiveInput *archive = malloc(sizeof *archive);
    if (archive) *archive = (ArchiveInput){path, .watch = watch};
    if (archive ? mapped_file_init(&archive->file, path, options->copy_files, error)
                : FAIL_NO_MEMORY(error))
        return archive;
    free(archive);
    return NULL;
}

static void close_archive(void *input) {
    mapped_file_deinit(&((ArchiveInput *)input)->file);
    free(input);
}

static const char *lacks_view(void *input, const ViewOptions *options) {
    (void)input;
    (void)options;
    return "only `strata size` reads an archive; `ar x` unpacks it";
}

static const char *lacks_option(void *input, strata_option option) {
    (void)input;
    (void)option;
    return "an archive is compiled already; give its source file or project";
}

typedef struct {
    const ArchiveInput *archive;
    ObjectVisitor *visitor;
    size_t objects, others;
    Arena arena;
} MemberVisit;

static bool visit_bytes(MemberVisit *visit, Str name, Str bytes, Error *error) {
    if (!object_has_magic(bytes)) {
        /* An rlib's description of its crate is no code in any form. */
        visit->others += !str_ends_with(name, ".rmeta");
        return true;
    }
    visit->objects++;
    visit->visitor->other_bytes -= bytes.size;
    const char *whole_name =
        arena_printf(&visit->arena, "%s(%.*s)", visit->archive->path, STR_ARG(name));
    MemoryObject object = {0};
    bool visited = (whole_name || FAIL_NO_MEMORY(error)) &&
                   memory_object_init(&object, bytes, whole_name, error) &&
                   visit->visitor->visit(visit->visitor->context, object.binary, error);
    memory_object_deinit(&object);
    return visited;
}

static bool visit_external(MemberVisit *visit, Str name, Error *error) {
    const char *path = path_join(&visit->arena, path_folder(str_of(visit->archive->path)), name);
    if (!path) return FAIL_NO_MEMORY(error);
    watch_file(visit->archive->watch, path);
    MappedFile file;
    if (!mapped_file_init(&file, path, true, error)) {
        error_prefix(error, "%s", visit->archive->path);
        return false;
    }
    visit->visitor->other_bytes += file.size;
    bool visited = visit_bytes(visit, name, mapped_file_view(&file), error);
    mapped_file_deinit(&file);
    return visited;
}

static bool visit_objects(void *input, ObjectVisitor *visitor, const ViewOptions *options,
                          const Task *task, Error *error) {
    (void)options;
    const ArchiveInput *archive = input;
    MemberVisit visit = {archive, .visitor = visitor};
    ArchiveReader reader = archive_reader(mapped_file_view(&archive->file));
    visitor->other_bytes = archive->file.size;
    bool visited = true;
    for (ArchiveMember member; visited && archive_next(&reader, &member);)
        visited = task_continue(task, error) &&
                  (member.is_external ? visit_external(&visit, member.name, error)
                                      : visit_bytes(&visit, member.name, member.bytes, error));
    arena_deinit(&visit.arena);
    if (!visited) return false;
    if (reader.damage) return FAIL(error, STRATA_BAD_INPUT, "%s: %s", archive->path, reader.damage);
    if (visit.others)
        task_warn(task,
                  "%s: %zu of its %zu members are not object files, and their code is not counted; "
                  "link-time optimisation leaves bitcode in their place",
                  archive->path, visit.others, visit.others + visit.objects);
    return true;
}

const InputKind archive_input = {
    .name = "archive",
    .claims = claims,
    .open = open_archive,
    .close = close_archive,
    .lacks_view = lacks_view,
    .lacks_option = lacks_option,
    .visit_objects = visit_objects,
};
