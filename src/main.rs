//! The `skillwatch` program.

fn main() -> std::process::ExitCode {
    skillwatch::main()
}
