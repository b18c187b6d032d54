#include "image.h"

static uint8_t add_clamped(uint8_t pixel, uint8_t amount) {
    uint8_t room = 255 - pixel;
    return pixel + (amount < room ? amount : room);
}

void brighten(Image *image, uint8_t amount) {
    for (size_t i = 0; i < image->size; i++)
        image->pixels[i] = add_clamped(image->pixels[i], amount);
}

uint32_t total_light(const Image *image) {
    uint32_t total = 0;
    for (size_t i = 0; i < image->size; i++) total += image->pixels[i];
    return total;
}
