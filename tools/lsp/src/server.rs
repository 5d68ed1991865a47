//! The life of a server: it reads messages, hands each to its handler, and checks documents in between.

use std::collections::VecDeque;
use std::io::{self, BufRead, Write};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;

use kcore::Diagnostic;
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::notification::{self as news, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::{InitializeParams, LogMessageParams, MessageType, ShowMessageParams, WorkspaceFolder};
use serde_json::{Value, from_value};

use crate::capabilities::Client;
use crate::checker::Checker;
use crate::requests::{completion, highlight, hover, navigation, outline};
use crate::workspace::Workspace;
use crate::{Host, examiner, positions, rename};

/// Room for the recursion on the most deeply nested rule.
pub const STACK_SIZE: usize = 256 << 20;

/// How a session ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    AfterShutdown,
    Abrupt,
}

pub enum Event {
    Message(Message),
    Unreadable(io::Error),
    Closed,
    Examined { ticket: u64, diagnostics: Vec<Diagnostic> },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Uninitialised,
    Running,
    ShutDown,
}

struct Server {
    phase: Phase,
    client: Client,
    workspace: Workspace,
    checker: Checker,
    outbox: Vec<Message>,
}

type Answer = Result<Value, (ErrorCode, String)>;

/// Speaks the Language Server Protocol until the editor says `exit` or closes `input`.
pub fn serve(
    input: impl BufRead + Send + 'static,
    output: impl Write + Send,
    host: impl Host,
) -> io::Result<Ending> {
    thread::scope(|scope| {
        let server = thread::Builder::new()
            .stack_size(STACK_SIZE)
            .spawn_scoped(scope, || run(input, output, Arc::new(host)))?;
        server.join().unwrap_or_else(|panic| resume_unwind(panic))
    })
}

fn run(
    input: impl BufRead + Send + 'static,
    mut output: impl Write,
    host: Arc<dyn Host>,
) -> io::Result<Ending> {
    let (sender, events) = mpsc::channel();
    let checker = Checker::new(examiner::start(host.clone(), sender.clone())?);
    thread::Builder::new().spawn(move || listen(input, &sender))?;
    let (phase, workspace) = (Phase::Uninitialised, Workspace::new(host));
    let mut server = Server { phase, client: Client::default(), workspace, checker, outbox: Vec::new() };
    let mut queue = VecDeque::new();
    loop {
        let has_work = server.phase == Phase::Running && !server.checker.is_idle();
        if queue.is_empty() && !has_work {
            queue.push_back(events.recv().unwrap_or(Event::Closed));
        }
        // Edits that have piled up are all taken before any is checked.
        queue.extend(events.try_iter());
        match queue.pop_front() {
            Some(Event::Message(Message::Notification(exit))) if exit.method == news::Exit::METHOD => break,
            Some(Event::Closed) => break,
            Some(Event::Message(Message::Request(request)))
                if queue.iter().any(|later| cancels(later, &request.id)) =>
            {
                server.respond(
                    request.id,
                    Err((ErrorCode::RequestCanceled, "the request was cancelled".into())),
                );
            }
            Some(request @ Event::Message(Message::Request(_))) if has_work && server.checker.is_behind() => {
                queue.push_front(request);
                server.check();
            }
            Some(event) => server.handle(event),
            None => server.check(),
        }
        server.outbox.drain(..).try_for_each(|message| message.write(&mut output))?;
    }
    Ok(if server.phase == Phase::ShutDown { Ending::AfterShutdown } else { Ending::Abrupt })
}

fn listen(mut input: impl BufRead, events: &Sender<Event>) {
    loop {
        _ = events.send(match Message::read(&mut input) {
            Ok(Some(message)) => Event::Message(message),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => Event::Unreadable(error),
            Ok(None) | Err(_) => break,
        });
    }
    _ = events.send(Event::Closed);
}

