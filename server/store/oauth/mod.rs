//! OAuth's clients, their authorization requests, and the grants that they hold.

mod clients;
mod grants;
mod requests;

pub use self::requests::{OAuthRequest, RequestStatus};
