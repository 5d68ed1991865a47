//! Keeps web pages from driving the node.
//!
//! A browser names the page's origin in every `POST` and every WebSocket handshake, also where it asks for no
//! permission first. A page can still reach loopback under a name of its own, by changing what that resolves to,
//! so a node on loopback also looks at the name by which it is called.

use std::future::{Future, ready};
use std::net::IpAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use jsonrpsee::server::http::response;
use jsonrpsee::server::{HttpRequest, HttpResponse};
use tower::{Layer, Service};

/// What is let in besides local programs. In each list, `*` stands for all.
#[derive(Default)]
pub struct Access {
    /// Such as `http://localhost:3000`.
    pub origins: Vec<String>,
    /// Names, without a port.
    pub hosts: Vec<String>,
}

#[derive(Clone)]
pub struct Guard(Arc<Access>);

#[derive(Clone)]
pub struct Guarded<S> {
    guard: Guard,
    service: S,
}

fn lists(allowed: &[String], given: &str) -> bool {
    allowed.iter().any(|allowed| allowed == "*" || allowed.trim_end_matches('/').eq_ignore_ascii_case(given))
}

fn without_port(host: &str) -> &str {
    let split = host.rsplit_once(':').filter(|(_, port)| port.bytes().all(|byte| byte.is_ascii_digit()));
    split.map_or(host, |(name, _)| name)
}

/// Whether nobody else can make this name mean another machine.
fn is_fixed(name: &str) -> bool {
    name.eq_ignore_ascii_case("localhost") || name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
}

impl Guard {
    pub fn new(mut access: Access, address: IpAddr) -> Guard {
        if !address.is_loopback() && access.hosts.is_empty() {
            access.hosts.push("*".to_owned());
        }
        Guard(Arc::new(access))
    }

    /// Why a request is refused, if it is.
    fn objection(&self, host: Option<&str>, origin: Option<&str>) -> Option<&'static str> {
        if host.map(without_port).is_some_and(|name| !is_fixed(name) && !lists(&self.0.hosts, name)) {
            return Some("This name for the node is not allowed. See `--allow-host`.\n");
        }
        // Some WebSocket libraries give the node's own origin, from which no page can come.
        let own = host.filter(|host| is_fixed(without_port(host)));
        let is_own = |origin: &str| own.is_some() && origin.strip_prefix("http://") == own;
        let is_foreign = origin.is_some_and(|origin| !is_own(origin) && !lists(&self.0.origins, origin));
        is_foreign.then_some("Pages of this origin are not allowed. See `--allow-origin`.\n")
    }
}

impl<S> Layer<S> for Guard {
    type Service = Guarded<S>;

    fn layer(&self, service: S) -> Guarded<S> {
        Guarded { guard: self.clone(), service }
    }
}

impl<S, B> Service<HttpRequest<B>> for Guarded<S>
where
    S: Service<HttpRequest<B>, Response = HttpResponse, Error: Send + 'static, Future: Send + 'static>,
{
    type Response = HttpResponse;
    type Error = S::Error;
    type Future = Pin<Box<dyn Future<Output = Result<HttpResponse, S::Error>> + Send>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.service.poll_ready(context)
    }

    fn call(&mut self, request: HttpRequest<B>) -> Self::Future {
        let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let host = header("host").or(request.uri().authority().map(|authority| authority.as_str()));
        match self.guard.objection(host, header("origin")) {
            Some(objection) => Box::pin(ready(Ok(response::denied().map(|_| objection.into())))),
            None => Box::pin(self.service.call(request)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn beyond_loopback_any_name_is_answered_but_no_page_is() {
        let guard = Guard::new(Access::default(), [0, 0, 0, 0].into());
        assert!(guard.objection(Some("chain:8545"), None).is_none());
        assert!(guard.objection(Some("chain:8545"), Some("http://chain:8545")).is_some());
    }

    #[test]
    fn an_address_is_a_fixed_name_with_or_without_its_port() {
        let guard = Guard::new(Access::default(), [127, 0, 0, 1].into());
        for host in ["[::1]", "[::1]:8545", "127.0.0.1", "LOCALHOST:1"] {
            assert!(guard.objection(Some(host), None).is_none(), "{host}");
        }
        assert!(guard.objection(Some("127.0.0.1.chain:8545"), None).is_some());
    }
}
