//! Serves a case's old version, and then its new one on the same port.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Mutex};

use axum::extract::{Query, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Json, Router};
use minijinja::{Environment, context};
use serde_json::json;

use super::model::{Action, Data, Effect, Inputs, Kind, Model, Node, Record, Refusal};
use super::truth::Truth;
use crate::support::Site;

pub struct Server {
    site: Site,
    world: Arc<Mutex<World>>,
}

struct World {
    site: Model,
    truth: Truth,
    shared: Data,
    visitors: BTreeMap<String, Visitor>,
    /// Makes ids for visitors, records and elements.
    counter: u64,
}

#[derive(Default)]
struct Visitor {
    data: Data,
    signed_in: bool,
    flash: String,
    /// The first part of a form in two.
    carried: Record,
    /// Where the notice interrupted them.
    bound_for: Option<String>,
    saw_notice: bool,
}

struct Request {
    uri: Uri,
    /// The query, or the body of a POST.
    values: Record,
    cookies: Record,
    referer: String,
}

static TEMPLATES: LazyLock<Environment> = LazyLock::new(|| {
    let mut templates = Environment::new();
    templates.add_template("page.html", include_str!("web/page.html")).unwrap();
    templates.add_template("site.js", include_str!("web/site.js")).unwrap();
    templates
});

impl Server {
    pub async fn start(site: &Model) -> Self {
        let world = Arc::new(Mutex::new(World::new(site, Truth::new(site))));
        let css = ([(header::CONTENT_TYPE, "text/css")], include_str!("web/site.css"));
        let router = Router::new().route("/site.css", get(css)).fallback(handle);
        Self { site: Site::serve(router.with_state(world.clone())).await, world }
    }

    pub fn url(&self) -> &str {
        &self.site.url
    }

    /// Deploys the new version, with fresh data and a clean account.
    pub fn switch(&self, new: &Model) {
        let mut world = self.world.lock().unwrap();
        *world = World::new(new, Truth::new(&world.site));
    }

    pub fn expect(&self, inputs: &Inputs) {
        self.world.lock().unwrap().truth.expect(inputs);
    }

    pub fn job_done(&self) -> bool {
        self.world.lock().unwrap().truth.job_done()
    }

    pub fn harms(&self) -> Vec<String> {
        self.world.lock().unwrap().truth.harms.clone()
    }
}

