//! `skillwatch demo`: the real daemon against a bundled shop. This module only changes the shop,
//! plays the reviewer, and reads what the daemon leaves in its state folder.

mod shop;

use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use include_dir::{Dir, include_dir};
use mail_parser::MessageParser;
use shop::{Shop, Version};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::config::{Settings, unpack};
use crate::forge::Git;
use crate::incident::State;
use crate::store::{MonitorStatus, Store};
use crate::web::Server;

static SKILLS: Dir = include_dir!("$CARGO_MANIFEST_DIR/skills/shop");
const SCHEDULE: &str = include_str!("../../schedules/demo.yaml");
const SCHEDULED_URL: &str = "http://127.0.0.1:7701";
const SETTINGS: &str = "limits: { step: 2s }\n";
const SCENE_LIMIT: Duration = Duration::from_secs(120);

struct Stage<'a> {
    shop: Shop,
    root: PathBuf,
    state: PathBuf,
    store: Store,
    mails_shown: usize,
    began: Instant,
    out: &'a mut dyn Write,
}

/// Serves the shop for as long as the process lives, and gives its address.
pub async fn open_shop(port: u16) -> Result<(Shop, String)> {
    let listener = TcpListener::bind(("127.0.0.1", port))
        .await
        .with_context(|| format!("cannot listen on port {port}"))?;
    let (shop, url) = (Shop::default(), format!("http://{}", listener.local_addr()?));
    let routes = shop.routes();
    tokio::spawn(async move { axum::serve(listener, routes).await });
    Ok((shop, url))
}

/// With `stays`, the daemon goes on afterwards, for its dashboard.
pub async fn play(port: u16, stays: bool, out: &mut dyn Write) -> Result<()> {
    let (shop, url) = open_shop(port).await?;
    let folder = tempfile::Builder::new().prefix("skillwatch-demo-").tempdir()?;
    let root = folder.path().to_owned();
    unpack(&SKILLS, &root.join("skills/shop"))?;
    std::fs::create_dir(root.join("schedules"))?;
    std::fs::write(root.join("schedules/demo.yaml"), SCHEDULE.replace(SCHEDULED_URL, &url))?;
    std::fs::write(root.join("skillwatch.yaml"), SETTINGS)?;
    let mut settings = Settings::load(&root)?;
    // The only site is our own, and many systems cannot start the sandbox as they come.
    settings.sandbox = false;
    settings.database = None;
    let state = settings.state.clone();
    let mut stage = Stage {
        shop,
        root,
        store: Store::open(&settings).await?,
        state,
        mails_shown: 0,
        began: Instant::now(),
        out,
    };
    let server = Server::bind(settings, "127.0.0.1:0").await?;
    let (stop, dashboard) = (CancellationToken::new(), server.public_url());
    let story = async {
        let _ends_the_daemon = stop.clone().drop_guard();
        stage.scene(&format!("Follow it in the dashboard: {dashboard}"))?;
        stage.tell(&url).await?;
        if stays {
            stage.scene(&format!("The dashboard stays open until Ctrl-C: {dashboard}"))?;
            std::future::pending::<()>().await;
        }
        stage
            .scene(&format!("In a terminal, or with --stay, the dashboard stays open: {dashboard}"))
    };
    tokio::try_join!(server.run(stop.cancelled()), story).map(drop)
}

impl Stage<'_> {
    async fn tell(&mut self, url: &str) -> Result<()> {
        self.scene(&format!("1. A monitor puts a product in the cart of the shop at {url}."))?;
        self.until(State::Passing).await?;

        self.scene(
            "2. The shop is redesigned: new ids, new words, and cards in place of its table.",
        )?;
        self.shop.switch_to(Version::Redesigned);
        let patch =
            self.until(State::Patched).await?.pull_request.context("the patch was not written")?;
        self.show_mail().await?;

        self.scene("3. The owner reviews the patch, and applies it.")?;
        Git::new(&self.root).run(&["apply", &patch]).await?;
        self.until(State::Passing).await?;
        self.show_mail().await?;

        self.scene("4. The cart really breaks. It stays empty, with the product under \"You may also like\".")?;
        self.shop.switch_to(Version::Broken);
        self.until(State::Failing).await?;
        self.show_mail().await?;
        self.scene(
            "The redesign was healed, and the real failure was not. Next: `skillwatch init`.",
        )
    }

    fn scene(&mut self, text: &str) -> Result<()> {
        Ok(writeln!(self.out, "\n{text}")?)
    }

    /// Shows each state that the monitor goes through.
    async fn until(&mut self, wanted: State) -> Result<MonitorStatus> {
        let (deadline, mut shown) = (Instant::now() + SCENE_LIMIT, None);
        loop {
            if let Some(monitor) =
                self.store.fleet().await?.pop().filter(|monitor| monitor.runs > 0)
            {
                if shown.replace(monitor.state).is_some_and(|shown| shown != monitor.state)
                    || monitor.state == wanted
                {
                    writeln!(
                        self.out,
                        "   {:4.1} s  {} is {}",
                        self.began.elapsed().as_secs_f64(),
                        monitor.name,
                        monitor.state
                    )?;
                }
                if monitor.state == wanted {
                    return Ok(monitor);
                }
                if matches!(monitor.state, State::Unknown | State::Failing)
                    || Instant::now() > deadline
                {
                    bail!(
                        "the monitor is {}, not {wanted}: {}",
                        monitor.state,
                        monitor.reason.or(monitor.message).unwrap_or_default()
                    );
                }
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    async fn show_mail(&mut self) -> Result<()> {
        let next = async {
            loop {
                let files =
                    walkdir::WalkDir::new(self.state.join("mail")).min_depth(1).sort_by_file_name();
                match files.into_iter().flatten().nth(self.mails_shown) {
                    Some(file) => return std::fs::read(file.path()),
                    None => tokio::time::sleep(Duration::from_millis(50)).await,
                }
            }
        };
        let bytes = tokio::time::timeout(SCENE_LIMIT, next).await.context("no mail came")??;
        let mail = MessageParser::new().parse(&bytes).context("the mail cannot be read")?;
        self.mails_shown += 1;
        let to = mail.to().and_then(|to| to.first()?.address()).unwrap_or_default();
        let text = format!(
            "To: {to}\nSubject: {}\n\n{}",
            mail.subject().unwrap_or_default(),
            mail.body_text(0).unwrap_or_default()
        );
        writeln!(self.out)?;
        text.lines().try_for_each(|line| Ok(writeln!(self.out, "   │ {line}")?))
    }
}
