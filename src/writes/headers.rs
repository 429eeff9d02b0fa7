//! The headers of a write that may say what it does.

/// The beginnings of those that say who asks, how, or as part of which trace.
const UNTELLING: [&str; 23] = [
    "accept",
    "authorization",
    "b3",
    "baggage",
    "cache-control",
    "content-",
    "cookie",
    "hx-current-url",
    "if-",
    "newrelic",
    "origin",
    "pragma",
    "priority",
    "range",
    "referer",
    "sec-",
    "sentry-",
    "trace",
    "upgrade-",
    "user-agent",
    "x-b3-",
    "x-datadog-",
    "x-requested-with",
];

/// Named as in `next-action:`, so that none is taken for a field of the body.
pub fn fields(headers: &[(String, String)]) -> impl Iterator<Item = (String, String)> {
    let named = headers.iter().map(|(name, value)| (name.to_lowercase() + ":", value.clone()));
    // A client's version changes with every release.
    named.filter(|(name, _)| {
        !UNTELLING.iter().any(|start| name.starts_with(start)) && !name.ends_with("-version:")
    })
}
