//! Where a run may connect, and what it may never send.

use std::net::{IpAddr, Ipv4Addr};

use percent_encoding::percent_decode_str;
use url::Url;
use wildmatch::WildMatch;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Network {
    /// `hosts` covers documents only.
    #[default]
    Open,
    Strict,
}

/// Names such as `shop.example`, `*.pay.example` and `localhost:8080`.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Hosts(Vec<(String, Option<u16>)>);

/// As in `POST /orders*`. The method is optional, and a whole address may stand for the path.
#[derive(Clone, Debug)]
pub struct RequestPattern {
    text: String,
    method: Option<String>,
    address: WildMatch,
}

#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub hosts: Hosts,
    pub network: Network,
    pub forbid: Vec<RequestPattern>,
    pub background: Vec<RequestPattern>,
}

impl Hosts {
    pub fn add(&mut self, pattern: &str) -> Result<(), String> {
        let (wildcard, name) =
            pattern.strip_prefix("*.").map_or(("", pattern), |name| ("*.", name));
        let is_bare = !name.contains(['/', '*', '@', '?', '#']);
        let url = Url::parse(&format!("http://{name}")).ok().filter(|_| is_bare);
        let host = url.as_ref().and_then(Url::host_str);
        let host = host.ok_or_else(|| format!("\"{pattern}\" is not a host name"))?;
        let port = name.rsplit_once(':').and_then(|(_, port)| port.parse().ok());
        self.0.push((format!("{wildcard}{}", canonical(host)), port));
        Ok(())
    }

    pub fn lists(&self, host: &str, port: u16) -> bool {
        let host = canonical(host);
        self.0.iter().any(|(pattern, only_port)| {
            let named =
                pattern.strip_prefix('*').map_or(*pattern == host, |end| host.ends_with(end));
            named && only_port.is_none_or(|only| only == port)
        })
    }

    pub fn lists_url(&self, url: &Url) -> bool {
        let address = url.host_str().zip(url.port_or_known_default());
        address.is_some_and(|(host, port)| self.lists(host, port))
    }

    /// Whether it is listed, or under the same registered domain as a listed host.
    pub fn is_first_party(&self, url: &Url) -> bool {
        let domain = url.domain().and_then(psl::domain_str);
        let shares = |(pattern, _): &(String, _)| {
            psl::domain_str(pattern.trim_start_matches("*.")) == domain
        };
        self.lists_url(url) || (domain.is_some() && self.0.iter().any(shares))
    }
}

fn canonical(host: &str) -> String {
    host.trim_matches(['[', ']']).trim_end_matches('.').to_lowercase()
}

impl RequestPattern {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (method, address) = match text.split_whitespace().collect::<Vec<_>>()[..] {
            [address] | ["*", address] => (None, address),
            [method, address] => (Some(method.to_uppercase()), address),
            _ => (None, ""),
        };
        if !address.starts_with(['/', '*']) && !address.contains("://") {
            return Err(format!("\"{text}\" is not a request pattern"));
        }
        const METHODS: &str = "GET HEAD POST PUT PATCH DELETE OPTIONS PROPFIND PROPPATCH MKCOL MKCALENDAR COPY MOVE LOCK UNLOCK REPORT";
        if let Some(method) =
            method.as_ref().filter(|it| !METHODS.split(' ').any(|known| known == *it))
        {
            return Err(format!("\"{method}\" is not one HTTP method"));
        }
        Ok(Self { text: text.to_owned(), method, address: WildMatch::new(address) })
    }

    pub fn matches(&self, method: &str, url: &Url) -> bool {
        let path = percent_decode_str(url.path()).decode_utf8_lossy();
        let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
        let origin = url.origin().ascii_serialization();
        let spellings = [
            path.to_string(),
            path.trim_end_matches('/').into(),
            format!("{path}{query}"),
            format!("{}{query}", url.path()),
        ];
        let fits = |it: &String| {
            self.address.matches(it) || self.address.matches(&format!("{origin}{it}"))
        };
        self.method.as_ref().is_none_or(|only| only.eq_ignore_ascii_case(method))
            && spellings.iter().any(fits)
    }
}

impl Rules {
    /// Why a document, or an `http` step, may not go to this address.
    pub fn refuse_visit(&self, url: &Url) -> Option<String> {
        match url.scheme() {
            "http" | "https" => {
                (!self.hosts.lists_url(url)).then(|| unlisted(url.host_str().unwrap_or_default()))
            }
            scheme => Some(format!("only http and https addresses are opened, not {scheme}:")),
        }
    }

    pub fn refuse_forbidden(&self, method: &str, url: &Url) -> Option<String> {
        let pattern = self.forbid.iter().find(|pattern| pattern.matches(method, url))?;
        Some(format!("the contract forbids \"{}\"", pattern.text))
    }

