//! Input and output on the target that browsers run, which has none. `run-wasm.mjs` provides them.

// Rust cannot check what an import does.
#![allow(unsafe_code)]

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn input_len() -> usize;
    fn copy_input(destination: *mut u8);
    fn print_line(text: *const u8, len: usize);
}

pub(crate) fn input() -> std::io::Result<Vec<u8>> {
    let mut bytes = vec![0; input_len()];
    // SAFETY: the host writes exactly `input_len` bytes.
    unsafe { copy_input(bytes.as_mut_ptr()) };
    Ok(bytes)
}

pub(crate) fn print(line: &str) {
    // SAFETY: the host only reads these bytes, and only during the call.
    unsafe { print_line(line.as_ptr(), line.len()) };
}
