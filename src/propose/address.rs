//! What a clone address implies about its forge.

use std::sync::LazyLock;

use regex::Regex;

use crate::forge::Kind;

pub struct Place {
    pub api_url: String,
    /// `owner/name`.
    pub name: String,
}

pub fn locate(url: &str, kind: Kind) -> Option<Place> {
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
        Kind::Github if site == "github.com" || site.ends_with(".ghe.com") => {
            format!("https://api.{site}")
        }
        Kind::Github if site == "ssh.github.com" => "https://api.github.com".to_owned(),
        Kind::Github => format!("{scheme}{site}/api/v3"),
        Kind::Gitea => format!("{scheme}{site}/api/v1"),
    };
    Some(Place { api_url, name: parts[4].to_owned() })
}

pub fn is_ssh(url: &str) -> bool {
    url.starts_with("ssh://") || !url.contains("://") && url.contains('@') && url.contains(':')
}

impl Place {
    /// Where a token is taken.
    pub fn clone_url(&self) -> String {
        let api_url = self.api_url.trim_end_matches('/');
        let site = api_url.strip_suffix("/api/v3").or(api_url.strip_suffix("/api/v1"));
        let site = site.map_or_else(|| api_url.replacen("://api.", "://", 1), str::to_owned);
        format!("{site}/{}.git", self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clone_address_says_where_the_api_is() {
        for (url, kind, api_url) in [
            ("https://github.com/acme/checks.git", Kind::Github, "https://api.github.com"),
            ("https://acme.ghe.com/acme/checks", Kind::Github, "https://api.acme.ghe.com"),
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
            let place = locate(url, kind).unwrap();
            assert_eq!((&*place.api_url, &*place.name), (api_url, "acme/checks"), "{url}");
        }
        assert!(locate("/srv/git/checks.git", Kind::Gitea).is_none());
    }

    #[test]
    fn an_ssh_address_has_a_twin_for_tokens() {
        for site in ["github.com", "acme.ghe.com", "api.example"] {
            let place = locate(&format!("git@{site}:acme/checks.git"), Kind::Github).unwrap();
            assert_eq!(place.clone_url(), format!("https://{site}/acme/checks.git"));
        }
    }
}
