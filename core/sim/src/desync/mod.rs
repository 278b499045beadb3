//! Explains a desync down to the field and the system.
//!
//! Each end captures the first bad tick and opens an inquiry on that copy,
//! so the match can heal and go on meanwhile. The two trade a few small messages, and each ends
//! with a [`Report`].

mod evidence;
mod inquiry;
mod narrowing;
mod report;
mod reproduce;
mod rerun;
mod verdict;
mod wording;

// The conversation itself is for `retick-protocol`, and changes with its version.
#[doc(hidden)]
pub use evidence::Evidence;
#[doc(hidden)]
pub use inquiry::{Inquiry, InquiryError, MAX_MESSAGE_BYTES, MAX_MESSAGES, Step, compare};
use report::MAX_FINDINGS;
pub use report::{Cause, Finding, Party, Report, ReportError, Side};
pub use reproduce::{ReproduceError, Reproduction};
pub(crate) use rerun::Rerun;
