//! What the server hands to browsers: pages, their assets, and the extension.

pub(crate) mod assets;
pub(crate) mod authorize_page;
mod context;
pub(crate) mod crawlers;
pub mod extension;
pub(crate) mod hub_pages;
mod i18n;
pub(crate) mod pages;
pub(crate) mod stats_page;

pub use crate::bundle::Files;