    /// Why no connection of any kind may go to this host.
    pub fn refuse_host(&self, host: &str, port: u16) -> Option<String> {
        (self.network == Network::Strict && !self.hosts.lists(host, port)).then(|| unlisted(host))
    }

    /// Why a connection may not go to the address that `host` resolved to. A listed name may be
    /// private, as on an intranet. Cloud credentials are served on link-local addresses, so those
    /// must be listed as such.
    pub fn refuse_address(&self, host: &str, port: u16, address: IpAddr) -> Option<String> {
        let address = address.to_canonical();
        let listed = self.hosts.lists(&address.to_string(), port)
            || (self.hosts.lists(host, port) && !is_link_local(address));
        (is_private(address) && !listed).then(|| {
            format!("{host} is at the private address {address}, which `hosts` does not list")
        })
    }
}

fn unlisted(host: &str) -> String {
    format!("{host} is not among the contract's `hosts`")
}

pub fn is_link_local(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}

fn is_private(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(v4) => {
            let [first, second, ..] = v4.octets();
            let carrier_grade = first == 100 && (64..128).contains(&second);
            v4.is_private()
                || v4.is_loopback()
                || v4.is_link_local()
                || carrier_grade
                || first == 0
                || first >= 224
        }
        IpAddr::V6(v6) => match v6.segments() {
            // NAT64 carries an IPv4 address in its last bits.
            [0x64, 0xff9b, ..] => is_private(Ipv4Addr::from_bits(v6.to_bits() as u32).into()),
            _ => {
                v6.is_loopback()
                    || v6.is_unspecified()
                    || v6.is_unique_local()
                    || v6.is_unicast_link_local()
                    || v6.is_multicast()
            }
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listing(hosts: &[&str]) -> Rules {
        let mut rules = Rules::default();
        hosts.iter().for_each(|host| rules.hosts.add(host).unwrap());
        rules
    }

    #[test]
    fn hosts_match_whole_names() {
        let rules = listing(&["Shop.example", "*.pay.example", "localhost:80", "bücher.example"]);
        for (url, allowed) in [
            ("https://shop.example.:8443/", true),
            ("https://eu.pay.example/", true),
            ("http://localhost/", true),
            ("https://bücher.example/", true),
            ("http://localhost:81/", false),
            ("https://pay.example/", false),
            ("https://evilpay.example/", false),
            ("https://shop.example.evil.example/", false),
            ("https://shop.example@evil.example/", false),
            ("file:///etc/passwd", false),
        ] {
            assert_eq!(rules.refuse_visit(&url.parse().unwrap()).is_none(), allowed, "{url}");
        }
    }

    #[test]
    fn private_addresses_are_refused_unless_listed() {
        let rules = listing(&["intranet.example", "10.0.0.7", "[::1]"]);
        for (host, address, allowed) in [
            ("cdn.example", "203.0.113.9", true),
            ("intranet.example", "192.168.1.4", true),
            ("10.0.0.7", "10.0.0.7", true),
            ("::1", "::1", true),
            ("cdn.example", "127.0.0.1", false),
            ("cdn.example", "172.16.0.1", false),
            ("cdn.example", "100.64.0.1", false),
            ("cdn.example", "0.0.0.0", false),
            ("cdn.example", "::ffff:10.0.0.8", false),
            ("cdn.example", "64:ff9b::a00:8", false),
            ("cdn.example", "fd00::1", false),
            ("intranet.example", "169.254.1.1", false),
            ("intranet.example", "fe80::1", false),
        ] {
            let refusal = rules.refuse_address(host, 443, address.parse().unwrap());
            assert_eq!(refusal.is_none(), allowed, "{host} at {address}");
        }
    }

    #[test]
    fn forbidden_requests_match_however_they_are_spelled() {
        for (pattern, method, url, forbidden) in [
            ("POST /orders*", "POST", "https://a.example/orders/7?x=1", true),
            ("post /orders", "POST", "https://a.example/%6Frders?x=1", true),
            ("POST /orders", "POST", "https://a.example/orders/", true),
            ("/pay?confirm=*", "GET", "https://a.example/pay?confirm=1", true),
            ("* https://a.example/*", "PUT", "https://a.example/x", true),
            ("POST /orders*", "GET", "https://a.example/orders", false),
            ("POST /orders*", "POST", "https://a.example/cart?next=/orders", false),
        ] {
            let pattern = RequestPattern::parse(pattern).unwrap();
            assert_eq!(pattern.matches(method, &url.parse().unwrap()), forbidden, "{url}");
        }
        for idle in ["PSOT /orders", "POST,PUT /orders", "POST orders"] {
            assert!(RequestPattern::parse(idle).is_err(), "{idle}");
        }
    }
}
