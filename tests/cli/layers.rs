//! Imports go one way, as `docs/architecture.md` says.

use std::path::{Path, PathBuf};

use regex::Regex;

/// From the top down. A module may use those in later rows, and no other in its own.
const LAYERS: &[&[&str]] = &[
    &["cli"],
    &["agents"],
    &["session", "retrieve"],
    &["engine", "config"],
    &["options", "store", "sniff"],
    &["formats"],
    &["judge"],
    &["mine"],
    &["select"],
    &["signals", "secrets"],
    &["rules"],
    &["marker"],
    &["tokens"],
    &["text", "os"],
    &["format", "error"],
];
/// The items that the crate's root passes on, and their homes.
const EXPORTS: [(&str, &str); 9] = [
    ("Error", "error"),
    ("ErrorKind", "error"),
    ("Format", "format"),
    ("Options", "options"),
    ("Store", "store"),
    ("Report", "engine"),
    ("Compressed", "engine"),
    ("compress", "engine"),
    ("expand", "formats"),
];
const FORMATS: [&str; 13] = [
    "build", "code", "diff", "html", "json", "log", "notebook", "prose", "search", "snapshot",
    "table", "xml", "yaml",
];
const BUILT_ON: [(&str, &str); 4] =
    [("yaml", "json"), ("xml", "json"), ("notebook", "json"), ("html", "prose")];

/// Each source file's folders and name below `src`, and its code without comments.
fn sources() -> Vec<(Vec<String>, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut open, mut found): (Vec<PathBuf>, _) = (vec![root.clone()], Vec::new());
    while let Some(path) = open.pop() {
        if path.is_dir() {
            open.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|end| end == "rs") {
            let module = path.strip_prefix(&root).unwrap().with_extension("");
            let module = module.iter().map(|part| part.to_string_lossy().into()).collect();
            let text = std::fs::read_to_string(path).unwrap();
            found.push((
                module,
                text.lines().filter(|line| !line.trim_start().starts_with("//")).collect(),
            ));
        }
    }
    found
}

/// The names that follow this path, alone or in braces.
fn named_after(path: &str, code: &str) -> Vec<String> {
    let after = Regex::new(&format!(r"\b{path}::(\w+|\{{[^;]*\}})")).unwrap();
    let first = Regex::new(r"^\{\s*(\w+)|^(\w+)|,\s*(\w+)").unwrap();
    let lists = after.captures_iter(code).map(|found| found[1].to_owned());
    let names = |list: String| -> Vec<String> {
        first.captures_iter(&list).map(|found| found.extract::<1>().1[0].to_owned()).collect()
    };
    lists.flat_map(names).collect()
}

#[test]
fn no_module_imports_backward_or_sideways() {
    let layer = |name: &str| LAYERS.iter().position(|row| row.contains(&name));
    let mut faults = Vec::new();
    for (module, code) in
        sources().iter().filter(|(module, _)| !["lib", "main"].contains(&&*module[0]))
    {
        let own = layer(&module[0]).unwrap_or_else(|| panic!("{} is in no layer", module[0]));
        for name in named_after("crate", code) {
            let home = EXPORTS.iter().find(|(item, _)| *item == name).map_or(&*name, |it| it.1);
            if home != module[0] && layer(home).is_some_and(|used| used <= own) {
                faults.push(format!("{} uses {home}", module.join("/")));
            }
        }
        if module[0] != "cli" && code.contains("clap::") {
            faults.push(format!("{} uses clap", module.join("/")));
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn no_format_imports_another_unless_it_is_built_on_it() {
    let mut faults = Vec::new();
    for (module, code) in sources() {
        let [top, own, rest @ ..] = &module[..] else { continue };
        if top != "formats" || !FORMATS.contains(&&**own) {
            continue;
        }
        let mut used = named_after("formats", &code);
        used.extend(named_after("super", &code).into_iter().filter(|_| rest == ["mod"]));
        used.retain(|name| {
            FORMATS.contains(&&**name) && name != own && !BUILT_ON.contains(&(own, name))
        });
        faults.extend(used.iter().map(|name| format!("{} uses {name}", module.join("/"))));
    }
    assert_eq!(faults, [""; 0]);
}
