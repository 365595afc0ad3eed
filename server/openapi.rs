//! The parts of the OpenAPI document that all routes share. The rest comes from the handlers.

use utoipa::openapi::security::{ApiKey, ApiKeyValue, Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{ContentBuilder, OpenApi, Ref, ResponseBuilder};

use crate::auth::{KEY_HEADER, SESSION_HEADER};
use crate::error::ErrorBody;

#[derive(utoipa::OpenApi)]
#[openapi(info(title = "FSB"), components(schemas(ErrorBody)))]
pub struct Base;

pub fn finish(mut api: OpenApi) -> OpenApi {
    let components = api.components.get_or_insert_default();
    for (name, header) in [("deviceKey", KEY_HEADER), ("grant", SESSION_HEADER)] {
        let scheme = SecurityScheme::ApiKey(ApiKey::Header(ApiKeyValue::new(header)));
        components.add_security_scheme(name, scheme);
    }
    components
        .add_security_scheme("agent", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    let content = ContentBuilder::new().schema(Some(Ref::from_schema_name("ErrorBody"))).build();
    let failure =
        ResponseBuilder::new().description("An error").content("application/json", content).build();
    for item in api.paths.paths.values_mut() {
        for operation in
            [&mut item.get, &mut item.post, &mut item.put, &mut item.delete].into_iter().flatten()
        {
            // An absent body counts as `{}`, so it is optional wherever that is valid.
            if matches!(operation.operation_id.as_deref(), Some("register" | "generate"))
                && let Some(utoipa::openapi::RefOr::T(body)) = &mut operation.request_body
            {
                body.required = None;
            }
            operation.responses.responses.insert("default".to_owned(), failure.clone().into());
        }
    }
    api
}
