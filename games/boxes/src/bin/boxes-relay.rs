fn main() -> std::process::ExitCode {
    retick_relay::run(boxes::Boxes)
}
