#pragma once

/* Scales one sample. */
float gain(float sample);
/* Adds a track to the mix. */
void mix(float *restrict out, const float *restrict track, int count);
/* The sum of the samples' squares. */
float energy(const float *samples, int count);
/* Their plain sum. */
float offset(const float *samples, int count);
/* The size of so many stereo frames. */
int frame_bytes(int frames);
