#[test]
fn survives_rollback() {
    retick_check::SyncTest::new(boxes::Boxes).assert();
}
