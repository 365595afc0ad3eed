//! Builds the OpenAPI document from the route table and the handlers' `#[utoipa::path]`.

use serde_json::{Value, json};
use utoipa::OpenApi;
use utoipa_axum::router::UtoipaMethodRouter;

use crate::error::ErrorBody;
use crate::http::credentials::{KEY_HEADER, SESSION_HEADER};
use crate::state::App;

/// Makes a router, and its part of the document, from lines of `METHOD "path" => module::handler;`.
macro_rules! route_table {
    ($($method:ident $path:literal => $module:ident::$handler:ident;)*) => {
        OpenApiRouter::new()$(.routes(openapi::checked_route(
            (stringify!($method), $path),
            concat!(stringify!($module), "_", stringify!($handler)),
            utoipa_axum::routes!($module::$handler),
        )))*
    };
}
pub(super) use route_table;

/// Gives a route its operation id. Panics, so that no server starts, if the handler's
/// `#[utoipa::path]` and its line in the table disagree.
pub fn checked_route(
    (method, path): (&str, &str),
    id: &str,
    mut route: UtoipaMethodRouter<App>,
) -> UtoipaMethodRouter<App> {
    let operation = route.1.paths.get_mut(path).and_then(|item| match method {
        "GET" => item.get.as_mut(),
        "POST" => item.post.as_mut(),
        "PUT" => item.put.as_mut(),
        "PATCH" => item.patch.as_mut(),
        "DELETE" => item.delete.as_mut(),
        _ => None,
    });
    let Some(operation) = operation else {
        panic!("the route table has {method} {path}, but the #[utoipa::path] of {id} does not");
    };
    operation.operation_id = Some(id.to_owned());
    route
}

#[derive(OpenApi)]
#[openapi(info(title = "FSB"), components(schemas(ErrorBody)))]
struct Base;

/// Completes the document with what all routes share: credentials and the error body.
pub fn document(routes: utoipa::openapi::OpenApi) -> Value {
    let mut document = json!(Base::openapi().merge_from(routes));
    document["components"]["securitySchemes"] = json!({
        "deviceKey": { "type": "apiKey", "in": "header", "name": KEY_HEADER },
        "grant": { "type": "apiKey", "in": "header", "name": SESSION_HEADER },
        "agent": { "type": "http", "scheme": "bearer" },
    });
    let schemas = document["components"]["schemas"].clone();
    for operation in values(&mut document["paths"]).flat_map(values) {
        operation["responses"]["default"] = json!({
            "description": "An error",
            "content": { "application/json": { "schema": { "$ref": "#/components/schemas/ErrorBody" } } },
        });
        // An absent body counts as `{}`, so a body with no required field is optional.
        let reference = operation.pointer("/requestBody/content/application~1json/schema/$ref");
        let name = reference.and_then(|reference| reference.as_str()?.rsplit('/').next());
        if name.is_some_and(|name| schemas[name]["required"].is_null()) {
            operation["requestBody"]["required"] = json!(false);
        }
    }
    // utoipa gives an optional field `default: null`, which generators read as "always present".
    let fields = values(&mut document["components"]["schemas"])
        .filter_map(|schema| schema.get_mut("properties"));
    for field in fields.flat_map(values).filter_map(Value::as_object_mut) {
        field.retain(|key, value| key != "default" || !value.is_null());
    }
    document
}

fn values(object: &mut Value) -> impl Iterator<Item = &mut Value> {
    object.as_object_mut().into_iter().flat_map(|fields| fields.values_mut())
}

#[cfg(test)]
mod tests {
    use crate::api::{health, openapi};
    use utoipa_axum::router::OpenApiRouter;

    #[test]
    #[should_panic(expected = "POST /healthz, but the #[utoipa::path] of health_live")]
    fn a_line_that_disagrees_with_its_handler_is_refused() {
        let _ = route_table! { POST "/healthz" => health::live; };
    }
}
