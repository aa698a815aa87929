fn main() -> std::process::ExitCode {
    syntaur_hooks::main()
}
