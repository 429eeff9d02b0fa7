//! A small shop in three versions: as it was, redesigned, and redesigned with a cart that is broken.

use std::sync::{Arc, LazyLock, Mutex};

use axum::Router;
use axum::extract::{Form, Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect};
use axum::routing::{get, post};
use minijinja::{Environment, Value, context};
use serde::Deserialize;

/// With the price in cents.
const PRODUCTS: [(&str, u32); 5] = [
    ("Trail Map", 800),
    ("Trail Mug", 1450),
    ("Camp Chair", 3900),
    ("Camp Stove", 5400),
    ("Head Torch", 2250),
];

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Version {
    #[default]
    Original,
    Redesigned,
    /// Adding says that it worked, and the cart stays empty.
    Broken,
}

#[derive(Clone, Default)]
pub struct Shop(Arc<Mutex<Version>>);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Search {
    q: String,
    added: bool,
}

#[derive(Deserialize)]
struct Addition {
    product: usize,
}

type Page = Result<Html<String>, StatusCode>;

impl Shop {
    pub fn routes(&self) -> Router {
        Router::new()
            .route("/", get(search))
            .route("/search", get(search))
            .route("/cart", get(cart).post(add))
            .route(
                "/_version/{version}",
                post(async |State(shop): State<Self>, Path(version)| shop.switch_to(version)),
            )
            .with_state(self.clone())
    }

    pub fn switch_to(&self, version: Version) {
        *self.0.lock().expect("no panic holds this lock") = version;
    }

    fn version(&self) -> Version {
        *self.0.lock().expect("no panic holds this lock")
    }

    fn page(&self, name: &str, values: Value) -> Page {
        static PAGES: LazyLock<Environment> = LazyLock::new(|| {
            let mut pages = Environment::new();
            let sources = [
                ("layout.html", include_str!("pages/layout.html")),
                ("products.html", include_str!("pages/products.html")),
                ("cart.html", include_str!("pages/cart.html")),
            ];
            sources.into_iter().for_each(|(name, source)| {
                pages.add_template(name, source).expect("a valid template")
            });
            pages
        });
        let values = context! { is_new => self.version() != Version::Original, ..values };
        PAGES
            .get_template(name)
            .and_then(|page| page.render(values))
            .map(Html)
            .map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
    }
}

fn dollars(cents: u32) -> String {
    format!("${}.{:02}", cents / 100, cents % 100)
}

fn listed(is_listed: impl Fn(usize) -> bool) -> Vec<Value> {
    let shown = PRODUCTS.iter().enumerate().filter(|(id, _)| is_listed(*id));
    shown.map(|(id, (name, cents))| context! { id, name, price => dollars(*cents) }).collect()
}

/// The cart is kept in its cookie, as product numbers between dots.
fn in_cart(headers: &HeaderMap) -> Vec<usize> {
    let cookies =
        headers.get(header::COOKIE).and_then(|cookies| cookies.to_str().ok()).unwrap_or_default();
    let cart =
        cookies.split("; ").find_map(|cookie| cookie.strip_prefix("cart=")).unwrap_or_default();
    cart.split('.').filter_map(|id| id.parse().ok()).filter(|id| *id < PRODUCTS.len()).collect()
}

async fn search(State(shop): State<Shop>, Query(search): Query<Search>) -> Page {
    let word = search.q.split_whitespace().next().unwrap_or_default().to_lowercase();
    let products = listed(|id| PRODUCTS[id].0.to_lowercase().contains(&word));
    shop.page("products.html", context! { products, query => search.q, added => search.added })
}

async fn add(
    State(shop): State<Shop>,
    headers: HeaderMap,
    Form(addition): Form<Addition>,
) -> impl IntoResponse {
    let added = (shop.version() != Version::Broken).then_some(addition.product);
    let ids: Vec<String> =
        in_cart(&headers).into_iter().chain(added).map(|id| id.to_string()).collect();
    (
        [(header::SET_COOKIE, format!("cart={}; Path=/", ids.join(".")))],
        Redirect::to("/search?added=true"),
    )
}

async fn cart(State(shop): State<Shop>, headers: HeaderMap) -> Page {
    let ids = in_cart(&headers);
    let total = dollars(ids.iter().map(|id| PRODUCTS[*id].1).sum());
    shop.page("cart.html", context! { total, products => listed(|id| ids.contains(&id)), suggestions => listed(|id| !ids.contains(&id)) })
}
