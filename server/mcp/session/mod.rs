//! Serves one client: it lists the catalog, and forwards each call over a [`Transport`]. Over HTTP
//! without a session, as in MCP 2026-07-28, each request gets a `Session` of its own.

pub mod catalog;
mod client;
pub mod keep_alive;
pub mod local_files;
mod progress;
pub mod results;
pub mod transport;

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use uuid::Uuid;

use self::catalog::{Catalog, Profile, Recovery, ToolEntry};
use self::transport::{NoReply, Reply, Request, Transport};

/// Added to a tool's own limit, so that the extension's more exact error comes first.
const TIMEOUT_MARGIN: Duration = Duration::from_secs(5);
/// The shortest wait for a reply. The extension reports progress every 10 s while a call is queued.
const MIN_REPLY_TIMEOUT: Duration = Duration::from_secs(15);
/// How long the extension's service worker may take to come back after Chrome stops it.
const RECOVERY_WAIT: Duration = Duration::from_secs(30);
/// Progress frames waiting for a slow client; later ones are dropped.
const MAX_QUEUED_PROGRESS: usize = 32;
const SERVER_INFO_KEY: &str = "io.modelcontextprotocol/serverInfo";

type Context = RequestContext<RoleServer>;
type Pagination = Option<PaginatedRequestParams>;

pub struct Session<T> {
    catalog: Arc<Catalog>,
    profile: Profile,
    transport: T,
    wants_logs: AtomicBool,
}

impl<T: Transport> Session<T> {
    pub fn new(catalog: Arc<Catalog>, profile: Profile, transport: T) -> Self {
        Self { catalog, profile, transport, wants_logs: AtomicBool::new(true) }
    }

    /// Sends `payload` in this agent's name, and passes progress on until the reply comes.
    async fn request(
        &self,
        kind: &'static str,
        mut payload: Value,
        tool: &str,
        attach_timeout: Duration,
        context: &Context,
    ) -> Result<Reply, NoReply> {
        let id = self.transport.agent_id(client::key(context).as_deref());
        payload["agent"] = json!({ "id": id, "name": client::name(context) });
        let limit = self.catalog.tool(tool).map(ToolEntry::timeout).unwrap_or_default();
        let (sender, frames) = mpsc::channel(MAX_QUEUED_PROGRESS);
        let sending = async move {
            let request = Request {
                kind,
                payload,
                attach_timeout,
                reply_timeout: (limit + TIMEOUT_MARGIN).max(MIN_REPLY_TIMEOUT),
                on_progress: &|frame: &RawValue| drop(sender.try_send(frame.to_owned())),
            };
            let reply = context.ct.run_until_cancelled(self.transport.request(request)).await;
            reply.unwrap_or(Err(NoReply::Cancelled))
        };
        let token = context.meta.get_progress_token();
        let wants_logs = if client::is_stateless(context) {
            context.meta.log_level().is_some_and(progress::is_logged_at)
        } else {
            self.wants_logs.load(Ordering::Relaxed)
        };
        tokio::join!(sending, progress::forward(frames, &context.peer, token, wants_logs)).0
    }

    /// Calls a tool. If no reply comes, it makes an error reply that says whether the tool ran.
    async fn call(&self, name: &str, mut args: JsonObject, context: &Context) -> Reply {
        let tool = self.catalog.tool(name);
        let recovery = tool.and_then(|tool| tool.recover.as_ref());
        let mut identity = json!({});
        if let Some(key) = recovery.and_then(|recovery| recovery.id_argument.as_ref()) {
            let id = args.entry(key).or_insert(Value::Null);
            if id.is_null() {
                *id = Uuid::new_v4().to_string().into();
            }
            identity[key] = id.clone();
        }
        let mut payload = json!({ "tool": name });
        if T::IS_LOCAL
            && let Some(path) = tool.and_then(|tool| args.get(tool.path_argument.as_ref()?))
            && let Some(upload) =
                local_files::inspect_upload(path.as_str().unwrap_or_default()).await
        {
            payload["resolvedPath"] = upload.resolved.into();
            if upload.is_managed_screenshot {
                payload["attested"] = true.into();
            }
        }
        payload["args"] = args.into();
        let why = match self.request("mcp:call", payload, name, Duration::ZERO, context).await {
            Ok(reply) => return reply,
            Err(why) => why,
        };
        if why == NoReply::Lost
            && let Some(recovery) = recovery
            && let Some(reply) = self.recover(recovery, &identity, context).await
        {
            return reply;
        }
        let is_read_only = tool.is_some_and(ToolEntry::is_read_only);
        results::with_fields(results::no_reply::<T>(why, is_read_only), &identity)
    }