fn cancels(event: &Event, id: &RequestId) -> bool {
    matches!(event, Event::Message(Message::Notification(Notification { method, params }))
        if method == news::Cancel::METHOD && from_value(params["id"].clone()).is_ok_and(|other: RequestId| other == *id))
}

fn paths(folders: &[WorkspaceFolder]) -> Vec<PathBuf> {
    folders.iter().filter_map(|folder| positions::path(&folder.uri)).collect()
}

fn answer<R: request::Request>(
    params: Value,
    handler: impl FnOnce(R::Params) -> Result<R::Result, String>,
) -> Answer {
    let params = from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
    let result = handler(params).map_err(|reason| (ErrorCode::RequestFailed, reason))?;
    serde_json::to_value(result).map_err(|error| (ErrorCode::InternalError, error.to_string()))
}

impl Server {
    fn handle(&mut self, event: Event) {
        match event {
            Event::Message(Message::Request(Request { id, method, params })) => {
                let answer = catch_unwind(AssertUnwindSafe(|| self.request(&method, params)));
                let fault = || Err((ErrorCode::InternalError, format!("a bug in Kite stopped `{method}`")));
                self.respond(id, answer.unwrap_or_else(|_| fault()));
            }
            Event::Message(Message::Notification(Notification { method, params }))
                if self.phase == Phase::Running =>
            {
                if let Err(error) = self.notification(&method, params) {
                    self.log(format!("cannot read `{method}`: {error}"));
                }
            }
            Event::Unreadable(error) if self.phase == Phase::Running => self.log(error.to_string()),
            Event::Examined { ticket, diagnostics } => self.checker.examined(ticket, diagnostics),
            Event::Message(_) | Event::Unreadable(_) | Event::Closed => {}
        }
    }

    fn check(&mut self) {
        match catch_unwind(AssertUnwindSafe(|| self.checker.step(&mut self.workspace))) {
            Ok(all) => all.into_iter().for_each(|params| self.notify::<news::PublishDiagnostics>(params)),
            Err(_) => self.log("a bug in Kite stopped the check of a file".into()),
        }
    }

    fn request(&mut self, method: &str, params: Value) -> Answer {
        use request::{
            Completion, DocumentHighlightRequest, DocumentSymbolRequest, GotoDefinition, HoverRequest,
            Initialize, PrepareRenameRequest, References, Rename, SemanticTokensFullRequest, Shutdown,
        };
        let (workspace, client) = (&mut self.workspace, &self.client);
        match (self.phase, method) {
            (Phase::Uninitialised, Initialize::METHOD) => self.initialise(params),
            (Phase::Uninitialised, _) => {
                Err((ErrorCode::ServerNotInitialized, "`initialize` comes first".into()))
            }
            (Phase::ShutDown, _) => Err((ErrorCode::InvalidRequest, "the server has shut down".into())),
            (_, Initialize::METHOD) => {
                Err((ErrorCode::InvalidRequest, "`initialize` comes only once".into()))
            }
            (_, Shutdown::METHOD) => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            (_, GotoDefinition::METHOD) => {
                answer::<GotoDefinition>(params, |at| Ok(navigation::definition(workspace, at)))
            }
            (_, References::METHOD) => {
                answer::<References>(params, |at| Ok(navigation::references(workspace, at)))
            }
            (_, DocumentHighlightRequest::METHOD) => {
                answer::<DocumentHighlightRequest>(params, |at| Ok(navigation::occurrences(workspace, at)))
            }
            (_, HoverRequest::METHOD) => {
                answer::<HoverRequest>(params, |at| Ok(hover::hover(workspace, client, at)))
            }
            (_, Completion::METHOD) => {
                answer::<Completion>(params, |at| Ok(completion::complete(workspace, at)))
            }
            (_, DocumentSymbolRequest::METHOD) => {
                answer::<DocumentSymbolRequest>(params, |file| Ok(outline::outline(workspace, client, file)))
            }
            (_, SemanticTokensFullRequest::METHOD) => {
                answer::<SemanticTokensFullRequest>(params, |file| Ok(highlight::tokens(workspace, file)))
            }
            (_, PrepareRenameRequest::METHOD) => {
                answer::<PrepareRenameRequest>(params, |at| rename::prepare(workspace, &at).map(Some))
            }
            (_, Rename::METHOD) => answer::<Rename>(params, |wish| {
                let renamed = rename::rename(&mut self.workspace, &self.client, wish)?;
                for message in renamed.cautions {
                    self.notify::<news::ShowMessage>(ShowMessageParams {
                        typ: MessageType::WARNING,
                        message,
                    });
                }
                Ok(Some(renamed.edit))
            }),
            _ => Err((ErrorCode::MethodNotFound, format!("Kite does not answer `{method}`"))),
        }
    }

