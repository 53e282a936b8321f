//! `pghorizon completions` and `pghorizon man`: the command's own description, for shells and for `man`.

use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use clap_mangen::Man;

use crate::Cli;
use crate::output::Destination;

/// Print completions for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:
  pghorizon completions bash -o ~/.local/share/bash-completion/completions/pghorizon")]
pub struct Completions {
    /// The shell to complete commands in
    shell: clap_complete::Shell,

    #[command(flatten)]
    destination: Destination,
}

impl Completions {
    pub fn run(self) -> Result<ExitCode> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "pghorizon", &mut script);
        self.destination.write(String::from_utf8(script)?)?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Print the manual page
#[derive(clap::Args)]
#[command(after_help = "Example:
  pghorizon man | man -l -")]
pub struct Manual {
    #[command(flatten)]
    destination: Destination,
}

impl Manual {
    /// One page holds every command, so there is one file to install.
    pub fn run(self) -> Result<ExitCode> {
        let mut cli = Cli::command().disable_help_subcommand(true);
        cli.build();
        let mut page = Vec::new();
        let top = Man::new(cli.clone());
        top.render_title(&mut page)?;
        top.render_name_section(&mut page)?;
        top.render_synopsis_section(&mut page)?;
        top.render_description_section(&mut page)?;
        let mut page = String::from_utf8(page)? + &verbatim(&cli);
        for command in cli.get_subcommands() {
            let mut section = Vec::new();
            let man = Man::new(command.clone());
            man.render_synopsis_section(&mut section)?;
            man.render_description_section(&mut section)?;
            man.render_options_section(&mut section)?;
            page += &format!(".SH \"PGHORIZON {}\"\n", command.get_name().to_uppercase());
            page += &String::from_utf8(section)?.replace(".SH ", ".SS ");
            page += &verbatim(command);
        }
        self.destination.write(page)?;
        Ok(ExitCode::SUCCESS)
    }
}

/// A command's examples, with their lines kept as they are.
fn verbatim(command: &clap::Command) -> String {
    let Some(help) = command.get_after_long_help().or(command.get_after_help()) else { return String::new() };
    let line = |line: &str| format!("\\&{}\n", line.replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq"));
    format!(".PP\n.nf\n{}.fi\n", help.to_string().lines().map(line).collect::<String>())
}
