/* Turns a platform's lists of names into a table by family. */
#include "isa/abi/convention.h"

#include "base/hash.h"
#include "base/text/patterns.h"
#include "isa/syntax/scanner.h"

typedef struct {
    Convention *convention;
    uint8_t duty;
    unsigned early_count; /* how many more are early arguments too */
} DutyList;

static void assign_duty(void *context, Str name) {
    DutyList *list = context;
    const Word *word = find_register(list->convention->tokenizer, name);
    if (!word || word->family >= FAMILY_LIMIT) return;
    list->convention->duties[word->family] |=
        list->duty | (list->early_count ? DUTY_EARLY_ARGUMENT : 0);
    list->convention->is_grouped[word->family] = word->roles & ROLE_GROUPED;
    list->early_count -= list->early_count > 0;
}

static void add_integer_argument(void *context, Str name) {
    Convention *convention = context;
    if (convention->integer_argument_count < COUNT_OF(convention->integer_arguments))
        convention->integer_arguments[convention->integer_argument_count++] =
            register_named(convention->tokenizer, name);
}

static void set_integer_result(void *context, Str name) {
    Convention *convention = context;
    if (!convention->integer_result)
        convention->integer_result = register_named(convention->tokenizer, name);
}

bool convention_init(Convention *convention, Syntax syntax, const Platform *platform) {
    if (!platform_has_syntax(platform, syntax)) platform = platform_of_syntax(syntax);
    static const Platform no_registers;
    *convention = (Convention){platform ? platform : &no_registers,
                               .tokenizer = strata_tokenizer_create(syntax, NULL)};
    if (!convention->tokenizer) return false;
    platform = convention->platform;
    const struct {
        const char *names;
        uint8_t duty;
    } lists[] = {
        {platform->integer_arguments, DUTY_ARGUMENT},
        {platform->float_arguments, DUTY_ARGUMENT},
        {platform->other_arguments, DUTY_ARGUMENT},
        {platform->integer_results, DUTY_RESULT},
        {platform->float_results, DUTY_RESULT},
        {platform->preserved, DUTY_PRESERVED},
        {platform->scratch, DUTY_SCRATCH},
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        pattern_expand(lists[i].names, assign_duty,
                       &(DutyList){convention, lists[i].duty, i == 0 ? 2 : 0});
    pattern_expand(platform->integer_arguments, add_integer_argument, convention);
    pattern_expand(platform->integer_results, set_integer_result, convention);
    convention->stack_pointer = convention->tokenizer->dialect->stack_pointer;
    return true;
}

void convention_deinit(Convention *convention) {
    strata_tokenizer_destroy(convention->tokenizer);
}

bool convention_may_rename(const Convention *convention, Register family) {
    return family < FAMILY_LIMIT && convention->duties[family] && !convention->is_grouped[family];
}

uint64_t convention_width(const Convention *convention, Token token, Str name) {
    const Word *word = convention_may_rename(convention, token.family)
                           ? find_register(convention->tokenizer, name)
                           : NULL;
    if (!word) return hash_str(name);
    str_cut(&name, '.');
    return hash_combine((uint64_t)(word->roles & ~ROLES_INTEGER) << 8 | word->bytes,
                        hash_str(name));
}
