//! `cargo xtask`: sets up, serves, tests and packages the project.

mod browsers;
mod install;
mod serve;
mod shell;
mod site;
mod tasks;
mod tools;

use std::process::ExitCode;

use anyhow::Result;

const USAGE: &str = "\
Usage: cargo xtask TASK

  serve [--release] [--port N]  Build the page, serve it on 127.0.0.1 and rebuild it when a file changes
  test                          Run the native, wasm, Node, Chromium and Firefox tests
  lint                          Run rustfmt, clippy, eslint, tsc and actionlint
  dist                          Build the site into dist/ and the program into target/release/
  site [--quick]                Build the site alone, into dist/ or, with --quick, into target/site/
  fit                           Fit the machine profiles to the evidence, and write them
  bench [native|browser]        Run the benchmarks
  browser [--quick] [ARGS]      Build the site and run Playwright with ARGS, such as the name of one spec
  firefox                       Build the site, and run the wasm tests and a short journey in Firefox
  shots [--quick] [FRAGMENT]    Build the site and save screenshots in target/shots/: three widths, light and dark
  wasm COMMAND [ARGS]           Run a cargo command on the page's crate, such as `wasm clippy`

--quick builds sooner, by optimising only the simulator. `serve` does that unless it is given --release.
Each task installs the tools that it lacks, in PGHORIZON_CACHE if that is set and otherwise in your cache folder.";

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
        ["serve", options @ ..] => {
            let port = match options.iter().filter(|&&word| word != "--release").collect::<Vec<_>>()[..] {
                [] => "8080",
                [&"--port", port] => port,
                _ => return None,
            };
            serve::serve(options.contains(&"--release"), port)
        }
        ["test"] => tasks::test(),
        ["lint"] => tasks::lint(),
        ["dist"] => tasks::dist(),
        ["site"] => tasks::site(build),
        ["fit"] => tasks::fit(),
        ["bench"] => tasks::bench_native().and_then(|()| tasks::bench_browser()),
        ["bench", "native"] => tasks::bench_native(),
        ["bench", "browser"] => tasks::bench_browser(),
        ["browser", rest @ ..] => tasks::browser(build, rest),
        ["firefox"] => tasks::firefox(),
        ["shots", fragments @ ..] => tasks::shots(build, fragments),
        ["wasm", command, rest @ ..] => tasks::wasm(command, rest),
        ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => return None,
    })
}
