//! Not written yet. Mark each test `#[ignore = "needs the real client: run tests/client/run"]`.
//! Run: `TARE_TEST_CLIENT=<npm copy> TARE_TEST_OLD_CLIENT=unused tests/client/run NAME`
