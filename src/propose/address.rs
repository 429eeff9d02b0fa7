//! What a clone address implies about its forge.

use std::sync::LazyLock;

use regex::Regex;

use crate::forge::Kind;

/// The API's address and `owner/name`, as a clone address implies them.
pub fn locate(url: &str, kind: Kind) -> Option<(String, String)> {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
        let site = r"(?:(https?://)(?:[^@/]+@)?(.+)/|(?:ssh://)?[^@/]+@([^:/]+)(?::\d+/|[:/]))";
        Regex::new(&format!(r"^{site}([^/]+/[^/]+?)(?:\.git)?/?$")).expect("a valid pattern")
    });
    let parts = ADDRESS.captures(url)?;
    let (scheme, site) = (
        parts.get(1).map_or("https://", |scheme| scheme.as_str()),
        parts.get(2).or(parts.get(3))?.as_str(),
    );
    let api_url = match kind {
        Kind::Github if site == "github.com" => "https://api.github.com".to_owned(),
        Kind::Github => format!("{scheme}{site}/api/v3"),
        Kind::Gitea => format!("{scheme}{site}/api/v1"),
    };
    Some((api_url, parts[4].to_owned()))
}

/// Where the forge shows a commit's files as they are, without the commit.
pub fn raw_files(api_url: &str, name: &str, kind: Kind) -> String {
    let site = match api_url.trim_end_matches('/') {
        "https://api.github.com" => "https://github.com",
        other => other.trim_end_matches("/api/v3").trim_end_matches("/api/v1"),
    };
    format!("{site}/{name}/{}", if kind == Kind::Gitea { "raw/commit" } else { "raw" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clone_address_says_where_the_api_is() {
        for (url, kind, api_url) in [
            ("https://github.com/acme/checks.git", Kind::Github, "https://api.github.com"),
            ("git@github.com:acme/checks", Kind::Github, "https://api.github.com"),
            (
                "ssh://git@git.example:2222/acme/checks.git",
                Kind::Github,
                "https://git.example/api/v3",
            ),
            (
                "http://git.example:3000/forge/acme/checks/",
                Kind::Gitea,
                "http://git.example:3000/forge/api/v1",
            ),
        ] {
            assert_eq!(locate(url, kind), Some((api_url.into(), "acme/checks".into())), "{url}");
        }
        assert_eq!(locate("/srv/git/checks.git", Kind::Gitea), None);
    }
}