    /// Asks the extension, once it is back, what became of a lost call. `None` if it does not know.
    async fn recover(&self, how: &Recovery, args: &Value, context: &Context) -> Option<Reply> {
        let payload = json!({ "tool": how.tool, "args": args });
        let reply =
            self.request("mcp:call", payload, &how.tool, RECOVERY_WAIT, context).await.ok()?;
        let is_known = results::failure(&reply).is_none();
        is_known.then(|| results::with_fields(reply, &json!({ "sw_evicted": true })))
    }
}

fn server_info() -> Implementation {
    Implementation::new("fsb", env!("CARGO_PKG_VERSION"))
}

/// A result's `_meta`, which names the server to a client that had no handshake.
fn result_meta(context: &Context) -> Option<MetaObject> {
    let entry = || (SERVER_INFO_KEY.to_owned(), json!(server_info()));
    client::is_stateless(context).then(|| MetaObject(JsonObject::from_iter([entry()])))
}

#[expect(deprecated, reason = "logging is part of every protocol version that is served")]
impl<T: Transport> ServerHandler for Session<T> {
    fn get_info(&self) -> ServerConfig {
        let capabilities =
            ServerCapabilities::builder().enable_logging().enable_prompts().enable_resources();
        let mut info = ServerConfig::new(capabilities.enable_tools().build())
            .with_instructions(&self.catalog.instructions);
        info.server_info = server_info();
        info.protocol_version = ProtocolVersion::LATEST_WITH_INITIALIZE;
        info
    }

    /// Names the last version that was tested, so that a newer rmcp does not add one unseen.
    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        ProtocolVersion::known_up_to(&ProtocolVersion::V_2026_07_28).into()
    }

    async fn set_level(&self, request: SetLevelRequestParams, _: Context) -> Result<(), ErrorData> {
        self.wants_logs.store(progress::is_logged_at(request.level), Ordering::Relaxed);
        Ok(())
    }

    async fn list_tools(
        &self,
        _: Pagination,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.catalog.listed(self.profile).cloned().collect();
        Ok(ListToolsResult {
            meta: result_meta(&context),
            ..ListToolsResult::with_all_items(tools)
        })
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let reply = self.call(&request.name, request.arguments.unwrap_or_default(), &context).await;
        let mut result = results::tool_result::<T>(reply).await;
        result.meta = result_meta(&context);
        Ok(result.into())
    }

    async fn list_resources(
        &self,
        _: Pagination,
        context: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        let resources = self.catalog.listed_resources(T::IS_LOCAL).cloned();
        let result = ListResourcesResult::with_all_items(resources.collect());
        Ok(ListResourcesResult { meta: result_meta(&context), ..result })
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let uri = request.uri;
        let Some(entry) = self.catalog.resources.iter().find(|it| it.listing.uri == uri) else {
            let why = format!("there is no resource {uri}");
            return Err(ErrorData::resource_not_found(why, Some(json!({ "uri": uri }))));
        };
        let payload = json!({ "uri": uri });
        let reply =
            (self.request("mcp:resource", payload, &entry.tool, Duration::ZERO, &context).await)
                .unwrap_or_else(|why| results::no_reply::<T>(why, true));
        if let Some(text) = results::failure(&reply) {
            return Err(ErrorData::internal_error(text, None));
        }
        let contents = ResourceContents::text(results::in_lines(reply.payload.get()), uri);
        let mut result = ReadResourceResult::new(vec![contents.with_mime_type("application/json")]);
        result.meta = result_meta(&context);
        Ok(result.into())
    }

    async fn list_prompts(
        &self,
        _: Pagination,
        context: Context,
    ) -> Result<ListPromptsResult, ErrorData> {
        let prompts = self.catalog.prompts.iter().map(|entry| entry.listing.clone());
        let result = ListPromptsResult::with_all_items(prompts.collect());
        Ok(ListPromptsResult { meta: result_meta(&context), ..result })
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        let text = (self.catalog.prompts.iter().find(|entry| entry.listing.name == request.name))
            .ok_or_else(|| format!("there is no prompt {}", request.name))
            .and_then(|entry| entry.fill(&request.arguments.unwrap_or_default()))
            .map_err(|why| ErrorData::invalid_params(why, None))?;
        let mut result = GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]);
        result.meta = result_meta(&context);
        Ok(result.into())
    }
}
