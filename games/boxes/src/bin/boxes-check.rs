fn main() -> std::process::ExitCode {
    retick_check::run(boxes::Boxes)
}
