//! Settings from the command line.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use toml::Value;

use super::field::Field;
use super::table::{SECTIONS, Setting};
use super::{Settings, Source};

/// These may also follow a subcommand.
const GLOBAL_KEYS: [&str; 3] = ["data_dir", "public_addr", "metrics"];

/// Clap reads no variable and parses no value here, so it has no secret to print.
pub(in crate::cli) fn add_to(command: Command) -> Command {
    let config = Arg::new("config")
        .long("config")
        .value_name("FILE")
        .value_parser(value_parser!(PathBuf))
        .global(true)
        .help("A TOML file of settings; the key of --data-dir is data_dir [env: RETICK_CONFIG]");
    let settings = SECTIONS.iter().flat_map(|&(heading, settings)| {
        settings.iter().map(move |setting| argument(setting).help_heading(heading))
    });
    command.arg(config).args(settings)
}

fn argument(setting: &Setting) -> Arg {
    let mut defaults = Settings::default();
    let field = (setting.field)(&mut defaults);
    let default = field.show().map(|value| match value {
        Value::String(text) => format!(" [default: {text}]"),
        other => format!(" [default: {other}]"),
    });
    let argument = Arg::new(setting.key)
        .long(setting.flag())
        .value_name(field.value_name())
        .allow_negative_numbers(true)
        .global(GLOBAL_KEYS.contains(&setting.key))
        .help(format!(
            "{}{} [env: {}]",
            setting.help,
            default.unwrap_or_default(),
            setting.variable()
        ));
    match field {
        Field::Switch(_) => {
            argument.num_args(0..=1).require_equals(true).default_missing_value("1")
        }
        Field::Keys(_) | Field::Origins(_) => argument.action(ArgAction::Append),
        Field::Secret(_) => argument.allow_hyphen_values(true),
        _ => argument,
    }
}

pub(super) fn config(matches: &ArgMatches) -> Option<PathBuf> {
    matches.get_one("config").cloned()
}

pub(super) fn apply(matches: &ArgMatches, settings: &mut Settings) -> Result<(), String> {
    for setting in Setting::all() {
        let Some(values) = matches.get_many::<String>(setting.key) else { continue };
        let text = values.cloned().collect::<Vec<_>>().join(",");
        (settings.set(setting, Source::Flag, &text))
            .map_err(|fault| format!("bad value for --{}: {fault}", setting.flag()))?;
    }
    Ok(())
}
