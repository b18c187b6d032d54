/* Ties names to their definitions while a text is read. A name may be used before it is defined,
 * so a mention waits until a scope that defines it closes.
 *
 * A `name` here is a key: a value's is without its `%`. LLVM's labels share that space. */
#pragma once

#include "ir/read/reader.h"

void scopes_deinit(IrScopes *scopes);

void scope_open(IrReader *reader);
/* Closes the innermost scope, and resolves the mentions that wait in it. A label is visible only
 * within its own region, so with `is_region` an unresolved mention of one stops waiting. */
void scope_close(IrReader *reader, bool is_region);
/* Closes the outermost scope, and makes an undefined value for each name that still waits. */
void scope_close_last(IrReader *reader);

void scope_bind_block(IrReader *reader, Str name, IrId block);
bool scope_sees(IrReader *reader, Str name);

/* Makes `count` values that the text at `span` names, and binds `name` to the first. */
IrId scope_define(IrReader *reader, IrValueKind kind, IrId owner, Str name, IrSpan span,
                  uint32_t count);

/* Gives a mention's mark its target, now or later. With `may_define`, a name that turns out to have
 * no definition, yet is used inside the operation's regions, is taken as an argument of theirs. */
void scope_use(IrReader *reader, Str name, IrMention mention);
