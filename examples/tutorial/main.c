/* Fades a picture to white, many times over. */
#include "image.h"

#include <stdio.h>
#include <string.h>

static uint8_t pixels[256 * 256];

int main(void) {
    Image image = {pixels, sizeof pixels};
    unsigned long long light = 0;
    for (int fade = 0; fade < 100; fade++) {
        memset(pixels, fade, sizeof pixels);
        for (int frame = 0; frame < 100; frame++) {
            brighten(&image, 2);
            light += total_light(&image);
        }
    }
    printf("%llu\n", light);
    return 0;
}
