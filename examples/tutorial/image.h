#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t *pixels;
    size_t size;
} Image;

void brighten(Image *image, uint8_t amount);
uint32_t total_light(const Image *image);
