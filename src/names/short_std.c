#include "names/short_std.h"

#include "base/text/word_set.h"

/* unordered_map has the most. */
#define MAX_DEFAULTED_ARGUMENTS 5

bool std_is_abi_namespace(Str root, Str scope) {
    if (str_is(root, "std"))
        return str_starts_with(scope, "_") &&
               word_matches(scope, "__cxx11 __1 __2 __ndk1 __Cr _V2");
    if (str_is(root, "absl")) return word_matches(scope, "lts_2* debian*");
    uint64_t version;
    return str_is(root, "fmt") && str_consume(&scope, "v") && str_to_decimal(scope, &version);
}

bool std_may_have_abi_namespace(Str name) {
    return str_contains(name, "::_") || str_contains(name, "fmt::v") ||
           str_contains(name, "absl::");
}

/* Whether a type is an instance of one of std's `templates`. If so, these are its `arguments`. */
static bool is_std_instance(Str type, const char *templates, Str *arguments) {
    if (!str_consume(&type, "std::")) return false;
    Str word = leading_identifier(type);
    if (std_is_abi_namespace(STR("std"), word)) type = str_skip(type, word.size + strlen("::"));
    word = leading_identifier(type);
    Str list = str_skip(type, word.size);
    *arguments = name_list_items(list);
    return word_matches(word, templates) && str_starts_with(list, "<") &&
           bracket_group_size(list) == list.size;
}

/* Whether a type is std::pair<const Key, Value>, as a map holds. */
static bool is_map_element(Str type, Str key, Str value) {
    Str members, first, second;
    if (!is_std_instance(type, "pair", &members) || !name_next_item(&members, &first) ||
        !name_next_item(&members, &second) || !str_ends_with(first, " const"))
        return false;
    first.size -= strlen(" const");
    return name_equal(first, key) && name_equal(second, value);
}

static bool is_cplusplus_default(const Str *arguments, size_t index, bool is_map) {
    Str of;
    if (is_map && index < 2) return false;
    if (is_map && is_std_instance(arguments[index], "allocator", &of))
        return is_map_element(str_trim(of), arguments[0], arguments[1]);
    return is_std_instance(arguments[index],
                           "allocator char_traits default_delete less hash equal_to", &of) &&
           name_equal(of, arguments[0]);
}

static bool is_rust_default(Str argument) {
    return word_matches(argument, "alloc::alloc::Global std::hash::random::RandomState "
                                  "std::collections::hash::map::RandomState");
}

Str std_explicit_arguments(Str root, const NameSegment *segment) {
    Str all = str_trim(name_list_items(segment->arguments)), rest = all;
    bool is_std = str_is(root, "std");
    if (!(is_std || str_is(root, "alloc")) || str_find_char(all, ',') == STR_NONE) return all;
    bool is_map =
        is_std && word_matches(segment->base, "map multimap unordered_map unordered_multimap");
    bool is_cplusplus =
        is_map || (is_std && word_matches(segment->base,
                                          "basic_* vector deque list forward_list set multiset "
                                          "unordered_set unordered_multiset unique_ptr "
                                          "istreambuf_iterator ostreambuf_iterator"));
    bool is_rust = !is_cplusplus &&
                   word_matches(segment->base, "Vec VecDeque RawVec Box Rc Arc HashMap HashSet");
    if (!is_cplusplus && !is_rust) return all;

    Str arguments[MAX_DEFAULTED_ARGUMENTS];
    size_t count = 0;
    while (count < COUNT_OF(arguments) && name_next_item(&rest, &arguments[count])) count++;
    if (count == 0 || rest.size) return all;
    while (count > 1 && (is_rust ? is_rust_default(arguments[count - 1])
                                 : is_cplusplus_default(arguments, count - 1, is_map)))
        count--;
    return str_between(all.data, arguments[count - 1].data + arguments[count - 1].size);
}

bool std_find_alias(Str root, Str base, Str arguments, Str *prefix, Str *alias) {
    *alias = base;
    if (!str_is(root, "std") || !str_consume(alias, "basic_")) return false;
    *prefix = str_is(arguments, "wchar_t") ? STR("w") : (Str){0};
    return (prefix->size || str_is(arguments, "char")) &&
           word_matches(*alias, "string string_view ios streambuf istream ostream iostream "
                                "stringbuf istringstream ostringstream stringstream filebuf "
                                "ifstream ofstream fstream");
}

Str std_without_rust_modules(Str path) {
    static const char known[] =
        "Vec VecDeque String Box Rc Arc Option HashMap HashSet BTreeMap BTreeSet NonNull Clone "
        "Drop Default Debug Display From Into AsRef Deref DerefMut Index IndexMut Fn FnMut FnOnce "
        "Iterator IntoIterator FromIterator Extend PartialEq PartialOrd Ord Hash Send Sync";
    Str rest = path, word = leading_identifier(rest);
    if (!str_is(word, "core") && !str_is(word, "alloc") && !str_is(word, "std")) return path;
    size_t modules = 0;
    for (; word.size && word.data[0] >= 'a'; word = leading_identifier(rest), modules++) {
        rest = str_skip(rest, word.size);
        if (!str_consume(&rest, "::")) return path;
    }
    bool is_known = modules >= 2 && word_matches(word, known);
    return is_known || str_starts_with(path, "core::result::Result<") ? rest : path;
}
