//! Serves a node over HTTP and WebSocket, on one port and one thread.

mod guard;
mod subscriptions;

use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::task::Poll;

use jsonrpsee::RpcModule;
use jsonrpsee::server::{BatchRequestConfig, Server, ServerConfig};
use jsonrpsee::types::ErrorObjectOwned;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{Instant, timeout_at};
use tower_http::cors::CorsLayer;

pub use guard::Access;

use crate::Node;
use crate::methods::{self, Parameters, answer};
use crate::workers::Workers;

const REQUEST_LIMIT: u32 = 16 << 20;
pub const RESPONSE_LIMIT: u32 = 256 << 20;
const BATCH_LIMIT: u32 = 10_000;
const CONNECTION_LIMIT: u32 = 10_000;

/// Answers clients until the process is interrupted or terminated. `ready` is called once it can be.
pub fn serve(node: Arc<Node>, listener: TcpListener, access: Access, ready: impl FnOnce()) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let mut signals = [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?];
        let configuration = ServerConfig::builder()
            .max_request_body_size(REQUEST_LIMIT)
            .max_response_body_size(RESPONSE_LIMIT)
            .set_batch_request_config(BatchRequestConfig::Limit(BATCH_LIMIT))
            .max_connections(CONNECTION_LIMIT)
            .set_id_provider(subscriptions::Ids::default())
            .build();
        // A page that the guard lets through may read the answer.
        let cors =
            if access.origins.is_empty() { CorsLayer::new().vary([]) } else { CorsLayer::very_permissive() };
        let guard = guard::Guard::new(access, listener.local_addr()?.ip());
        let layers = tower::ServiceBuilder::new().layer(guard).layer(cors);
        listener.set_nonblocking(true)?;
        let server = Server::builder()
            .set_config(configuration)
            .set_http_middleware(layers)
            .build_from_tcp(listener)?;
        let workers = Workers::new(node);
        let _running = server.start(module(workers.clone()).map_err(io::Error::other)?);
        tokio::spawn(mine_at_intervals(workers));
        ready();
        std::future::poll_fn(|context| {
            let has_come = signals.iter_mut().any(|signal| signal.poll_recv(context).is_ready());
            if has_come { Poll::Ready(Ok(())) } else { Poll::Pending }
        })
        .await
    })
}

fn module(workers: Workers) -> Result<RpcModule<Workers>, jsonrpsee::server::RegisterMethodError> {
    let mut module = RpcModule::new(workers);
    for (name, method) in methods::all() {
        module.register_async_method(name, move |parameters, workers, _| async move {
            let parameters = Parameters::parse(parameters.as_str())?;
            method.call(&workers, parameters).await.map_err(ErrorObjectOwned::from)
        })?;
    }
    module.register_subscription(
        "eth_subscribe",
        "eth_subscription",
        "eth_unsubscribe",
        subscriptions::serve,
    )?;
    Ok(module)
}

async fn mine_at_intervals(workers: Workers) {
    let (mut mining, mut last) = (workers.node.mining.subscribe(), Instant::now());
    // A saved chain may have transactions waiting from when it was not mined at once.
    if mining.borrow().is_instant && !workers.node.chain().pool.is_empty() {
        _ = workers.write(Box::new(|worker| answer(worker.mine_all()?))).await;
    }
    loop {
        let due = mining.borrow_and_update().interval.and_then(|interval| last.checked_add(interval));
        let is_due = match due {
            Some(due) => timeout_at(due, mining.changed()).await.is_err(),
            None => mining.changed().await.is_err(),
        };
        last = Instant::now();
        if is_due {
            // Nobody waits for this block. Whatever keeps it from being made is told to who next asks for one.
            _ = workers.write(Box::new(|worker| answer(worker.mine()?))).await;
        }
    }
}
