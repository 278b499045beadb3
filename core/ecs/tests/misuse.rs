//! Programs that must not compile, each with the error that its author should see.

#[test]
#[rustversion::attr(
    not(stable(1.95)),
    ignore = "the compiler words its errors differently in each version"
)]
fn misuse_is_a_compile_error_at_the_users_line() {
    trybuild::TestCases::new().compile_fail("tests/misuse/*.rs");
}
