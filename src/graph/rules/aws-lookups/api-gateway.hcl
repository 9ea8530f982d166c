# Between two calls of the create, an API is named after the title in its body, and would not be recognised.
lookup "aws_api_gateway_rest_api" {
  when       = try(yamldecode(planned.body).info.title != planned.name, false)
  offer_only = true
}

# The children of a resource differ in their path parts.
lookup "aws_api_gateway_resource" {
  list {}
  match   = found.parent_id == planned.parent_id && found.path_part == planned.path_part
  unique  = true
  id_form = "REST_API_ID/ID"
}

# An import would give the method another id than its create does.
lookup "aws_api_gateway_method" {
  read    = { id = "agm-${planned.rest_api_id}-${planned.resource_id}-${planned.http_method}" }
  id_form = "REST_API_ID/RESOURCE_ID/HTTP_METHOD"
}

# PutIntegration and PutIntegrationResponse overwrite.
lookup "aws_api_gateway_integration" {
  repeat = true
}

lookup "aws_api_gateway_integration_response" {
  repeat = true
}

lookup "aws_api_gateway_authorizer" {
  data "aws_api_gateway_authorizers" "of_api" {
    rest_api_id = planned.rest_api_id
  }
  import_ids = [for id in coalesce(data.aws_api_gateway_authorizers.of_api.ids, []) : "${planned.rest_api_id}/${id}"]
  id_form    = "REST_API_ID/ID"
}

# Importing a model that is missing is an error. A read finds it by name but does not give its id, so it is made again.
lookup "aws_api_gateway_model" {
  read    = { id = planned.name }
  replace = true
  id_form = "REST_API_ID/NAME"
}

lookup "aws_api_gateway_stage" {
  import_id = "${planned.rest_api_id}/${planned.stage_name}"
}

# These four change settings that are always there.
lookup "aws_api_gateway_method_settings" {
  import_id = "${planned.rest_api_id}/${planned.stage_name}/${planned.method_path}"
  repeat    = true
}

lookup "aws_api_gateway_gateway_response" {
  import_id = "${planned.rest_api_id}/${planned.response_type}"
  repeat    = true
}

lookup "aws_api_gateway_rest_api_policy" {
  import_id = planned.rest_api_id
  repeat    = true
}

lookup "aws_api_gateway_account" {
  data "aws_caller_identity" "this" {}
  import_id = data.aws_caller_identity.this.account_id
  repeat    = true
}

# The id of a private domain has a part that the cloud chooses.
lookup "aws_api_gateway_domain_name" {
  when      = !contains(flatten(planned.endpoint_configuration[*].types), "PRIVATE")
  import_id = planned.domain_name
}

lookup "aws_api_gateway_base_path_mapping" {
  import_id = "${planned.domain_name}/${join("", compact([planned.base_path]))}${planned.domain_name_id == null ? "" : "/${planned.domain_name_id}"}"
}

lookup "aws_api_gateway_api_key" {
  data "aws_api_gateway_api_keys" "all" {}
  import_ids = [for key in coalesce(data.aws_api_gateway_api_keys.all.items, []) : key.id if key.name == planned.name]
}

lookup "aws_api_gateway_usage_plan_key" {
  import_id = "${planned.usage_plan_id}/${planned.key_id}"
}

lookup "aws_api_gateway_documentation_version" {
  import_id  = "${planned.rest_api_id}/${planned.version}"
  offer_only = true
}

# The data source fails where it finds nothing.
lookup "aws_api_gateway_vpc_link" {
  data "aws_api_gateway_vpc_link" "named" {
    name = planned.name
  }
  import_id  = data.aws_api_gateway_vpc_link.named.id
  offer_only = true
}

# The provider cannot search for the types below.
lookup "aws_api_gateway_deployment" {
  id_form    = "REST_API_ID/ID"
  offer_only = true
}

lookup "aws_api_gateway_request_validator" {
  id_form    = "REST_API_ID/ID"
  offer_only = true
}
