//! `cargo xtask`: sets up, serves, tests and packages the project.

mod shell;
mod site;
mod tasks;
mod tools;

use std::process::ExitCode;

use anyhow::Result;

const USAGE: &str = "\
Usage: cargo xtask TASK

  serve [--quick] [--port N]  Build the page, serve it on loopback and rebuild it when a file changes
  test                        Run the native, wasm, Node and browser tests
  lint                        Run rustfmt, clippy, eslint, tsc and actionlint
  dist                        Leave the site in dist/ and the program in target/release/
  site [--quick]              Build the site alone, in dist/ or, unoptimised, in target/site/
  fit                         Fit the machine profiles to the evidence, and write them
  bench [native|browser]      Run the benchmarks
  browser [--quick] [ARGS]    Build the site and run Playwright with ARGS, such as the name of one spec
  shots [--quick] [FRAGMENT]  Build the site and picture it in target/shots/: three widths, light and dark
  wasm COMMAND [ARGS]         Run a cargo command on the page's crate, such as `wasm clippy`

--quick skips optimisation. Each task installs the tools that it lacks, in PGHORIZON_CACHE if that is set and
otherwise in the user's cache folder.";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let quick = arguments.iter().any(|argument| argument == "--quick");
    let words: Vec<&str> = arguments.iter().map(String::as_str).filter(|&word| word != "--quick").collect();
    match dispatch(&words, if quick { site::Build::Quick } else { site::Build::Release }) {
        Some(Ok(())) => ExitCode::SUCCESS,
        Some(Err(error)) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
        None => {
            eprintln!("{USAGE}");
            ExitCode::from(2)
        }
    }
}

/// `None` where the words name no task.
fn dispatch(words: &[&str], build: site::Build) -> Option<Result<()>> {
    Some(match words {
        ["serve"] => tasks::serve(build, "8080"),
        ["serve", "--port", port] => tasks::serve(build, port),
        ["test"] => tasks::test(),
        ["lint"] => tasks::lint(),
        ["dist"] => tasks::dist(),
        ["site"] => tasks::site(build),
        ["fit"] => tasks::fit(),
        ["bench"] => tasks::bench_native().and_then(|()| tasks::bench_browser()),
        ["bench", "native"] => tasks::bench_native(),
        ["bench", "browser"] => tasks::bench_browser(),
        ["browser", rest @ ..] => tasks::browser(build, rest),
        ["shots", fragments @ ..] => tasks::shots(build, fragments),
        ["wasm", command, rest @ ..] => tasks::wasm(command, rest),
        ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => return None,
    })
}
