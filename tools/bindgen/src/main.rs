//! `retick-bindgen WASM_FILE OUT_DIR NAME` does what `wasm-bindgen --target web` does.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [wasm_file, out_dir, name] = &arguments[..] else {
        return Err("usage: retick-bindgen WASM_FILE OUT_DIR NAME".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(wasm_file).out_name(name).web(true)?.omit_default_module_path(false);
    // The names of functions are a large part of the download.
    bindgen.remove_name_section(true).remove_producers_section(true).demangle(false);
    Ok(bindgen.generate(out_dir)?)
}
