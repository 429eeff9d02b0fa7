//! The pictures of a pull request: where the run failed, and where it ends with the patch.

use futures::future::BoxFuture;

use crate::heal::{self, Verified};
use crate::propose::Pictures;
use crate::replay::{Attempt, Job, Mode, Plain, Services, StepCursor, StepDriver};
use crate::run::{Halt, Report};

/// Takes each step as written, and keeps the last page.
struct Photographer;

pub async fn take(
    services: &Services,
    job: &Job,
    verified: &Verified,
    failed: &Report,
) -> Pictures {
    Pictures { before: failed.screenshot.clone(), after: last_page(services, job, verified).await }
}

async fn last_page(services: &Services, job: &Job, verified: &Verified) -> Option<Vec<u8>> {
    let Job { flow, setup } = heal::safe_to_try(services, job)?;
    let mut patches = verified.patches().iter();
    let job = Job { flow: patches.try_fold(flow, |it, patch| patch.apply(it).ok())?, setup };
    let flow = &job.flow;
    // A picture is not worth a model's call.
    if !flow.needs_browser() || flow.root().is_prose() || flow.needs_a_model() {
        return None;
    }
    let baseline = &services.baseline(&job).await.ok()?.0;
    let mode = Mode { baseline, takes_fingerprints: false, is_hurried: false, account: None };
    services.attempt(&job, mode, &mut Photographer).await.evidence?.screenshot
}

impl StepDriver for Photographer {
    fn take<'a>(
        &'a mut self,
        attempt: &'a mut Attempt<'_>,
        cursor: StepCursor<'a>,
    ) -> BoxFuture<'a, Result<(), Halt>> {
        Box::pin(async move { Plain.take(attempt, cursor).await })
    }

    fn wants_evidence(&self) -> bool {
        true
    }
}
