//! Measures and changes the level of audio samples.

use std::ops::Add;

#[inline(never)]
pub fn total<T: Copy + Default + Add<Output = T>>(samples: &[T]) -> T {
    samples.iter().fold(T::default(), |sum, sample| sum + *sample)
}

pub fn amplify(samples: &mut [f32], gain: f32) {
    for sample in samples {
        *sample *= gain;
        if cfg!(feature = "clipping") {
            *sample = sample.clamp(-1.0, 1.0);
        }
    }
}

pub fn halve(sample: i32) -> i32 {
    sample >> 1
}
