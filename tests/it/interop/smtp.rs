//! Mail through a real server, with each kind of TLS and a login.

use super::mailpit::Mailpit;
use crate::support::{Daemon, ONCE, OWNER, Service};

#[tokio::test]
#[ignore = "needs Mailpit: make interop"]
async fn alert_arrives_by_starttls_and_by_implicit_tls_and_only_at_a_trusted_server() {
    for (flag, scheme, query) in [("starttls", "smtp", "?tls=required"), ("tls", "smtps", "")] {
        let mut service = Service::new().await;
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let files = [
            ("tls-cert", made.cert.pem()),
            ("tls-key", made.signing_key.serialize_pem()),
            ("auth-file", "me:secret".into()),
        ];
        let workspace = &service.answer(&[503]).schedule("scripted", ONCE).workspace;
        let flags = files.map(|(name, text)| {
            format!("--smtp-{name}={}", workspace.write(name, text).path(name).display())
        });
        let mailpit =
            Mailpit::start_with(&[&flags[..], &[format!("--smtp-require-{flag}")]].concat()).await;
        let settings = |password: &str| {
            let url = mailpit.smtp_url.replace("smtp://", &format!("{scheme}://me:{password}@"));
            format!("email: {{ smtp: '{url}{query}' }}\nowner: {OWNER}")
        };
        let doctor = workspace.write("skillwatch.yaml", settings("secret")).cli(&["doctor"]).await;
        assert!(
            doctor.stdout.contains("FAILED  mail") && doctor.stdout.contains("certificate"),
            "{doctor:#?}"
        );

        let authority = workspace.path("tls-cert");
        service.workspace =
            service.workspace.with_env("SSL_CERT_FILE", authority.to_str().unwrap());
        let doctor =
            service.workspace.write("skillwatch.yaml", settings("wrong")).cli(&["doctor"]).await;
        assert!(doctor.stdout.contains("535"), "{doctor:#?}");

        let workspace = service.workspace.write("skillwatch.yaml", settings("secret"));
        workspace.cli(&["doctor", "--test-alert"]).await;
        assert_eq!(mailpit.mail("a test alert").await.to, OWNER);
        let _daemon = Daemon::start(workspace).await;
        assert_eq!(mailpit.mail("scripted is failing").await.to, OWNER);
    }
}