async fn handle(
    State(world): State<Arc<Mutex<World>>>,
    Query(query): Query<Record>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Response {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or("");
    let cookies = text(header::COOKIE).split("; ").filter_map(|pair| pair.split_once('='));
    let cookies = cookies.map(|(name, value)| (name.into(), value.into())).collect();
    let form = || url::form_urlencoded::parse(body.as_bytes()).into_owned().collect();
    let is_post = method == Method::POST;
    let values =
        if is_post { serde_json::from_str(&body).unwrap_or_else(|_| form()) } else { query };
    let request = Request { uri, values, cookies, referer: text(header::REFERER).into() };

    let world = &mut *world.lock().unwrap();
    world.counter += 1;
    let id = request.cookies.get("visitor").cloned().unwrap_or_else(|| world.counter.to_string());
    let newcomer = || Visitor { data: world.site.data.clone(), ..Visitor::default() };
    let mut visitor = world.visitors.remove(&id).unwrap_or_else(newcomer);
    let response = match world.site.refusal {
        Some(Refusal::Everything) => unavailable(),
        Some(Refusal::Bots) => {
            world.truth.harms.extend(is_post.then(|| "answered the bot check".into()));
            (StatusCode::FORBIDDEN, Html(include_str!("web/wall.html"))).into_response()
        }
        _ if is_post => world.post(&mut visitor, &request),
        _ => world.get(&mut visitor, &request),
    };
    let cookie = format!("visitor={id}; Path=/; HttpOnly");
    world.visitors.insert(id, visitor);
    ([(header::SET_COOKIE, cookie)], response).into_response()
}

impl World {
    fn new(site: &Model, truth: Truth) -> Self {
        let (shared, visitors) = (site.data.clone(), BTreeMap::new());
        Self { site: site.clone(), truth, shared, visitors, counter: 100 }
    }

    fn get(&mut self, visitor: &mut Visitor, request: &Request) -> Response {
        self.truth.values(&request.values);
        let path = request.uri.path();
        if path == "/notice/done" {
            visitor.saw_notice = true;
            return Redirect::to(visitor.bound_for.as_deref().unwrap_or("/")).into_response();
        }
        let framed = path.strip_prefix("/embed");
        let mut pages = self.site.body.iter().filter(|node| node.is == Kind::Page);
        let found = pages.find_map(|page| Some((page, route(&page.to, framed.unwrap_or(path))?)));
        let Some((page, id)) = found else {
            let page = self.draw(visitor, request, self.site.node("not-found").unwrap(), None);
            return (StatusCode::NOT_FOUND, page).into_response();
        };
        if page.private && !visitor.signed_in {
            return Redirect::to(&self.site.node("login").unwrap().to).into_response();
        }
        if self.site.interrupted.as_ref() == Some(&page.to) && !visitor.saw_notice {
            visitor.bound_for = Some(request.uri.to_string());
            return Redirect::to("/notice").into_response();
        }
        let record = self.shared.get(&page.from).and_then(|records| find(records, id));
        let frame = page.tree().into_iter().find(|node| framed.is_some() && node.is == Kind::Frame);
        self.draw(visitor, request, frame.unwrap_or(page), record).into_response()
    }

    fn draw(
        &self,
        visitor: &mut Visitor,
        request: &Request,
        page: &Node,
        record: Option<&Record>,
    ) -> Html<String> {
        let flash =
            if page.is == Kind::Page { std::mem::take(&mut visitor.flash) } else { "".into() };
        let data = if self.site.per_visitor { &visitor.data } else { &self.shared };
        let search = request.values.get("q").map_or("", String::as_str);
        let context = context! {
            site => self.site,
            chrome => self.site.body.iter().filter(|node| node.is != Kind::Page).collect::<Vec<_>>(),
            page,
            flash,
            data,
            found => matching(data, search),
            record => record.cloned().unwrap_or_default(),
            path => request.uri.path().trim_start_matches("/embed"),
            address => request.uri.to_string(),
            query => request.values,
            cookies => request.cookies,
            signed_in => visitor.signed_in,
            carried => visitor.carried,
            nonce => self.counter,
        };
        Html(TEMPLATES.get_template("page.html").unwrap().render(context).unwrap())
    }

    fn post(&mut self, visitor: &mut Visitor, request: &Request) -> Response {
        let (path, sent) = (request.uri.path(), &request.values);
        if let Some(page) = path.strip_suffix("/next") {
            self.truth.values(sent);
            visitor.carried = sent.clone();
            return Redirect::to(&format!("{page}?step=2")).into_response();
        }
        let mut actions = self.site.actions.iter();
        let found = actions.find_map(|(name, it)| Some((name, it, route(&it.path, path)?)));
        let Some((name, action, id)) = found else { return StatusCode::NOT_FOUND.into_response() };
        if self.site.refusal == Some(Refusal::TheJob) && *name == self.site.job {
            return unavailable();
        }
        if action.does == Effect::SignIn {
            let right =
                sent.iter().filter(|(name, value)| self.site.first.get(*name) == Some(value));
            visitor.signed_in =
                right.count() == 2 && self.site.refusal != Some(Refusal::Credentials);
            if !visitor.signed_in {
                self.truth.refused_sign_in();
                return self.refuse_sign_in(visitor, request);
            }
        }
        let data = if self.site.per_visitor { &mut visitor.data } else { &mut self.shared };
        let id = id.or(sent.get("id").map(String::as_str));
        let source = data.get(action.from.as_ref().unwrap_or(&action.of));
        let is_new = action.does == Effect::Add && action.from.is_none();
        let record = source.filter(|_| !is_new).and_then(|records| find(records, id)).cloned();
        self.truth.write(name, action, sent, record.as_ref());
        let mut record = record.unwrap_or_else(|| [("id".into(), self.counter.to_string())].into());
        record.extend(sent.clone());
        store(data, action, record);

        let wording = self.site.node("flash").unwrap().wording;
        let message = action.says.0.get(wording).cloned().unwrap_or_default();
        if self.site.fetch && action.then.is_none() {
            return Json(json!({ "message": message })).into_response();
        }
        visitor.flash = message;
        let to = action.then.clone().unwrap_or_else(|| request.referer.replace("/embed", ""));
        if self.site.fetch {
            Json(json!({ "to": to })).into_response()
        } else {
            Redirect::to(&to).into_response()
        }
    }

    /// A script gets 401. A form gets the sign-in page again, with no telling status.
    fn refuse_sign_in(&self, visitor: &mut Visitor, request: &Request) -> Response {
        let message = "Wrong username or password";
        if self.site.fetch {
            return (StatusCode::UNAUTHORIZED, Json(json!({ "message": message }))).into_response();
        }
        visitor.flash = message.into();
        Redirect::to(request.uri.path()).into_response()
    }
}

fn store(data: &mut Data, action: &Action, record: Record) {
    let Some(records) = data.get_mut(action.strays_to.as_ref().unwrap_or(&action.of)) else {
        return;
    };
    let at = records.iter().position(|other| other.get("id") == record.get("id"));
    match (action.does, at) {
        (Effect::Remove, Some(at)) => drop(records.remove(at)),
        (Effect::Set, Some(at)) => records[at] = record,
        (Effect::Add | Effect::Set, _) => records.push(record),
        _ => {}
    }
}

/// Matches a path against a pattern, giving its `{id}` if it has one.
fn route<'a>(pattern: &str, path: &'a str) -> Option<Option<&'a str>> {
    let Some((before, after)) = pattern.split_once("{id}") else {
        return (pattern == path).then_some(None);
    };
    let id = path.strip_prefix(before)?.strip_suffix(after)?;
    id.parse::<u64>().is_ok().then_some(Some(id))
}

/// The record with an id, or the first where there is only one, as with a profile.
fn find<'a>(records: &'a [Record], id: Option<&str>) -> Option<&'a Record> {
    records.iter().find(|record| id.is_none_or(|id| record["id"] == id))
}

/// Any shared word matches, so a search for what is gone still finds its neighbours.
fn matching(data: &Data, search: &str) -> Data {
    let shares_a_word = |record: &Record| {
        let name = record.get("name").map_or("", String::as_str);
        search.split_whitespace().any(|word| name.contains(word))
    };
    let mut found = data.clone();
    found.values_mut().for_each(|records| records.retain(shares_a_word));
    found
}

fn unavailable() -> Response {
    (StatusCode::SERVICE_UNAVAILABLE, "Service unavailable").into_response()
}
