//! The next run's context, made ahead of time. Starting its renderer is most of what a context costs.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::task::JoinHandle;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::context::Context;
use super::pool::Browser;

/// The browser does one thing at a time, and the run that has just begun comes first.
const HEAD_START: Duration = Duration::from_millis(60);

pub(super) struct SpareContext {
    making: JoinHandle<Result<Context>>,
    wanted: CancellationToken,
}

impl SpareContext {
    pub fn prepare(browser: Arc<Browser>) -> Self {
        let wanted = CancellationToken::new();
        let making = tokio::spawn(make(browser, wanted.clone()));
        Self { making, wanted }
    }

    pub async fn take(self) -> Result<Context> {
        self.wanted.cancel();
        self.making.await?
    }
}

async fn make(browser: Arc<Browser>, wanted: CancellationToken) -> Result<Context> {
    wanted.run_until_cancelled(tokio::time::sleep(HEAD_START)).await;
    let context = Context::create(browser, None).await?;
    let tab = context.tab();
    // A page that fails at this is found out when it is asked for a sign of life.
    wanted.run_until_cancelled(context.invoke(&tab, "warmUp", &[], Instant::now())).await;
    Ok(context)
}
