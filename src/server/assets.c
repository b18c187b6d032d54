#include "server/assets.h"

/* Declares `name`, which holds a file of BUNDLE_FOLDER and then a NUL. */
#define EMBED(name, file)                                                                \
    __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" BUNDLE_FOLDER "/" file "\"\n" \
            ".byte 0\n.popsection");                                                     \
    extern const char(name)[] __attribute__((visibility("hidden")))

EMBED(bundled_page, "index.html");
EMBED(bundled_script, "main.js");
EMBED(bundled_finder, "finder.js");
EMBED(bundled_layout, "layout.js");
EMBED(bundled_styles, "main.css");

static const struct {
    const char *path, *type, *content;
} assets[] = {
    {"/", "text/html; charset=utf-8", bundled_page},
    {"/main.js", "text/javascript; charset=utf-8", bundled_script},
    {"/finder.js", "text/javascript; charset=utf-8", bundled_finder},
    {"/layout.js", "text/javascript; charset=utf-8", bundled_layout},
    {"/main.css", "text/css; charset=utf-8", bundled_styles},
};

void assets_serve(HttpExchange *exchange) {
    if (!str_is(exchange->method, "GET")) {
        exchange_refuse(exchange, HTTP_BAD_METHOD, "the page takes only GET");
        return;
    }
    for (size_t i = 0; i < COUNT_OF(assets); i++) {
        if (!str_is(exchange->path, assets[i].path)) continue;
        exchange_reply(exchange, assets[i].type, str_of(assets[i].content));
        return;
    }
    exchange_refuse(exchange, HTTP_NOT_FOUND, "there is no such page");
}
