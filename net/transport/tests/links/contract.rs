//! What every back end promises.

use retick_transport::link_suite;

link_suite!(memory, crate::common::in_memory);
#[cfg(feature = "quic")]
link_suite!(quic, crate::common::over_quic);
#[cfg(feature = "webtransport")]
link_suite!(webtransport, crate::common::over_web_transport);
