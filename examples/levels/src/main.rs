fn main() {
    let counts: Vec<u32> = std::env::args().skip(1).flat_map(|word| word.parse()).collect();
    let mut samples: Vec<f32> = counts.iter().map(|count| *count as f32).collect();
    levels::amplify(&mut samples, 0.5);
    println!("{} {}", levels::total(&counts), levels::total(&samples));
}
