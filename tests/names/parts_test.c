/* Names of each language and each demangler, taken apart. references_test.c does so wholesale. */
#include "support/test.h"

#include "names/names.h"
#include "names/parts.h"

#include <stdlib.h>

static const char *field(const char *label, Str text) {
    return text.size ? format(" %s=%.*s;", label, STR_ARG(text)) : "";
}

/* Each segment's base in braces, and then the other parts that the name has. */
static const char *described(const char *name) {
    NameParts parts = name_parse(str_of(name));
    const char *text = "";
    for (NameSegment segment; name_next_segment(&parts.path, &segment);)
        text = format("%s{%.*s}", text, STR_ARG(segment.base));
    return format("%s%s%s%s%s%s%s%s%s%s%s", text, field("prefix", parts.prefix),
                  field("result", parts.result), field("end", parts.result_end),
                  field("tags", parts.own.tags), field("arguments", parts.own.arguments),
                  field("parameters", parts.own.parameters),
                  field("qualifiers", parts.own.qualifiers), field("constraint", parts.constraint),
                  field("clone", parts.clone), field("version", parts.version));
}

static const char *const cases[][2] = {
    {"int ns::Box<int>::get[abi:v1]<long>(char) const & requires C<T> [clone .cold]@@LIB_1",
     "{ns}{Box}{get} result=int; tags=[abi:v1]; arguments=<long>; parameters=(char); "
     "qualifiers=const &; constraint=requires C<T>; clone=[clone .cold]; version=@@LIB_1;"},
    {"f(int) (.isra.0)", "{f} parameters=(int); clone=(.isra.0);"},
    {"A::~A() [deleting destructor]", "{A}{~A} parameters=(); clone=[deleting destructor];"},
    {"scan.constprop.0", "{scan} clone=.constprop.0;"},
    {"count.3", "{count.3}"},
    {"memcpy@plt", "{memcpy} version=@plt;"},
    {"geo::area@shapes(int)", "{geo}{area@shapes} parameters=(int);"},
    {"::f (int)", "{f} parameters=(int);"},
    {"non-virtual thunk to B::f()", "{B}{f} prefix=non-virtual thunk to; parameters=();"},
    {"guard variable for f()::x", "{f}{x} prefix=guard variable for;"},
    {"(anonymous namespace)::f()::{lambda(int)#1}::operator()(int) const",
     "{(anonymous namespace)}{f}{{lambda(int)#1}}{operator()} parameters=(int); qualifiers=const;"},
    {"void f<int>() requires C<T>::'lambda'<typename $T>($T)::operator()(int)",
     "{f}{'lambda'<typename $T>($T)}{operator()} result=void; parameters=(int);"},
    {"void (*f<int>(int))(char)",
     "{f} result=void (*; end=)(char); arguments=<int>; parameters=(int);"},
    {"bool operator<<int>(A)", "{operator<} result=bool; arguments=<int>; parameters=(A);"},
    {"bool operator<< <int>(A)", "{operator<<} result=bool; arguments=<int>; parameters=(A);"},
    {"A::operator std::vector<int>() const",
     "{A}{operator std::vector<int>} parameters=(); qualifiers=const;"},
    {"If<A<T>::value<(5), int>::type f<T>()",
     "{f} result=If<A<T>::value<(5), int>::type; arguments=<T>; parameters=();"},

    {"<alloc::vec::Vec<T> as core::ops::Drop>::drop",
     "{<alloc::vec::Vec<T> as core::ops::Drop>}{drop}"},
    {"core::ptr::<impl Eq for *const T>::eq::{{closure}}",
     "{core}{ptr}{<impl Eq for *const T>}{eq}{{{closure}}}"},
    {"a::f::<fn(u8) -> u8, '>'>", "{a}{f} arguments=<fn(u8) -> u8, '>'>;"},
    {"a::f<b::{closure_env#0}<(u8, u8), u8>, ()>",
     "{a}{f} arguments=<b::{closure_env#0}<(u8, u8), u8>, ()>;"},
    {"a::f::{{closure}}<u8>", "{a}{f}{{{closure}}} arguments=<u8>;"},
    {"operator::apply::h0123456789abcdef", "{operator}{apply}"},

    {"main.coldStart", "{main}{coldStart}"},
    {"main.part.Size", "{main}{part}{Size}"},
    {"main.specializedSum", "{main}{specializedSum}"},
    {"golang.org/x/net/http2.(*Framer).ReadFrame.func1",
     "{golang.org/x/net/http2}{(*Framer)}{ReadFrame}{func1}"},
    {"gopkg.in/yaml%2ev3.Node.Decode-fm", "{gopkg.in/yaml%2ev3}{Node}{Decode-fm}"},
    {"main.Map[go.shape.int,net/http.Header]",
     "{main}{Map} arguments=[go.shape.int,net/http.Header];"},
    {"os.glob..func1", "{os}{glob}{func1}"},

    {"Shop.List`1::Add(int32[], string)", "{Shop}{List`1}{Add} parameters=(int32[], string);"},
    {"Shop.Item::.ctor()", "{Shop}{Item}{.ctor} parameters=();"},
    {"Shop.Item::<Price>m__0(int32)", "{Shop}{Item}{<Price>m__0} parameters=(int32);"},

    {"-[View draw:at:]", "{-[View draw:at:]}"},
    {"?f@@YAHH@Z", "{?f@@YAHH@Z}"},
    {"", ""},
};

