//! Trusted mouse and key input. Each action waits for its element, and then lands exactly once.

use std::time::Duration;

use futures::future::join_all;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::context::Context;
use super::page::{Found, Patience, Point, Purpose, with_grace};
use crate::run::{Halt, Trouble};
use crate::skill::{Button, Clicking, DragEnd, Key, Keystroke, Target};

pub(super) type Command = (&'static str, Value);

/// The page's clock time after which input is turned away. Input that was ready in time gets a
/// moment to arrive.
pub(super) fn last_moment(patience: Patience) -> i64 {
    const MOMENT: Duration = Duration::from_secs(1);
    let left = (patience.deadline + MOMENT).saturating_duration_since(Instant::now());
    chrono::Utc::now().timestamp_millis() + left.as_millis() as i64 - i64::from(left.is_zero())
}

impl Context {
    pub async fn click(&self, target: &Target, patience: Patience) -> Result<(), Halt> {
        self.click_so(target, &Clicking::default(), patience).await
    }

    pub async fn click_so(
        &self,
        target: &Target,
        how: &Clicking,
        patience: Patience,
    ) -> Result<(), Halt> {
        self.click_for(Purpose::Click, target, how, patience).await
    }

    pub(super) async fn click_for(
        &self,
        purpose: Purpose,
        target: &Target,
        how: &Clicking,
        patience: Patience,
    ) -> Result<(), Halt> {
        let button = Some(how.button.unwrap_or(Button::Left));
        loop {
            let found = self.find_wired(target, purpose, patience).await?;
            let mut point = found.point;
            if let Some(at) = how.at {
                let Point { x, y } = self.on_chosen(&found, "offsetInChosen", json!(at)).await?;
                point = Point { x: point.x + x, y: point.y + y };
            }
            let mut commands = vec![mouse("mouseMoved", point, None, 0)];
            for click in 1..=how.count.unwrap_or(1) {
                commands.extend(
                    ["mousePressed", "mouseReleased"].map(|kind| mouse(kind, point, button, click)),
                );
            }
            for (_, params) in &mut commands {
                params["modifiers"] =
                    how.hold.iter().map(|key| modifier_bit(key)).sum::<u32>().into();
            }
            if self.watched(&found, true, commands, patience).await? {
                return Ok(());
            }
        }
    }

    pub async fn hover(&self, target: &Target, patience: Patience) -> Result<(), Halt> {
        let found = self.find_wired(target, Purpose::Hover, patience).await?;
        self.dispatch(vec![mouse("mouseMoved", found.point, None, 0)], patience).await?;
        self.follow(&found.frame, patience.deadline).await
    }

    pub async fn press(
        &self,
        target: Option<&Target>,
        stroke: &Keystroke,
        patience: Patience,
    ) -> Result<(), Halt> {
        let Some(target) = target else {
            self.check_page()?;
            let tab = self.tab();
            self.invoke(&tab, "watchAnyKey", &[], patience.deadline).await?;
            return self.landed(&tab, keystroke(stroke), patience).await.map(drop);
        };
        loop {
            let found = self.find_wired(target, Purpose::Focus, patience).await?;
            self.on_chosen::<()>(&found, "focusChosen", Value::Null).await?;
            if self.watched(&found, false, keystroke(stroke), patience).await? {
                return Ok(());
            }
        }
    }

    pub async fn drag(&self, from: &Target, end: &DragEnd, patience: Patience) -> Result<(), Halt> {
        const MOVES: u32 = 5;
        if let DragEnd::To(to) = end {
            self.expect_one(to, patience).await?;
        }
        let start = self.find_wired(from, Purpose::Click, patience).await?;
        let held =
            |kind, point| mouse(kind, point, Some(Button::Left), u32::from(kind != "mouseMoved"));
        // The browser hands a native drag over to the system, which a headless one lacks.
        let intercept = |enabled| ("Input.setInterceptDrags", json!({ "enabled": enabled }));
        self.dispatch(
            vec![
                intercept(true),
                mouse("mouseMoved", start.point, None, 0),
                held("mousePressed", start.point),
            ],
            patience,
        )
        .await?;
        let Point { x, y } = start.point;
        let goal = match end {
            DragEnd::By([dx, dy]) => Point { x: x + f64::from(*dx), y: y + f64::from(*dy) },
            DragEnd::To(to) => self.find(to, Purpose::Hover, patience).await?.point,
        };
        for share in (1..=MOVES).map(|step| f64::from(step) / f64::from(MOVES)) {
            if self.shared.state().drag.is_none() {
                self.dispatch(
                    vec![held(
                        "mouseMoved",
                        Point { x: x + (goal.x - x) * share, y: y + (goal.y - y) * share },
                    )],
                    patience,
                )
                .await?;
            }
        }
        let dragged = self.shared.state().drag.take();
        let native = |data: Value| {
            ["dragEnter", "dragOver", "drop"].map(|kind| {
                (
                    "Input.dispatchDragEvent",
                    json!({ "type": kind, "x": goal.x, "y": goal.y, "data": data }),
                )
            })
        };
        for command in
            dragged.map_or_else(|| vec![held("mouseReleased", goal)], |data| native(data).to_vec())
        {
            self.dispatch(vec![command], patience).await?;
        }
        self.dispatch(vec![intercept(false)], patience).await?;
        self.invoke(&start.frame, "nextFrame", &[], patience.deadline).await?;
        self.follow(&start.frame, patience.deadline).await
    }

    pub async fn scroll_to(&self, target: &Target, patience: Patience) -> Result<(), Halt> {
        let found = self.find(target, Purpose::See, patience).await?;
        self.touch();
        self.on_chosen(&found, "scrollToChosen", Value::Null).await.inspect(|()| self.touch())
    }

    pub async fn scroll_by(&self, by: [i32; 2], patience: Patience) -> Result<(), Halt> {
        self.touch();
        self.persist::<()>(None, "scrollPage", &json!(by), patience).await.map(|_| self.touch())
    }

    /// Refuses text that holds a secret, unless the page's host is listed for it.
    pub fn check_destination(&self, text: &str, origin: &str) -> Result<(), Halt> {
        let page =
            origin.parse().unwrap_or_else(|_| "about:blank".parse().expect("a valid address"));
        let traffic = self.traffic().lock();
        traffic
            .secrets
            .refuse(text, &page, &traffic.rules.hosts)
            .map_or(Ok(()), |reason| Err(Trouble::Refused(reason).into()))
    }

    pub(super) async fn on_chosen<T: serde::de::DeserializeOwned>(
        &self,
        found: &Found,
        function: &str,
        argument: Value,
    ) -> Result<T, Halt> {
        self.try_in(&found.frame, function, &argument, Duration::ZERO, found.deadline).await
    }

    /// Sends input that the page lets through only if it hits the element in time.
    async fn watched(
        &self,
        found: &Found,
        is_pointer: bool,
        commands: Vec<Command>,
        patience: Patience,
    ) -> Result<bool, Halt> {
        let watch = json!({ "until": last_moment(patience), "isPointer": is_pointer });
        match self.on_chosen::<()>(found, "startWatch", watch).await {
            Ok(()) => self.landed(&found.frame, commands, patience).await,
            Err(Halt::Site(Trouble::Missing | Trouble::Moving)) => {
                self.check_time(patience).map(|()| false)
            }
            Err(halt) => Err(halt),
        }
    }

    /// False if the page turned the input away, and there is time to try again.
    pub(super) async fn landed(
        &self,
        frame: &str,
        commands: Vec<Command>,
        patience: Patience,
    ) -> Result<bool, Halt> {
        let left = patience.deadline.saturating_duration_since(Instant::now());
        let document = || self.shared.state().frames.get(frame).map(|it| it.document.clone());
        let before = document();
        self.dispatch(commands, patience).await?;
        // The time that a handler blocked for is not taken from the navigation that follows it.
        let deadline = Instant::now() + left.max(Duration::from_secs(1));
        let is_leaving = self.shared.state().frames.get(frame).is_none_or(|it| it.is_navigating());
        if !is_leaving {
            match self.invoke(frame, "endWatch", &[], deadline).await? {
                Some(Value::Bool(false)) => return self.check_time(patience).map(|()| false),
                Some(Value::String(objection)) => return Err(Trouble::BadValue(objection).into()),
                _ => {}
            }
        }
        self.follow(frame, deadline).await?;
        if is_leaving && document() == before {
            // A download or a 204 leaves the document, and its watch, in place.
            self.invoke(frame, "endWatch", &[], Instant::now()).await?;
        }
        Ok(true)
    }

    pub(super) fn check_time(&self, patience: Patience) -> Result<(), Halt> {
        if Instant::now() < patience.deadline { Ok(()) } else { Err(Trouble::Moving.into()) }
    }

    /// Sent together, so that the page cannot change between press and release for our sake.
    pub(super) async fn dispatch(
        &self,
        commands: Vec<Command>,
        patience: Patience,
    ) -> Result<(), Halt> {
        self.touch();
        let began = Instant::now();
        let sent: Vec<_> =
            commands.into_iter().map(|(method, params)| self.tell_tab(method, params)).collect();
        // Input that closes or replaces its page gets no proper reply, and has landed all the same.
        let handled = tokio::time::timeout_at(with_grace(patience.deadline), join_all(sent)).await;
        self.site_was_busy(began);
        self.check_alive()?;
        handled.map(drop).map_err(|_| self.stalled().into())
    }
}

pub(super) fn mouse(
    kind: &str,
    Point { x, y }: Point,
    button: Option<Button>,
    count: u32,
) -> Command {
    let held = match button.filter(|_| kind != "mouseReleased") {
        None => 0,
        Some(Button::Left) => 1,
        Some(Button::Right) => 2,
        Some(Button::Middle) => 4,
    };
    let button = button.map_or(json!("none"), |button| json!(button));
    (
        "Input.dispatchMouseEvent",
        json!({ "type": kind, "x": x, "y": y, "button": button, "buttons": held, "clickCount": count }),
    )
}

fn modifier_bit(name: &str) -> u32 {
    let place = ["Alt", "Control", "Meta", "Shift"].iter().position(|known| *known == name);
    place.map_or(0, |place| 1 << place)
}

pub(super) fn keystroke(stroke: &Keystroke) -> Vec<Command> {
    let event = |kind: &str, key: &Key, held: &[Key]| {
        let text = if kind == "keyDown" { key.text.as_str() } else { "" };
        let kind = if kind == "keyDown" && text.is_empty() { "rawKeyDown" } else { kind };
        let modifiers: u32 = held.iter().map(|key| modifier_bit(&key.name)).sum();
        let params = json!({ "type": kind, "key": key.name, "code": key.code, "windowsVirtualKeyCode": key.number, "text": text, "modifiers": modifiers });
        ("Input.dispatchKeyEvent", params)
    };
    let Keystroke { modifiers, key } = stroke;
    // A key event carries one UTF-16 unit.
    if key.text.encode_utf16().count() > 1 {
        return vec![("Input.insertText", json!({ "text": key.text }))];
    }
    let downs = modifiers
        .iter()
        .enumerate()
        .map(|(place, held)| event("keyDown", held, &modifiers[..=place]));
    let ups = modifiers
        .iter()
        .enumerate()
        .rev()
        .map(|(place, held)| event("keyUp", held, &modifiers[..place]));
    downs
        .chain([event("keyDown", key, modifiers), event("keyUp", key, modifiers)])
        .chain(ups)
        .collect()
}
