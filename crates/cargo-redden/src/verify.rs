//! `verify`: what is asked of it, and the patch that it may leave.

use redden_audit::{Audit, Error, Results, SettleRequest, VerifyRequest};
use redden_model::Report;

use crate::settle::PATCH;

pub(crate) fn request(base: Option<String>, is_staged: bool, searches: bool) -> VerifyRequest {
    let base = base.unwrap_or("HEAD".into());
    VerifyRequest { base, is_staged, search: searches.then(SettleRequest::default) }
}

pub(crate) fn run(
    audit: &Audit<'_>,
    results: &Results,
    request: &VerifyRequest,
) -> Result<Report, Error> {
    let verified = audit.verify(request)?;
    if !verified.witnesses.is_empty() {
        results.write([(PATCH.into(), verified.witnesses)])?;
    }
    Ok(verified.report)
}
