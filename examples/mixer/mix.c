#include "mix.h"

#ifndef GAIN
#define GAIN 1.5F
#endif

static float square(float x) {
    return x * x;
}

float gain(float sample) {
    return sample * GAIN;
}

void mix(float *restrict out, const float *restrict track, int count) {
    for (int i = 0; i < count; i++) out[i] += gain(track[i]);
}

float energy(const float *samples, int count) {
    float sum = 0;
    for (int i = 0; i < count; i++) sum += square(samples[i]);
    return sum;
}

float offset(const float *samples, int count) {
    float sum = 0;
    for (int i = 0; i < count; i++) sum += samples[i];
    return sum;
}

int frame_bytes(int frames) {
    return frames * 8;
}
