//! Every Rust block of the pages about Bevy is an excerpt of a file that is compiled.

use std::fs;
use std::path::Path;

/// From the repository's root.
const COMPILED_FOLDERS: [&str; 3] =
    ["examples/bevy/src", "examples/bevy/examples", "bridge/tests/bridge"];

/// Without indentation, and with a line break at both ends so that only whole lines match.
fn flattened(text: &str) -> String {
    text.trim_end().lines().fold("\n".to_owned(), |all, line| all + line.trim() + "\n")
}

fn rust_blocks(page: &str) -> impl Iterator<Item = &str> {
    let fenced = page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    fenced.filter(|(language, _)| language.starts_with("rust")).map(|(_, code)| code)
}

fn strays<'a>(page: &'a str, sources: &[String]) -> Vec<&'a str> {
    let is_compiled = |block: &str| sources.iter().any(|source| source.contains(&flattened(block)));
    rust_blocks(page).filter(|block| !is_compiled(block)).collect()
}

fn read_sources(folder: &Path, sources: &mut Vec<String>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            read_sources(&path, sources);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            sources.push(flattened(&fs::read_to_string(path).unwrap()));
        }
    }
}

#[test]
fn every_rust_block_of_the_manual_is_compiled() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut sources = Vec::new();
    COMPILED_FOLDERS.iter().for_each(|folder| read_sources(&root.join(folder), &mut sources));

    for name in ["docs/bevy.md", "docs/bevy-ggrs.md"] {
        let page = fs::read_to_string(root.join(name)).unwrap();
        assert!(rust_blocks(&page).count() > 0);
        let strays = strays(&page, &sources).join("---\n");
        assert!(strays.is_empty(), "these blocks of {name} are in no compiled file:\n{strays}");
    }
}

#[test]
fn a_block_that_has_drifted_is_found() {
    let sources = [flattened("fn main() {\n    one();\n    two();\n}")];
    let page = "```rust\none();\ntwo();\n```\n```sh\nls\n```\n```rust\none();\nthree();\n```\n\
                ```rust\nne();\n```";
    assert_eq!(strays(page, &sources), ["one();\nthree();\n", "ne();\n"]);
}