    /// An editor that has no workspace folders gives one root.
    fn initialise(&mut self, params: Value) -> Answer {
        let root = params["rootUri"].as_str().and_then(|uri| positions::path(&uri.parse().ok()?));
        answer::<request::Initialize>(
            params,
            |InitializeParams { capabilities, workspace_folders, .. }| {
                self.workspace.survey.folders =
                    workspace_folders.map_or_else(|| Vec::from_iter(root), |all| paths(&all));
                (self.phase, self.client) = (Phase::Running, Client(capabilities));
                Ok(self.client.answer())
            },
        )
    }

    fn notification(&mut self, method: &str, params: Value) -> serde_json::Result<()> {
        use news::{
            DidChangeTextDocument, DidChangeWatchedFiles, DidChangeWorkspaceFolders, DidCloseTextDocument,
            DidOpenTextDocument, DidSaveTextDocument, Initialized,
        };
        let (workspace, mut edited) = (&mut self.workspace, None);
        match method {
            Initialized::METHOD => {
                let register = |watchers| {
                    Request::new(1.into(), request::RegisterCapability::METHOD.into(), watchers).into()
                };
                self.outbox.extend(self.client.watchers().map(register));
                return Ok(());
            }
            DidOpenTextDocument::METHOD => {
                let opened = from_value::<lsp_types::DidOpenTextDocumentParams>(params)?.text_document;
                edited = workspace.write(opened.uri, opened.version, &opened.text);
            }
            DidChangeTextDocument::METHOD => {
                let lsp_types::DidChangeTextDocumentParams { text_document, content_changes } =
                    from_value(params)?;
                let Some(whole) = content_changes.last() else { return Ok(()) };
                edited = workspace.write(text_document.uri, text_document.version, &whole.text);
            }
            DidCloseTextDocument::METHOD => {
                workspace
                    .close(&from_value::<lsp_types::DidCloseTextDocumentParams>(params)?.text_document.uri);
            }
            DidChangeWorkspaceFolders::METHOD => {
                let event = from_value::<lsp_types::DidChangeWorkspaceFoldersParams>(params)?.event;
                workspace.survey.folders.retain(|folder| !paths(&event.removed).contains(folder));
                workspace.survey.folders.extend(paths(&event.added));
            }
            DidSaveTextDocument::METHOD | DidChangeWatchedFiles::METHOD => {}
            _ => return Ok(()),
        }
        if method != DidChangeTextDocument::METHOD {
            workspace.survey.refresh();
        }
        self.checker.restart(workspace, edited);
        Ok(())
    }

    fn respond(&mut self, id: RequestId, answer: Answer) {
        self.outbox.push(Message::Response(match answer {
            Ok(result) => Response { id, response_result: Ok(result) },
            Err((code, message)) => Response::new_err(id, code as i32, message),
        }));
    }

    fn notify<N: news::Notification>(&mut self, params: N::Params) {
        self.outbox.push(Notification::new(N::METHOD.into(), params).into());
    }

    fn log(&mut self, message: String) {
        self.notify::<news::LogMessage>(LogMessageParams { typ: MessageType::ERROR, message });
    }
}
