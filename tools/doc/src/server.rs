//! Serves the latest build of a site on loopback, and has open pages follow it.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use tiny_http::{Header, Request, Response};

use crate::{Files, Format};

const FOLLOWER: &str = include_str!("../assets/follow.js");
const FOLLOWER_PATH: &str = ".follow.js";
const STATUS_PATH: &str = ".status";

/// What is shown until there has been a build without errors.
const EMPTY_PAGE: &str =
    "<!DOCTYPE html><title>kite doc</title><link rel=\"icon\" href=\"data:,\"><body></body>";

pub struct Server {
    address: SocketAddr,
    site: Arc<Mutex<Site>>,
}

#[derive(Default)]
struct Site {
    files: Files,
    /// A hash of the files.
    edition: String,
    /// Why they are out of date, if they are.
    errors: String,
}

impl Server {
    /// Answers from another thread until the process ends. Port 0 stands for any that is free.
    pub fn start(port: u16) -> io::Result<Server> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let server = Server { address: listener.local_addr()?, site: Arc::default() };
        let requests = tiny_http::Server::from_listener(listener, None).map_err(io::Error::other)?;
        let site = Arc::clone(&server.site);
        thread::Builder::new().spawn(move || {
            for request in requests.incoming_requests() {
                let response = lock(&site).answer(&request);
                // A browser that has gone needs no answer.
                _ = request.respond(response);
            }
        })?;
        Ok(server)
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Open pages reload.
    pub fn publish(&self, files: Files) {
        let mut hasher = blake3::Hasher::new();
        files.values().for_each(|bytes| _ = hasher.update(bytes));
        *lock(&self.site) = Site { files, edition: hasher.finalize().to_string(), errors: String::new() };
    }

    /// Open pages show these errors over the last good build.
    pub fn fail(&self, errors: String) {
        lock(&self.site).errors = errors;
    }
}

fn lock(site: &Mutex<Site>) -> MutexGuard<'_, Site> {
    site.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Site {
    fn answer(&self, request: &Request) -> Response<io::Cursor<Vec<u8>>> {
        let path = request.url().split('?').next().unwrap_or_default().trim_start_matches('/');
        let name = if path.is_empty() { Format::Html.entry() } else { path };
        let (status, body) = match (name, self.files.get(name)) {
            _ if !is_for_loopback(request) => (403, b"this server answers only to localhost\n".to_vec()),
            (FOLLOWER_PATH, _) => (200, FOLLOWER.into()),
            (STATUS_PATH, _) => (
                200,
                serde_json::json!({ "edition": self.edition, "errors": self.errors }).to_string().into(),
            ),
            (_, Some(page)) if name.ends_with(".html") => {
                (200, self.following(&String::from_utf8_lossy(page)))
            }
            (_, Some(file)) => (200, file.clone()),
            (_, None) if self.files.is_empty() && name.ends_with(".html") => {
                (200, self.following(EMPTY_PAGE))
            }
            (_, None) => (404, b"there is no such page\n".to_vec()),
        };
        let media_type = if status == 200 { crate::render::media_type(Path::new(name)) } else { None };
        let headers = [
            ("Content-Type", media_type.unwrap_or("text/plain; charset=utf-8")),
            ("Cache-Control", "no-store"),
            ("X-Content-Type-Options", "nosniff"),
        ];
        let headers = headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok());
        headers.fold(Response::from_data(body).with_status_code(status), Response::with_header)
    }

    fn following(&self, page: &str) -> Vec<u8> {
        let script =
            format!("<script src=\"/{FOLLOWER_PATH}\" data-edition=\"{}\"></script></body>", self.edition);
        page.replacen("</body>", &script, 1).into_bytes()
    }
}

/// A page of another site could read this one by having its own name resolve to loopback.
fn is_for_loopback(request: &Request) -> bool {
    let host = request.headers().iter().find(|header| header.field.equiv("Host"));
    let name = host.and_then(|host| host.value.as_str().split(':').next());
    name.is_some_and(|name| name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost"))
}
