use super::*;

#[test]
fn a_released_certificate_is_shown_again_in_its_term() {
    const SAMPLE: &str =
        include_str!("../../../../../../format-samples/data-folder-v1/certificates/1736.pem");
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("1736.pem"), SAMPLE).unwrap();
    let now = UNIX_EPOCH + Duration::from_secs(1_800_000_000);
    let mut kept = ShortLived::kept_in(folder.path().to_owned(), now).unwrap();
    let expected = "2836604ef24fcd9d0bcf793c1160f1523fd42df9979654337955f63b2908b0f1";
    assert_eq!(super::super::hash(&kept.at(now)[0]), expected);
}

#[test]
fn a_certificate_is_valid_well_around_its_term_and_for_under_14_days() {
    for seconds in [1700 * TERM_SECONDS, 1701 * TERM_SECONDS - 1] {
        let params = params(term_at(UNIX_EPOCH + Duration::from_secs(seconds)));
        let [from, to] =
            [params.not_before, params.not_after].map(|time| time.unix_timestamp() as u64);
        assert!(from + 12 * HOUR_SECONDS < seconds && seconds < to - 12 * HOUR_SECONDS);
        assert!(to - from < 14 * 24 * HOUR_SECONDS);
    }
}
