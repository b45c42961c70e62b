//! The `juror` command.

fn main() -> std::process::ExitCode {
    juror::main()
}
