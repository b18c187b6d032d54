/* Hands a line's tokens to the decoder. */
#include "listing/decode.h"

/* More than the decoder takes, so that it sees for itself when a line is too long. */
enum { MOST_TOKENS = 128 };

void listing_decode(const Listing *listing, const Line *line, const Convention *convention,
                    DecodedInstruction *decoded) {
    Token tokens[MOST_TOKENS];
    size_t count = 0;
    uint32_t index = 0;
    for (Token token = {0};
         count < MOST_TOKENS && listing_next_token(listing, line, &index, &token);)
        if (!token.blank && token.kind != STRATA_TOKEN_COMMENT) tokens[count++] = token;
    instruction_decode(convention->tokenizer, convention->platform->word_size,
                       listing_text(listing, line), tokens, count, decoded);
}
