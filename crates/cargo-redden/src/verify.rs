//! `verify`: what is asked of it, and the patch that it may leave.

use redden_audit::{Audit, Error, Results, VerifyRequest};
use redden_model::Report;

use crate::invocation::Invocation;
use crate::settle::PATCH;

pub(crate) fn request(
    invocation: &Invocation<'_>,
    base: Option<String>,
    is_staged: bool,
    searches: bool,
) -> VerifyRequest {
    let mut request = VerifyRequest::default();
    (request.base, request.is_staged) = (base.unwrap_or("HEAD".into()), is_staged);
    request.search = searches.then(|| invocation.settle_request());
    request
}

pub(crate) fn run(
    audit: &Audit<'_>,
    results: &Results,
    request: &VerifyRequest,
) -> Result<Report, Error> {
    let verified = audit.verify_with(request)?;
    if !verified.witnesses.is_empty() {
        results.write([(PATCH.into(), verified.witnesses)])?;
    }
    Ok(verified.report)
}
