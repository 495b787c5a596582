//! The SDK's type files against `classified.toml`. A field that the client gains fails here until
//! someone has decided what it means for tare.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use regex::Regex;
use toml_edit::DocumentMut;

const SETTINGS: &str = "Settings";
/// What makes a setting one that tare must know, in its name or its description.
const SUBJECTS: &str = r"(?i)compact|cache|caching|context window";

/// The dotted paths of the fields of `name`, each with its description. Of a union, only the first
/// member is read.
fn fields(types: &str, name: &str) -> Vec<(String, String)> {
    let header = Regex::new(&format!(r"^(export )?(declare )?(type|interface) {name}\b")).unwrap();
    let field =
        Regex::new(r#"^(\s+)(?:readonly )?(?:['"]?([\w$.-]+)['"]?\??|\[k: string\]):"#).unwrap();
    let mut lines = types.lines().skip_while(|line| !header.is_match(line));
    assert!(lines.next().is_some(), "the types no longer have {name}");
    let (mut found, mut path, mut description) = (Vec::new(), Vec::new(), String::new());
    for line in lines.take_while(|line| !line.starts_with('}')) {
        if line.trim_start().starts_with(['/', '*']) {
            description.push_str(line);
        } else if line.starts_with("  | {") && !found.is_empty() {
            break;
        } else if let Some(parts) = field.captures(line) {
            let depth = parts[1].len();
            path.retain(|(outer, _)| *outer < depth);
            path.push((depth, parts.get(2).map_or("*", |name| name.as_str())));
            let names: Vec<&str> = path.iter().map(|(_, name)| *name).collect();
            found.push((names.join("."), std::mem::take(&mut description)));
        }
    }
    found
}

/// A line for each field that is not classified, and for each classified one that is gone.
fn mismatches(types: &str, classified: &str) -> Vec<String> {
    let subjects = Regex::new(SUBJECTS).unwrap();
    let mut found = Vec::new();
    for (name, table) in classified.parse::<DocumentMut>().unwrap().iter() {
        let known: BTreeSet<&str> = table
            .as_table()
            .unwrap()
            .iter()
            .map(|(key, _)| key)
            .collect();
        let fields = fields(types, name);
        for (path, description) in &fields {
            let matters = name != SETTINGS || subjects.is_match(&format!("{path} {description}"));
            let is_within_known = (known.iter()).any(|key| {
                key.strip_suffix("**")
                    .is_some_and(|start| path.starts_with(start))
            });
            if matters && !known.contains(path.as_str()) && !is_within_known {
                found.push(format!("{name}.{path} is new"));
            }
        }
        let is_gone = |key: &&&str| {
            let key = key.trim_end_matches(".**");
            !fields.iter().any(|(path, _)| path == key)
        };
        found.extend(
            known
                .iter()
                .filter(is_gone)
                .map(|key| format!("{name}.{key} is gone")),
        );
    }
    found
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn every_field_and_setting_is_classified() {
    let folder = std::env::var_os("TARE_TEST_TYPES").expect("TARE_TEST_TYPES");
    let read = |name| fs::read_to_string(Path::new(&folder).join(name)).unwrap();
    let types = read("sdk.d.ts") + &read("sdk-tools.d.ts");
    let found = mismatches(&types, include_str!("classified.toml"));
    assert!(
        found.is_empty(),
        "decide what each means for tare, and say so in tests/client/agree/classified.toml:\n{}",
        found.join("\n")
    );
}

#[test]
fn a_new_field_a_new_setting_and_a_lost_field_are_noticed() {
    let types = "\
export interface BashOutput {
  stdout: string;
  hint?: {
    text: string;
  };
  git?: {
    sha: string;
  };
}
export declare interface Settings {
    theme?: string;
    /**
     * How long the prompt cache lasts.
     */
    lifetime?: number;
    models?: {
        [k: string]: {
            autoCompactAt?: number;
        };
    };
}";
    let classified = "[BashOutput]\nstdout = ''\nstderr = ''\ngit = ''\n'git.**' = ''\n[Settings]";
    assert_eq!(
        mismatches(types, classified),
        [
            "BashOutput.hint is new",
            "BashOutput.hint.text is new",
            "BashOutput.stderr is gone",
            "Settings.lifetime is new",
            "Settings.models.*.autoCompactAt is new",
        ]
    );
}
