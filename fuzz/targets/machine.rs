//! Classical machines and definition files, through type checking.
#![no_main]

use skep_fuzz::Bundle;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| Bundle::new(bytes).iter().for_each(Bundle::load_machine));
