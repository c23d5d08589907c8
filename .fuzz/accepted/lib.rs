//! Whatever the compiler accepts, rustc accepts: this crate is a sample of the corpus, in every mode.
#![allow(dead_code, reason = "the programs are only checked")]

include!(concat!(env!("OUT_DIR"), "/programs.rs"));
