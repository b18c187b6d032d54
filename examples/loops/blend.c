/* One loop that is inlined twice, and that can be vectorised only once. */
static inline void blend(float *d, const float *s, int n, int lag) {
    for (int i = 1; i < n; i++) d[i] = d[i - lag] * 0.5f + s[i];
}

void both(float *a, float *b, const float *s, int n) {
    blend(a, s, n, 0);
    blend(b, s, n, 1);
}
