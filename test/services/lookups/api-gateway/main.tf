provider "aws" {
  region      = "eu-west-1"
  max_retries = 3
}

locals {
  certificate = "arn:aws:acm:eu-west-1:123456789012:certificate/11111111-2222-3333-4444-555555555555"
}

resource "aws_api_gateway_rest_api" "tagged" {
  name = "tagged"
  body = jsonencode({ openapi = "3.0.1", info = { title = "tagged", version = "1" }, paths = {} })
  tags = { Name = "tagged" }
}

# Not lost: it is there for its parts.
resource "aws_api_gateway_rest_api" "this" {
  name = "shop"
}

resource "aws_api_gateway_resource" "this" {
  for_each = toset(["orders", "users"])

  rest_api_id = aws_api_gateway_rest_api.this.id
  parent_id   = aws_api_gateway_rest_api.this.root_resource_id
  path_part   = each.key
}

resource "aws_api_gateway_method" "this" {
  rest_api_id   = aws_api_gateway_rest_api.this.id
  resource_id   = aws_api_gateway_rest_api.this.root_resource_id
  http_method   = "GET"
  authorization = "NONE"
}

resource "aws_api_gateway_integration" "this" {
  rest_api_id = aws_api_gateway_rest_api.this.id
  resource_id = aws_api_gateway_method.this.resource_id
  http_method = aws_api_gateway_method.this.http_method
  type        = "MOCK"
}

resource "aws_api_gateway_integration_response" "this" {
  rest_api_id = aws_api_gateway_rest_api.this.id
  resource_id = aws_api_gateway_integration.this.resource_id
  http_method = aws_api_gateway_integration.this.http_method
  status_code = "200"
}

resource "aws_api_gateway_authorizer" "this" {
  rest_api_id   = aws_api_gateway_rest_api.this.id
  name          = "users"
  type          = "COGNITO_USER_POOLS"
  provider_arns = ["arn:aws:cognito-idp:eu-west-1:123456789012:userpool/eu-west-1_users"]
}

resource "aws_api_gateway_model" "this" {
  rest_api_id  = aws_api_gateway_rest_api.this.id
  name         = "Order"
  content_type = "application/json"
  schema       = jsonencode({ type = "object" })
}

resource "aws_api_gateway_gateway_response" "this" {
  rest_api_id   = aws_api_gateway_rest_api.this.id
  response_type = "UNAUTHORIZED"
  status_code   = "401"
}

resource "aws_api_gateway_rest_api_policy" "this" {
  rest_api_id = aws_api_gateway_rest_api.this.id

  # moto does not escape the quotes of a policy, as API Gateway does.
  policy = "{}"
}

# moto cannot delete the role from the account.
resource "aws_api_gateway_account" "this" {
  cloudwatch_role_arn = "arn:aws:iam::123456789012:role/logs"
}

# Not lost: the provider cannot search for it.
resource "aws_api_gateway_deployment" "this" {
  rest_api_id = aws_api_gateway_integration.this.rest_api_id
}

resource "aws_api_gateway_stage" "this" {
  rest_api_id   = aws_api_gateway_rest_api.this.id
  deployment_id = aws_api_gateway_deployment.this.id
  stage_name    = "live"
}

resource "aws_api_gateway_method_settings" "this" {
  rest_api_id = aws_api_gateway_rest_api.this.id
  stage_name  = aws_api_gateway_stage.this.stage_name
  method_path = "*/*"

  settings {
    metrics_enabled = true
  }
}

resource "aws_api_gateway_domain_name" "this" {
  domain_name              = "rest.example.com"
  regional_certificate_arn = local.certificate

  endpoint_configuration {
    types = ["REGIONAL"]
  }
}

# Not lost: moto fails to say that a mapping is missing until its domain has one.
resource "aws_api_gateway_base_path_mapping" "first" {
  api_id      = aws_api_gateway_rest_api.this.id
  domain_name = aws_api_gateway_domain_name.this.domain_name
  base_path   = "first"
}

resource "aws_api_gateway_base_path_mapping" "this" {
  for_each = { root = null, shop = "shop" }

  api_id      = aws_api_gateway_rest_api.this.id
  domain_name = aws_api_gateway_base_path_mapping.first.domain_name
  base_path   = each.value
}

resource "aws_api_gateway_api_key" "this" {
  name = "partner"
  tags = { Name = "partner" }
}

# Not lost: the provider cannot search for it.
resource "aws_api_gateway_usage_plan" "this" {
  name = "partners"
}

resource "aws_api_gateway_usage_plan_key" "this" {
  usage_plan_id = aws_api_gateway_usage_plan.this.id
  key_id        = aws_api_gateway_api_key.this.id
  key_type      = "API_KEY"
}

resource "aws_apigatewayv2_api" "this" {
  name          = "shop"
  protocol_type = "HTTP"
  tags          = { Name = "shop" }
}

resource "aws_apigatewayv2_route" "this" {
  for_each = toset(["GET /orders", "$default"])

  api_id    = aws_apigatewayv2_api.this.id
  route_key = each.key
}

resource "aws_apigatewayv2_stage" "this" {
  api_id = aws_apigatewayv2_api.this.id
  name   = "live"
}
