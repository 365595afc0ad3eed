//! Every way an HTTP request can fail, with its status, stable code and readable message.

use std::time::Duration;

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::domain::oauth::OAuthError;
use crate::domain::{InvalidMap, RECOVERY_CODE_LENGTH, telemetry::InvalidTelemetry};

/// The `Retry-After` for refusals that end when somebody leaves, or the database is back.
const RETRY_SOON: Duration = Duration::from_secs(4);
const RETRY_LATER: Duration = Duration::from_secs(5 * 60);

#[derive(Serialize, ToSchema)]
pub struct ErrorBody {
    /// A sentence to show to a person.
    error: String,
    code: &'static str,
    /// The part of a file that is at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    field: Option<String>,
}

/// Returns a 400 with the formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        $condition.then_some(()).ok_or_else(|| ApiError::BadRequest(format!($($message)+)))?
    };
}
pub(crate) use require;

pub type ApiResult<T> = Result<T, ApiError>;

#[derive(Debug, thiserror::Error)]
pub enum ApiError {
    #[error("{0}")]
    BadRequest(String),
    #[error("The request body is not valid: {0}.")]
    InvalidJson(serde_json::Error),
    #[error("This is not a usable site map. {0}.")]
    InvalidMap(#[from] InvalidMap),
    #[error(transparent)]
    InvalidTelemetry(#[from] InvalidTelemetry),
    #[error(transparent)]
    OAuth(#[from] OAuthError),
    /// A 403, with its code and its message.
    #[error("{1}")]
    Forbidden(&'static str, &'static str),
    /// A 409, with its code and its message.
    #[error("{1}")]
    Conflict(&'static str, String),
    /// A 413. Stock clients expect this very text.
    #[error("payload_too_large")]
    TooLarge,
    /// A 413 for a file that a person chose, with the limit in KiB.
    #[error("The file is larger than the {0} KiB that this server takes.")]
    FileTooLarge(usize),
    #[error("The request body did not arrive in time.")]
    Timeout,
    #[error("The key is missing, unknown, revoked or expired.")]
    Unauthorized,
    #[error("Only the browser itself may do this, not a paired device.")]
    OwnerOnly,
    #[error("There is no such {0}.")]
    NotFound(&'static str),
    #[error("This route does not take that method.")]
    WrongMethod,
    #[error("Too many requests. Try again in {} s.", seconds(*.0))]
    RateLimited(Duration),
    #[error("Too many wrong codes. Scan the QR code, or try again in {} s.", seconds(*.0))]
    TooManyGuesses(Duration),
    #[error("Too many wrong codes. Try again in {} s.", seconds(*.0))]
    TooManyRecoveryGuesses(Duration),
    #[error("This browser has too many paired devices and links. Remove some first.")]
    TooManyGrants,
    #[error("This browser has too many viewers.")]
    RoomFull,
    #[error("{0} has too many open sockets.")]
    TooManySockets(&'static str),
    #[error("This browser is sending too much. Try again in {} s.", seconds(*.0))]
    TooMuchTraffic(Duration),
    #[error(
        "This server takes new browsers by invitation. Enter a valid invite code in the extension's settings."
    )]
    InviteRequired,
    #[error("The server's operator has suspended this browser.")]
    Suspended,
    #[error("The server cannot reach its database. Try again shortly.")]
    Unavailable,
    #[error("You have too much work in progress on this server. Try again shortly.")]
    TooMuchAtOnce,
    #[error("The server is short of memory. Try again shortly.")]
    OutOfMemory,
    #[error("The server's disk has no room for this. Deleting still works. Tell its operator.")]
    StorageFull,
    #[error("Enter the pairing code that the extension shows.")]
    PairingRequired,
    #[error("A pairing code has 8 letters and no vowels, such as BCDF-GHJK.")]
    PairingMalformed,
    #[error("That code is not right. Check it against the one that the extension shows.")]
    PairingUnknown,
    #[error("That code has already been used. Make a new one in the extension.")]
    PairingUsed,
    #[error("That code has expired. Make a new one in the extension.")]
    PairingExpired,
    #[error("A recovery code has {RECOVERY_CODE_LENGTH} letters, and no vowels or digits.")]
    RecoveryMalformed,
    #[error("That recovery code is not right, or a newer one has replaced it.")]
    RecoveryUnknown,
    #[error("The X-FSB-Session-Token header is missing.")]
    SessionRequired,
    #[error("Something went wrong on the server.")]
    Internal(#[from] anyhow::Error),
}

impl From<sqlx::Error> for ApiError {
    fn from(error: sqlx::Error) -> Self {
        use sqlx::Error::{Io, PoolClosed, PoolTimedOut, Tls};
        let code = error.as_database_error().and_then(|cause| cause.code());
        // SQLite's and Postgres's codes for a full disk.
        if matches!(code.as_deref(), Some("13" | "53100")) {
            return Self::StorageFull;
        }
        let is_outage = match &error {
            Io(_) | Tls(_) | PoolTimedOut | PoolClosed => true,
            // SQLite's "busy". Postgres's timeouts and deadlock, and its classes for a lost
            // connection, a lack of resources and a shutdown.
            _ => code.is_some_and(|code| {
                matches!(&*code, "5" | "55P03" | "25P03" | "40P01")
                    || (code.len() == 5 && matches!(&code[..2], "08" | "53" | "57"))
            }),
        };
        if is_outage { Self::Unavailable } else { Self::Internal(error.into()) }
    }
}

fn seconds(wait: Duration) -> u64 {
    wait.as_secs() + 1
}

impl ApiError {
    pub fn status(&self) -> StatusCode {
        self.status_and_code().0
    }

    pub fn code(&self) -> &'static str {
        self.status_and_code().1
    }

    /// The whole HTTP response, for a connection that is refused before its request is read.
    pub fn into_raw_response(self) -> String {
        let body = serde_json::json!(ErrorBody {
            error: self.to_string(),
            code: self.code(),
            field: None
        });
        let body = body.to_string();
        format!(
            "HTTP/1.1 {}\r\nretry-after: {}\r\naccess-control-allow-origin: *\r\nconnection: close\r\n\
             content-type: application/json\r\ncontent-length: {}\r\n\r\n{body}",
            self.status(),
            seconds(RETRY_SOON),
            body.len()
        )
    }

    fn status_and_code(&self) -> (StatusCode, &'static str) {
        use StatusCode as S;
        match self {
            Self::BadRequest(_) | Self::InvalidTelemetry(_) => (S::BAD_REQUEST, "bad_request"),
            Self::InvalidJson(_) => (S::BAD_REQUEST, "invalid_json"),
            Self::InvalidMap(_) => (S::BAD_REQUEST, "invalid_map"),
            Self::OAuth(cause) if cause.error == "invalid_client" => (S::UNAUTHORIZED, cause.error),
            Self::OAuth(cause) => (S::BAD_REQUEST, cause.error),
            Self::Forbidden(code, _) => (S::FORBIDDEN, code),
            Self::Conflict(code, _) => (S::CONFLICT, code),
            Self::TooLarge | Self::FileTooLarge(_) => (S::PAYLOAD_TOO_LARGE, "payload_too_large"),
            Self::Timeout => (S::REQUEST_TIMEOUT, "timeout"),
            Self::Unauthorized => (S::UNAUTHORIZED, "unauthorized"),
            Self::OwnerOnly => (S::FORBIDDEN, "owner_only"),
            Self::NotFound(_) => (S::NOT_FOUND, "not_found"),
            Self::WrongMethod => (S::METHOD_NOT_ALLOWED, "method_not_allowed"),
            Self::RateLimited(_) => (S::TOO_MANY_REQUESTS, "rate_limited"),
            Self::TooManyGuesses(_) | Self::TooManyRecoveryGuesses(_) => {
                (S::TOO_MANY_REQUESTS, "pair_rate_limited")
            }
            Self::TooManyGrants => (S::CONFLICT, "too_many_grants"),
            Self::RoomFull => (S::TOO_MANY_REQUESTS, "room_full"),
            Self::TooManySockets(_) => (S::TOO_MANY_REQUESTS, "too_many_sockets"),
            Self::TooMuchTraffic(_) => (S::TOO_MANY_REQUESTS, "too_much_traffic"),
            Self::InviteRequired => (S::FORBIDDEN, "invite_required"),
            Self::Suspended => (S::FORBIDDEN, "suspended"),
            Self::Unavailable => (S::SERVICE_UNAVAILABLE, "unavailable"),
            Self::TooMuchAtOnce => (S::TOO_MANY_REQUESTS, "too_much_at_once"),
            Self::OutOfMemory => (S::SERVICE_UNAVAILABLE, "out_of_memory"),
            Self::StorageFull => (S::INSUFFICIENT_STORAGE, "storage_full"),
            Self::PairingRequired => (S::BAD_REQUEST, "pair_token_required"),
            Self::PairingMalformed | Self::PairingUnknown => {
                (S::NOT_FOUND, "pair_token_invalid_or_expired")
            }
            Self::PairingUsed => (S::GONE, "pair_token_already_used"),
            Self::PairingExpired => (S::GONE, "pair_token_expired"),
            Self::RecoveryMalformed | Self::RecoveryUnknown => {
                (S::NOT_FOUND, "recovery_code_invalid")
            }
            Self::SessionRequired => (S::BAD_REQUEST, "pair_session_token_required"),
            Self::Internal(_) => (S::INTERNAL_SERVER_ERROR, "internal"),
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let field = match &self {
            Self::InvalidTelemetry(body) => return (self.status(), Json(&body.0)).into_response(),
            Self::OAuth(body) => {
                let challenge = (self.status() == StatusCode::UNAUTHORIZED)
                    .then_some([(header::WWW_AUTHENTICATE, r#"Basic realm="FSB""#)]);
                return (self.status(), challenge, Json(body)).into_response();
            }
            Self::InvalidMap(cause) => Some(cause.field.clone()),
            Self::Internal(cause) => {
                tracing::error!("request failed: {cause:#}");
                None
            }
            _ => None,
        };
        let body = Json(ErrorBody { error: self.to_string(), code: self.code(), field });
        let mut response = (self.status(), body).into_response();
        let retry_after = match self {
            Self::RateLimited(wait)
            | Self::TooManyGuesses(wait)
            | Self::TooManyRecoveryGuesses(wait)
            | Self::TooMuchTraffic(wait) => wait,
            Self::RoomFull
            | Self::TooManySockets(_)
            | Self::Unavailable
            | Self::TooMuchAtOnce
            | Self::OutOfMemory => RETRY_SOON,
            Self::StorageFull => RETRY_LATER,
            _ => return response,
        };
        response.headers_mut().insert(header::RETRY_AFTER, seconds(retry_after).into());
        response
    }
}
