# Between two calls of the create, an API is named after the title in its body, and would not be recognised.
lookup "aws_apigatewayv2_api" {
  when       = try(yamldecode(planned.body).info.title != planned.name, false)
  offer_only = true
}

# The routes of an API differ in their keys.
lookup "aws_apigatewayv2_route" {
  list {}
  match   = found.route_key == planned.route_key
  unique  = true
  id_form = "API_ID/ID"
}

# Importing a stage that is missing is an error.
lookup "aws_apigatewayv2_stage" {
  read    = { id = planned.name }
  id_form = "API_ID/NAME"
}

lookup "aws_apigatewayv2_domain_name" {
  import_id  = planned.domain_name
  offer_only = true
}

# The provider cannot search for the types below.
lookup "aws_apigatewayv2_api_mapping" {
  id_form    = "ID/DOMAIN_NAME"
  offer_only = true
}

lookup "aws_apigatewayv2_authorizer" {
  id_form    = "API_ID/ID"
  offer_only = true
}

lookup "aws_apigatewayv2_deployment" {
  id_form    = "API_ID/ID"
  offer_only = true
}

lookup "aws_apigatewayv2_integration" {
  id_form    = "API_ID/ID"
  offer_only = true
}

lookup "aws_apigatewayv2_integration_response" {
  id_form    = "API_ID/INTEGRATION_ID/ID"
  offer_only = true
}

lookup "aws_apigatewayv2_model" {
  id_form    = "API_ID/ID"
  offer_only = true
}

lookup "aws_apigatewayv2_route_response" {
  id_form    = "API_ID/ROUTE_ID/ID"
  offer_only = true
}