static void each_part_is_found(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(described(cases[i][0]), cases[i][1]);
}

static void append_outline(Buffer *out, Str list);

/* The last identifier of each path, with its arguments in turn. */
static void append_paths(Buffer *out, Str type) {
    for (Str path; name_next_path(&type, &path);) {
        NameSegment last = name_take_last_segment(&path);
        buffer_printf(out, " %.*s", STR_ARG(last.base));
        append_outline(out, last.arguments);
    }
}

static void append_outline(Buffer *out, Str list) {
    for (Str items = name_list_items(list), item; name_next_item(&items, &item);) {
        buffer_char(out, '[');
        append_paths(out, item);
        buffer_char(out, ']');
    }
}

static void nested_arguments_are_reached(void **state) {
    (void)state;
    NameParts parts = name_parse(STR("f(std::map<int, ns::Box<char const*> > const&, "
                                     "void (*)(ns::A<B>, C), N<(1)<(2), &X::operator>, x < y>)"));
    Buffer out = {0};
    append_outline(&out, parts.own.parameters);
    assert_string_equal(buffer_text(&out), "[ map[ int][ Box[ char const]] const][ void A[ B] C]"
                                           "[ N[ 1 2][ operator>][ x y]]");
    buffer_deinit(&out);
}

static void a_short_name_has_no_arguments(void **state) {
    (void)state;
    static const char *const names[][2] = {
        {"_ZN9__gnu_cxxmiIPiSt6vectorIiSaIiEEEElT_T0_", "__gnu_cxx::operator-"},
        {"_ZNK3BoxI15binary_operatorE4sizeEv", "Box::size"},
        {"_ZltIiEbT_1A", "operator<"},
        {"int ns::name[abi:cxx11]<int>(char) const [clone .cold]", "ns::name"},
        {"<Vec<T> as Drop>::drop::h0123456789abcdef", "<Vec as Drop>::drop"},
        {"a::f::<u8>::{closure#0}", "a::f::{closure#0}"},
        {"main.(*List[go.shape.int]).Push", "main.(*List).Push"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Buffer out = {0};
        name_append_bare(&out, str_of(names[i][0]));
        assert_string_equal(buffer_text(&out), names[i][1]);
        buffer_deinit(&out);
    }
}

static void assert_within(Str part, Str whole) {
    assert_true(part.size == 0 ||
                (part.data >= whole.data && part.data + part.size <= whole.data + whole.size));
}

/* Pieces of the names above, in memory of just their size, for the sanitizers. */
static void any_text_has_parts_within_it(void **state) {
    (void)state;
    uint64_t seed = 12;
    Buffer text = {0}, out = {0};
    for (int round = 0; round < 30000; round++) {
        text.size = out.size = 0;
        for (uint64_t pieces = 1 + random_below(&seed, 6); pieces--;) {
            Str source = str_of(cases[random_below(&seed, COUNT_OF(cases) - 1)][0]);
            buffer_str(&text, str_take(str_skip(source, random_below(&seed, source.size)),
                                       1 + random_below(&seed, 24)));
        }
        char *exact = memcpy(malloc(text.size), text.data, text.size);
        Str name = {exact, text.size};
        NameParts parts = name_parse(name);
        const Str all[] = {parts.prefix,     parts.result, parts.result_end,
                           parts.path,       parts.scopes, parts.own.text,
                           parts.constraint, parts.clone,  parts.version};
        for (size_t i = 0; i < COUNT_OF(all); i++) assert_within(all[i], name);
        assert_within(parts.own.base, parts.path);
        append_paths(&out, name);
        out.size = 0;
        name_append_bare(&out, name);
        assert_in_range(out.size, 0, name.size);
        free(exact);
    }
    buffer_deinit(&text);
    buffer_deinit(&out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_part_is_found),
        cmocka_unit_test(nested_arguments_are_reached),
        cmocka_unit_test(a_short_name_has_no_arguments),
        cmocka_unit_test(any_text_has_parts_within_it),
    };
    return RUN_TESTS(tests);
}
