//! Tells `Build` what only cargo knows.

use std::env;
use std::process::Command;

fn main() {
    let variable = |name| env::var(name).unwrap_or_default();
    let output = Command::new(variable("RUSTC")).arg("--version").output();
    let version = output
        .map(|output| String::from_utf8_lossy(&output.stdout).into_owned())
        .unwrap_or_default();
    let compiler: Vec<&str> = version.split_whitespace().take(2).collect();
    println!("cargo::rustc-env=RETICK_BUILT_BY={}", compiler.join(" "));
    println!("cargo::rustc-env=RETICK_BUILT_FOR={}", variable("TARGET"));
    println!("cargo::rustc-env=RETICK_BUILT_AS={}", variable("PROFILE"));
    println!("cargo::rerun-if-changed=build.rs");
}
