//! The services that only collect reports on a visit.

use url::Url;

const COLLECTORS: &str = "google-analytics.com analytics.google.com googletagmanager.com \
    doubleclick.net segment.io segment.com mixpanel.com amplitude.com hotjar.com hotjar.io \
    clarity.ms sentry.io posthog.com plausible.io nr-data.net fullstory.com heapanalytics.com \
    browser-intake-datadoghq.com browser-intake-datadoghq.eu cloudflareinsights.com bugsnag.com \
    matomo.cloud vercel-insights.com bat.bing.com";

pub fn is_collector(url: &Url) -> bool {
    let is_below = |host: &str, name| {
        host.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    };
    url.domain().is_some_and(|host| COLLECTORS.split(' ').any(|name| is_below(host, name)))
}
