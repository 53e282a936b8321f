//! Writing results: to a terminal that users' text cannot steer, to a pipe that may close, or to a file that is
//! replaced whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstyle::Style;
use anyhow::{Context, Result};
use pghorizon_scenario::printable;

/// Sentences are broken to fit in this many columns.
const WIDTH: usize = 96;

pub mod style {
    use anstyle::{AnsiColor, Style};

    pub const BOLD: Style = Style::new().bold();
    pub const DIM: Style = Style::new().dimmed();
    pub const GOOD: Style = AnsiColor::Green.on_default().bold();
    pub const WARN: Style = AnsiColor::Yellow.on_default().bold();
    pub const BAD: Style = AnsiColor::Red.on_default().bold();
}

/// Text for a person. Control characters in it are spelled out, and its styles are dropped under `NO_COLOR` or
/// where it does not go to a terminal.
#[derive(Default)]
pub struct Text(String);

impl Text {
    pub fn plain(&mut self, text: &str) -> &mut Self {
        self.0.push_str(&printable(text));
        self
    }

    pub fn styled(&mut self, style: Style, text: &str) -> &mut Self {
        self.0.push_str(&format!("{style}{}{style:#}", printable(text)));
        self
    }

    pub fn print(&self) -> Result<()> {
        write_stdout(|out| out.write_all(self.0.as_bytes()))
    }

    pub fn eprint(&self) {
        // There is nowhere left to report a failure to.
        let _ = anstream::stderr().write_all(self.0.as_bytes());
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(printable(text))
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

/// Writes to standard output. No line end is added.
pub fn print(text: &str) -> Result<()> {
    Text::from(text).print()
}

/// Writes to standard error. No line end is added.
pub fn eprint(text: &str) {
    Text::from(text).eprint();
}

/// A remark on standard error, on a line of its own.
pub fn note(text: &str) {
    Text::default().styled(style::WARN, "note: ").plain(text).plain("\n").eprint();
}

/// 0 where what was asked for holds, and 1 where it does not. Bad input is an error, and `main` makes that 2.
pub fn verdict(passed: bool) -> ExitCode {
    ExitCode::from(u8::from(!passed))
}

/// The choice of a command that writes for people or for programs.
#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// Where a command's result goes.
#[derive(clap::Args)]
pub struct Destination {
    /// Write to this file instead of standard output; the file is replaced atomically
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl Destination {
    pub fn write(&self, text: impl Into<Text>) -> Result<()> {
        self.write_each([text.into()])
    }

    /// Writes texts as they are made, for a result that may be too large to hold.
    pub fn write_each(&self, texts: impl IntoIterator<Item = Text>) -> Result<()> {
        let mut texts = texts.into_iter();
        match self.file() {
            Some(path) => replace_file(path, |out| {
                texts.try_for_each(|text| out.write_all(anstream::adapter::strip_str(&text.0).to_string().as_bytes()))
            }),
            None => texts.try_for_each(|text| text.print()),
        }
    }

    /// Writes a result as it is made, for one that may be too large to hold. Its control characters are spelled out.
    pub fn stream(&self, make: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let write = |out: &mut dyn Write| {
            let mut out = Printable(BufWriter::new(out));
            make(&mut out)?;
            out.flush()
        };
        match self.file() {
            Some(path) => replace_file(path, write),
            None => write_stdout(write),
        }
    }

    fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }
}

/// Passes text through [`printable`]. Each write must be of whole characters.
struct Printable<W>(W);

impl<W: Write> Write for Printable<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // Nearly every write is a number, and needs no copy.
        if bytes.iter().all(u8::is_ascii_graphic) {
            self.0.write_all(bytes)?;
        } else {
            self.0.write_all(printable(str::from_utf8(bytes).map_err(io::Error::other)?).as_bytes())?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A reader that has gone, as `head` does, is no error: the command still ends with its own status.
fn write_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut stdout = anstream::stdout().lock();
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error).context("cannot write the output"),
        _ => Ok(()),
    }
}

/// Replaces a file in one step, so that a failure leaves the old one as it was.
pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    replace_file(path, |out| out.write_all(contents.as_ref()))
}

fn replace_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace(path, write).with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A device or a pipe is written to, never replaced.
        return write(&mut fs::File::create(path)?);
    }
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    // A symbolic link stays one, and its target changes.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Opened here because a temporary file's own mode would ignore the umask.
    let mut draft =
        tempfile::Builder::new().prefix(".pghorizon-").make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    write(draft.as_file_mut())?;
    draft.as_file().sync_all()?;
    draft.persist(&path).map(drop).map_err(|failure| failure.error)
}

/// Writes each heading with its sentence beside it.
pub fn table(text: &mut Text, rows: Vec<(String, String)>) {
    let width = rows.iter().map(|(head, _)| head.chars().count()).max().unwrap_or(0);
    for (index, (head, body)) in rows.iter().enumerate() {
        text.plain(if index == 0 { "\n" } else { "" }).styled(style::DIM, &format!("{head:width$}"));
        text.plain("  ").plain(&wrap(body, width + 2, width + 2));
    }
}

/// Breaks a sentence that starts at column `used` into lines that start at `indent`.
pub fn wrap(sentence: &str, mut used: usize, indent: usize) -> String {
    let mut wrapped = String::new();
    for word in sentence.split(' ') {
        let length = word.chars().count();
        if !wrapped.is_empty() {
            let breaks = used + 1 + length > WIDTH;
            wrapped += &if breaks { format!("\n{:indent$}", "") } else { " ".to_owned() };
            used = if breaks { indent } else { used + 1 };
        }
        wrapped += word;
        used += length;
    }
    wrapped + "\n"
}
